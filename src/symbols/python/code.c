#include "symbols/python/code.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/remote.h"
#include "base/text.h"
#include "base/wire.h"

enum {
    MOST_CODES = 64 * 1024,
    MOST_TEXT_BYTES = 32 * 1024 * 1024,
    LONGEST_PART = 256,
    LONGEST_TEXT = 4096,
    LONGEST_TABLE = 1024 * 1024,
    OBJECT_LENGTH = 16, /* of a str or of bytes */
    TYPE_NAME = 24,
    TEXT_STATE = 32,
    BYTES_CONTENT = 32,
};

/* Objects */

static bool is_code_type(struct python_codes *codes, pid_t pid, uint64_t type)
{
    if (id_map_get(&codes->types, (uint32_t)pid, type) != NO_ID)
        return true;
    char name[sizeof "code"] = "";
    remote_read(pid, remote_word(pid, type + TYPE_NAME), name, sizeof name);
    if (memcmp(name, "code", sizeof name) != 0)
        return false;
    id_map_set(&codes->types, (uint32_t)pid, type, true);
    return true;
}

/* Python spells the bytes of a path that are not UTF-8 as the surrogates from 0xdc80 on. */
static void append_character(struct buffer *out, uint32_t character)
{
    if (character >= 0xdc80 && character <= 0xdcff)
        buffer_add_byte(out, (char)(character - 0xdc00));
    else if (character)
        utf8_append(out, character);
}

static struct iovec part_of(uint64_t object, size_t size)
{
    return (struct iovec){remote_pointer(object + OBJECT_LENGTH),
                          MIN(size - OBJECT_LENGTH, (size_t)LONGEST_PART)};
}

/* `part` is set to the object's bytes from its length on. */
static bool append_text(struct buffer *out, const struct python_layout *layout, pid_t pid,
                        uint64_t address, struct iovec *part)
{
    enum {
        IS_COMPACT = 1 << 5,
        IS_ASCII = 1 << 6,
    };
    char head[TEXT_STATE + 1];
    char units[LONGEST_TEXT * sizeof(uint32_t)];
    if (!remote_read(pid, address, head, sizeof head))
        return false;
    uint64_t length = python_member(head, OBJECT_LENGTH);
    unsigned state = (uint8_t)head[TEXT_STATE];
    size_t width = state >> 2 & 7;
    size_t start = state & IS_ASCII ? layout->ascii_text : layout->wide_text;
    *part = part_of(address, start + (size_t)length * width);
    address += start;
    if (!(state & IS_COMPACT) || length > LONGEST_TEXT || width == 0 || width > sizeof(uint32_t) ||
        !remote_read(pid, address, units, (size_t)length * width))
        return false;
    for (size_t i = 0; i < length; i++) {
        uint32_t character = 0;
        memcpy(&character, units + i * width, width);
        append_character(out, character);
    }
    return true;
}

/* A relative path is taken to start where the process is now. */
static void add_folder(struct buffer *path, pid_t pid)
{
    char link[sizeof "/proc/-2147483648/cwd"];
    char folder[PATH_MAX];
    struct span name = buffer_span(path);
    if (span_starts(name, "/") || !span_ends(name, ".py"))
        return;
    snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    ssize_t length = readlink(link, folder, sizeof folder - 1);
    if (length <= 0)
        return;
    folder[length++] = '/';
    buffer_splice(path, 0, span_starts(name, "./") ? 2 : 0, (struct span){folder, (size_t)length});
}

static struct span keep_scratch(struct python_codes *codes)
{
    uint32_t id = strings_intern(&codes->texts, buffer_span(&codes->scratch));
    codes->text_bytes += codes->scratch.length;
    codes->scratch.length = 0;
    return strings_text(&codes->texts, id);
}

static bool read_parts(struct python_code *code, struct python_codes *codes,
                       const struct python_layout *layout, pid_t pid, const char *head)
{
    struct buffer *text = &codes->scratch;
    text->length = 0;
    if (!append_text(text, layout, pid, python_member(head, layout->code_name), &code->parts[0]))
        return false;
    code->name = keep_scratch(codes);
    /* A generated function, such as one of numpy's wrappers, may have been given only this. */
    if (layout->code_plain_name &&
        append_text(text, layout, pid, python_member(head, layout->code_plain_name),
                    &code->parts[0]) &&
        !span_ends(code->name, buffer_string(text)))
        code->name = keep_scratch(codes);
    text->length = 0;
    if (!append_text(text, layout, pid, python_member(head, layout->code_file), &code->parts[1]))
        return false;
    add_folder(text, pid);
    code->file = keep_scratch(codes);
    uint64_t table = python_member(head, layout->code_lines);
    size_t size = (size_t)MIN(remote_word(pid, table + OBJECT_LENGTH), LONGEST_TABLE);
    if (remote_read(pid, table + BYTES_CONTENT, buffer_reserve(text, size), size))
        text->length = size;
    code->parts[2] = part_of(table, BYTES_CONTENT + text->length);
    code->lines = keep_scratch(codes);
    return true;
}

