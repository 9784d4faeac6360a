#include "symbols/dwarf/debug_info.h"

#include <elfutils/libdwelf.h>

#ifdef HAVE_DEFLATE
#include <libdeflate.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/wire.h"
#include "symbols/locate.h"

#define COMPRESSED_WITH_ZSTD 2 /* glibc names it from 2.37 on */

static Elf_Scn *find_section(const struct elf_file *file, const char *name)
{
    struct buffer old_name = {0};
    buffer_printf(&old_name, ".z%s", name + 1); /* of a compressed one */
    Elf_Scn *section = elf_file_section(file, name, NULL);
    section = section ? section : elf_file_section(file, buffer_string(&old_name), NULL);
    buffer_free(&old_name);
    return section;
}

bool debug_section_exists(const struct elf_file *file, const char *name)
{
    return find_section(file, name) != NULL;
}

/* Only once libdw has inflated it. */
static struct span section_content(const struct elf_file *file, const char *name)
{
    const Elf_Data *data = elf_getdata(find_section(file, name), NULL);
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : SPAN("");
}

/* Compression */

typedef bool inflater(struct span compressed, void *content, size_t size);

#ifdef HAVE_ZSTD
static bool inflate_zstd(struct span compressed, void *content, size_t size)
{
    return ZSTD_decompress(content, size, compressed.data, compressed.length) == size;
}
#endif

#ifdef HAVE_DEFLATE
static bool inflate_zlib(struct span compressed, void *content, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        memory_exhausted();
    enum libdeflate_result result = libdeflate_zlib_decompress(
        decompressor, compressed.data, compressed.length, content, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS;
}
#endif

/*
 * NULL leaves a section to libelf. That inflates zlib's at less than half the speed of libdeflate,
 * and those of zstd only from 0.189 on.
 */
static inflater *inflater_for(GElf_Word compression)
{
    switch (compression) {
#ifdef HAVE_DEFLATE
    case ELFCOMPRESS_ZLIB:
        return inflate_zlib;
#endif
#ifdef HAVE_ZSTD
    case COMPRESSED_WITH_ZSTD:
        return inflate_zstd;
#endif
    default:
        return NULL;
    }
}

/* Leaves it as it is if it is damaged, or claims a size that cannot be had. */
static void inflate_section(struct debug_info *info, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression))
        return;
    inflater *inflate = inflater_for(compression.ch_type);
    Elf_Data *data = elf_getdata(section, NULL);
    struct span compressed = span_from((struct span){data->d_buf, data->d_size},
                                       gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
    void *content = inflate ? malloc((size_t)compression.ch_size) : NULL;
    if (!content || !inflate(compressed, content, (size_t)compression.ch_size)) {
        free(content);
        return;
    }
    ARRAY_PUSH(info->inflated, content);
    data->d_buf = content;
    data->d_size = (size_t)compression.ch_size;
    data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
}

/* libdw inflates every section that it knows, but passes over one that has no content. */
static void hide_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, name, &header);
    if (!section)
        return;
    header.sh_type = SHT_NOBITS;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
}

static Dwarf *begin_dwarf(struct debug_info *info, const struct elf_file *file)
{
    static const char *const unused[] = {".debug_loc",   ".debug_loclists", ".debug_macinfo",
                                         ".debug_macro", ".debug_pubnames", ".debug_pubtypes"};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        hide_section(file, unused[i]);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        inflate_section(info, file->elf, section);
    return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

/* Supplements */

/* What a file says of its supplement, or a supplement of itself. */
struct link {
    struct span path; /* empty in a supplement */
    struct build_id id;
};

/* DWARF 5's form, in which the id is no build id. */
static struct link read_standard_link(const struct elf_file *file)
{
    struct error ignored;
    struct wire_file section = {.bytes =
                                    elf_section_bytes(elf_file_section(file, ".debug_sup", NULL)),
                                .format = "DWARF",
                                .error = &ignored};
    struct wire rest = wire_whole(&section);
    wire_take(&rest, 3); /* the version, and whether this is the supplement */
    size_t length = span_find_byte(span_from(section.bytes, rest.at), '\0');
    struct link link = {.path = wire_text(&rest, length)};
    wire_byte(&rest);
    link.id = build_id_from(wire_text(&rest, wire_varint(&rest)));
    return link;
}

static struct link read_link(const struct elf_file *file, Dwarf *dwarf)
{
    const char *path = NULL;
    const void *id = NULL;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id);
    return size > 0 ? (struct link){span_of(path), build_id_from((struct span){id, (size_t)size})}
                    : read_standard_link(file);
}

static bool is_supplement(const struct elf_file *file, struct build_id id)
{
    struct link own = read_standard_link(file);
    return own.path.length == 0 && !elf_file_section(file, ".gnu_debugaltlink", NULL) &&
           (build_id_equal(file->id, id) || build_id_equal(own.id, id));
}

/* Left to itself, libdw would open whatever the link names, and not check what it finds. */
static bool attach_supplement(struct debug_info *info, const struct elf_file *file,
                              const char *program, const struct origin *origin)
{
    struct link link = read_link(file, info->dwarf);
    if (link.path.length == 0)
        return !elf_file_section(file, ".gnu_debugaltlink", NULL);
    struct linked_file sought = {link.path, link.id, is_supplement};
    if (locate_linked_file(&info->supplement, sought, file, program, origin))
        info->supplement_dwarf = begin_dwarf(info, &info->supplement);
    if (info->supplement_dwarf)
        dwarf_setalt(info->dwarf, info->supplement_dwarf);
    else
        buffer_set(&info->missing, link.path);
    return info->supplement_dwarf != NULL;
}

/* Linkers leave what they drop at address 0 or 1, or at its offset from there. */
static uint64_t first_code_of(const struct elf_file *file)
{
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            first = MIN(first, header.sh_addr);
    }
    return first == UINT64_MAX ? 2 : MAX(first, 2);
}

void debug_info_open(struct debug_info *info, const struct elf_file *file, const char *program,
                     const struct origin *origin)
{
    *info = (struct debug_info){.first_code = first_code_of(file)};
    if (!origin->wants_lines)
        hide_section(file, ".debug_line");
    info->dwarf = begin_dwarf(info, file);
    info->aranges = section_content(file, ".debug_aranges");
    info->lines = section_content(file, ".debug_line");
    if (info->dwarf && !attach_supplement(info, file, program, origin)) {
        dwarf_end(info->dwarf);
        info->dwarf = NULL;
    }
}

void debug_info_close(struct debug_info *info)
{
    dwarf_end(info->dwarf);
    dwarf_end(info->supplement_dwarf);
    elf_file_close(&info->supplement);
    for (size_t i = 0; i < info->inflated.count; i++)
        free(info->inflated.items[i]);
    ARRAY_FREE(info->inflated);
    buffer_free(&info->missing);
}
