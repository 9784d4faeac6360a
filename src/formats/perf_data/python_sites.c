#include "formats/perf_data/python_sites.h"

#include "base/number.h"
#include "formats/perf_data/notes.h"
#include "formats/short_paths.h"

/* A name, a file and a line follow. */
#define SITE_MARK "ncflame python site"

#define LOCAL_SCOPE "<locals>."

/* FNV-1a. Saved files depend on it. */
static uint64_t hash_on(uint64_t hash, struct span text)
{
    for (size_t i = 0; i <= text.length; i++)
        hash = (hash ^ (i < text.length ? (uint8_t)text.data[i] : 0)) * 0x100000001b3U;
    return hash;
}

static uint64_t address_of(struct python_site site)
{
    uint64_t hash = hash_on(hash_on(0xcbf29ce484222325U ^ site.line, site.name), site.file);
    return PYTHON_SITE_TAG | (hash ^ hash >> 56 << 8) << 8 >> 8;
}

static struct span keep(struct python_sites *sites, struct span text)
{
    uint32_t id = strings_intern(&sites->texts, text);
    return strings_text(&sites->texts, id);
}

/* False if it is known. */
static bool add(struct python_sites *sites, struct python_site site, uint64_t address)
{
    if (id_map_get(&sites->by_address, 0, address) != NO_ID)
        return false;
    id_map_set(&sites->by_address, 0, address, (uint32_t)sites->list.count);
    site.name = keep(sites, site.name);
    site.file = keep(sites, site.file);
    ARRAY_PUSH(sites->list, site);
    return true;
}

uint64_t python_sites_add(struct python_sites *sites, const struct python_code *code, uint32_t line,
                          struct buffer *notes)
{
    struct python_site site = {.name = span_head(code->name, LONGEST_NOTE_FIELD),
                               .file = span_head(code->file, LONGEST_NOTE_FIELD),
                               .line = line};
    uint64_t address = address_of(site);
    if (add(sites, site, address) && notes) {
        struct number digits = format_decimal(line, 0);
        struct span fields[] = {SPAN(SITE_MARK), site.name, site.file, span_of(digits.text)};
        notes_append(notes, fields, COUNT_OF(fields));
    }
    return address;
}

bool python_sites_read(struct python_sites *sites, struct span body)
{
    if (!span_is(span_take_field(&body, '\0'), SITE_MARK))
        return false;
    struct python_site site = {.name = span_take_field(&body, '\0')};
    uint64_t line = 0;
    site.file = span_take_field(&body, '\0');
    span_to_u64(span_take_field(&body, '\0'), &line);
    site.line = (uint32_t)line;
    add(sites, site, address_of(site));
    return true;
}

/* As cProfile's functions are named, so that the two compare. */
static void name_function(struct python_site *site, struct reader_context *context)
{
    struct buffer name = {0};
    buffer_append(&name, site->name);
    for (size_t at; (at = span_find(buffer_span(&name), LOCAL_SCOPE)) != NOT_FOUND;)
        buffer_splice(&name, at, strlen(LOCAL_SCOPE), SPAN(""));
    buffer_printf(&name, " (%.*s)", SPAN_ARGS(short_path(site->file)));
    site->frame = reader_frame(context, buffer_span(&name), SPAN(""), KIND_INTERPRETED);
    site->location = reader_line(context, site->file, site->line);
    buffer_free(&name);
}

struct python_site python_sites_name(struct python_sites *sites, struct reader_context *context,
                                     uint64_t address)
{
    static const char *const marks[PYTHON_MARKS] = {[PYTHON_UNNAMED] = PYTHON_UNNAMED_NAME,
                                                    [PYTHON_INTERPRETER] = PYTHON_INTERPRETER_NAME,
                                                    [PYTHON_COLLECTOR] = PYTHON_COLLECTOR_NAME,
                                                    [PYTHON_GIL] = PYTHON_GIL_NAME,
                                                    [PYTHON_LOCK] = PYTHON_LOCK_NAME};
    uint32_t index = id_map_get(&sites->by_address, 0, address);
    if (index == NO_ID) {
        uint64_t mark = address - PYTHON_SITE_TAG;
        const char *name = marks[mark && mark < PYTHON_MARKS ? mark : PYTHON_UNNAMED];
        return (struct python_site){
            .frame = reader_frame(context, span_of(name), SPAN(PYTHON_MODULE), KIND_LIBRARY)};
    }
    struct python_site *site = &sites->list.items[index];
    if (!site->frame)
        name_function(site, context);
    return *site;
}

void python_sites_forget(struct python_sites *sites)
{
    for (size_t i = 0; i < sites->list.count; i++)
        sites->list.items[i].frame = 0;
}

void python_sites_free(struct python_sites *sites)
{
    id_map_free(&sites->by_address);
    ARRAY_FREE(sites->list);
    strings_free(&sites->texts);
}