static uint64_t identity_of(const struct python_layout *layout, const char *head, uint64_t address,
                            uint32_t first_line)
{
    const uint16_t members[] = {layout->code_name, layout->code_file, layout->code_lines,
                                layout->code_constants};
    uint64_t identity = address ^ (uint64_t)first_line << 48;
    for (size_t i = 0; i < COUNT_OF(members); i++)
        identity = (identity ^ python_member(head, members[i])) * 0x9e3779b97f4a7c15U + 1;
    return identity;
}

/* Once code is freed, the next that is compiled tends to get all the same addresses. */
static uint32_t hash_contents(const struct python_code *code, pid_t pid)
{
    char bytes[COUNT_OF(code->parts) * LONGEST_PART];
    ssize_t size = process_vm_readv(pid, &(struct iovec){bytes, sizeof bytes}, 1, code->parts,
                                    COUNT_OF(code->parts), 0);
    return hash_bytes((struct span){bytes, (size_t)MAX(size, 0)});
}

static void forget_if_full(struct python_codes *codes)
{
    if (codes->list.count < MOST_CODES && codes->text_bytes < MOST_TEXT_BYTES)
        return;
    python_codes_free(codes);
    *codes = (struct python_codes){0};
}

const struct python_code *python_code_at(struct python_codes *codes,
                                         const struct python_layout *layout, pid_t pid,
                                         uint64_t address)
{
    char head[PYTHON_OBJECT_HEAD];
    if (address % sizeof address ||
        !remote_read(pid, address, head, layout->code_lines + sizeof address) ||
        !is_code_type(codes, pid, python_member(head, PYTHON_OBJECT_TYPE)))
        return NULL;
    struct python_code code = {.constants = python_member(head, layout->code_constants),
                               .first_line =
                                   (uint32_t)python_member(head, layout->code_first_line)};
    uint64_t identity = identity_of(layout, head, address, code.first_line);
    uint32_t id = id_map_get(&codes->by_identity, (uint32_t)pid, identity);
    if (id != NO_ID && codes->list.items[id].contents == hash_contents(&codes->list.items[id], pid))
        return &codes->list.items[id];
    forget_if_full(codes);
    if (!read_parts(&code, codes, layout, pid, head))
        return NULL;
    code.contents = hash_contents(&code, pid);
    id_map_set(&codes->by_identity, (uint32_t)pid, identity, (uint32_t)codes->list.count);
    ARRAY_PUSH(codes->list, code);
    return &ARRAY_LAST(codes->list);
}

void python_codes_free(struct python_codes *codes)
{
    ARRAY_FREE(codes->list);
    id_map_free(&codes->by_identity);
    id_map_free(&codes->types);
    strings_free(&codes->texts);
    buffer_free(&codes->scratch);
}

/* Lines. The formats are in CPython's Objects/lnotab_notes.txt and InternalDocs/code_objects.md. */

/* Before 3.10: pairs of steps, of the offset and then of the line, to where a line starts. */
static int64_t line_by_starts(struct wire table, int64_t line, int64_t offset)
{
    for (int64_t at = 0; wire_left(&table) && (at += wire_byte(&table)) <= offset;)
        line += (int8_t)wire_byte(&table);
    return line;
}

/* 3.10: pairs of the length of a range, and of the step to its line. */
static int64_t line_by_ranges(struct wire table, int64_t line, int64_t offset)
{
    for (int64_t end = 0; wire_left(&table) && end <= offset;) {
        end += wire_byte(&table);
        int8_t step = (int8_t)wire_byte(&table);
        line += step == INT8_MIN ? 0 : step; /* a range without a line stays on the last */
    }
    return line;
}

/* Six bits to a byte, the lowest first, and the sign in the lowest of all. */
static int64_t read_step(struct wire *table)
{
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 0x40; byte & 0x40 && shift < 30; shift += 6) {
        byte = wire_byte(table);
        value |= (byte & 0x3f) << shift;
    }
    return value & 1 ? -(int64_t)(value >> 1) : value >> 1;
}

/* From 3.11: only an entry's first byte has the top bit. It holds a kind and a length. */
static int64_t line_by_entries(struct wire table, int64_t line, int64_t offset)
{
    enum {
        SAME_LINE = 10, /* and the next two kinds move one and two lines on */
        WITHOUT_COLUMNS = 13,
        LONG_FORM = 14,
    };
    for (int64_t end = 0; wire_left(&table) && end <= offset;) {
        unsigned first = wire_byte(&table);
        unsigned kind = first >> 3 & 15;
        if (!(first & 0x80))
            continue;
        end += 2 * (int64_t)((first & 7) + 1);
        if (kind == WITHOUT_COLUMNS || kind == LONG_FORM)
            line += read_step(&table);
        else if (kind > SAME_LINE && kind < WITHOUT_COLUMNS)
            line += kind - SAME_LINE;
    }
    return line;
}

uint32_t python_code_line(const struct python_code *code, unsigned version, int64_t offset)
{
    struct error ignored;
    struct wire_file file = {.bytes = code->lines, .format = "Python", .error = &ignored};
    int64_t line = code->first_line;
    if (version < 10)
        line = line_by_starts(wire_whole(&file), line, offset);
    else if (version == 10)
        line = line_by_ranges(wire_whole(&file), line, offset);
    else
        line = line_by_entries(wire_whole(&file), line, offset);
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}
