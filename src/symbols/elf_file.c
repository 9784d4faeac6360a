#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <lzma.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/system/descriptor.h"

#define MOST_EMBEDDED ((size_t)256 * 1024 * 1024)
#define EMBEDDED_BLOCK ((size_t)256 * 1024)

/* The section headers come last. */
static bool is_whole(const struct elf_file *file, const GElf_Ehdr *header)
{
    size_t size = elf_file_bytes(file).length;
    return header->e_shoff <= size &&
           (uint64_t)header->e_shnum * header->e_shentsize <= size - header->e_shoff;
}

static bool read_identity(struct elf_file *file)
{
    GElf_Ehdr header;
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header) ||
        !is_whole(file, &header)) {
        elf_file_close(file);
        return false;
    }
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (size > 0)
        file->id = build_id_from((struct span){id, (size_t)size});
    file->machine = header.e_machine;
    return true;
}

bool elf_file_open_fd(struct elf_file *file, int fd)
{
    *file = (struct elf_file){0};
    /* The files in /proc claim to be empty, and reading some takes their content away. */
    if (fstat(fd, &file->status) != 0 || !file_guard_open(&file->guard, fd, &file->status))
        return false;
    uint32_t generation[2] = {0}; /* the request names a long, but file systems write an int */
    if (ioctl(fd, FS_IOC_GETVERSION, generation) == 0)
        file->generation = generation[0];

    /* A recording of a whole system names more files than may be open at once. */
    elf_version(EV_CURRENT);
    file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (file->elf)
        elf_cntl(file->elf, ELF_C_FDDONE);
    return read_identity(file);
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    int fd = file_open_regular(path, &file->status);
    if (fd < 0)
        return false;
    if (elf_file_open_fd(file, fd))
        buffer_add(&file->path, path);
    close(fd);
    return file->elf != NULL;
}

static bool open_image(struct elf_file *file)
{
    elf_version(EV_CURRENT);
    file->elf = elf_memory(file->image.data, file->image.length);
    return read_identity(file);
}

bool elf_file_open_vdso(struct elf_file *file)
{
    *file = (struct elf_file){0};
    unsigned long address = getauxval(AT_SYSINFO_EHDR);
    const Elf64_Ehdr *header = NULL;
    memcpy(&header, &address, sizeof address);
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    /* The section headers come last. */
    size_t size = (size_t)header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    buffer_append(&file->image, (struct span){(const char *)header, size});
    return open_image(file);
}

bool elf_file_open_embedded(struct elf_file *file, const struct elf_file *outer)
{
    *file = (struct elf_file){0};
    struct span compressed = elf_section_bytes(elf_file_section(outer, ".gnu_debugdata", NULL));
    lzma_stream stream = LZMA_STREAM_INIT;
    if (compressed.length == 0 || lzma_stream_decoder(&stream, MOST_EMBEDDED, 0) != LZMA_OK)
        return false;
    stream.next_in = (const uint8_t *)compressed.data;
    stream.avail_in = compressed.length;
    lzma_ret result = LZMA_OK;
    while (result == LZMA_OK && file->image.length < MOST_EMBEDDED) {
        stream.next_out = (uint8_t *)buffer_reserve(&file->image, EMBEDDED_BLOCK);
        stream.avail_out = EMBEDDED_BLOCK;
        result = lzma_code(&stream, LZMA_FINISH);
        file->image.length += EMBEDDED_BLOCK - stream.avail_out;
    }
    lzma_end(&stream);
    if (result == LZMA_STREAM_END)
        return open_image(file);
    elf_file_close(file);
    return false;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    buffer_free(&file->image);
    buffer_free(&file->path);
    file_guard_close(&file->guard);
    *file = (struct elf_file){0};
}

/* A note's header and name, and room for more than a word such as "redacted". */
#define SHORTEST_GO_NOTE 48

/* Saved recordings hold these digests, so they must not change. */
struct build_id elf_file_identity(const struct elf_file *file)
{
    if (file->id.size || !file->elf)
        return file->id;
    struct span go_id = elf_section_bytes(elf_file_section(file, ".note.go.buildid", NULL));
    struct span bytes = go_id.length >= SHORTEST_GO_NOTE ? go_id : elf_file_bytes(file);
    struct {
        uint64_t crc64;
        uint32_t crc32;
        uint32_t size;
    } digest = {lzma_crc64((const uint8_t *)bytes.data, bytes.length, 0),
                (uint32_t)crc32_z(0, (const Bytef *)bytes.data, bytes.length),
                (uint32_t)bytes.length};
    return build_id_from((struct span){(const char *)&digest, sizeof digest});
}

bool elf_file_has_id(const struct elf_file *file, struct build_id id)
{
    return build_id_equal(elf_file_identity(file), id);
}

bool elf_file_copy(const struct elf_file *file, int fd)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, file->status.st_mtim};
    bool written = write_all(fd, elf_file_bytes(file)) && futimens(fd, times) == 0;
    if (!elf_file_has_changed(file))
        return written;
    errno = ESTALE;
    return false;
}

struct span elf_file_bytes(const struct elf_file *file)
{
    size_t size = 0;
    const char *bytes = file->elf ? elf_rawfile(file->elf, &size) : NULL;
    return bytes ? (struct span){bytes, size} : SPAN("");
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names = 0;
    GElf_Shdr own;
    header = header ? header : &own;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            span_is(span_of(elf_strptr(file->elf, names, header->sh_name)), name))
            return section;
    }
    return NULL;
}

struct span elf_section_bytes(Elf_Scn *section)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : SPAN("");
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

bool elf_file_is_go(const struct elf_file *file)
{
    return elf_file_section(file, ".go.buildinfo", NULL) ||
           elf_file_section(file, ".note.go.buildid", NULL) ||
           elf_file_section(file, ".gopclntab", NULL);
}
