#include "model/symbol.h"

#include "base/memory.h"
#include <stdint.h>

char symbol_mark(struct span name)
{
    if (name.length < 5 || name.data[name.length - 1] != ']')
        return '\0';
    const char *mark = name.data + name.length - 4;
    if (mark[0] != '_' || mark[1] != '[' || !is_one_of(mark[2], "kjiw01"))
        return '\0';
    return mark[2];
}

struct span symbol_unmarked(struct span name)
{
    return symbol_mark(name) ? span_head(name, name.length - 4) : name;
}

static bool drop_rust_hash(struct span *name)
{
    enum {
        DIGITS = 16
    };
    if (name->length <= DIGITS)
        return false;
    struct span rest = span_head(*name, name->length - DIGITS);
    if (!span_drop_suffix(&rest, "::h") ||
        !span_all(span_from(*name, rest.length + 3), is_hex_digit))
        return false;
    *name = rest;
    return true;
}

/* GCC and LLVM name the copies that they make of a function ".kind" or ".kind.N". */
static bool drop_copy_suffix(struct span *name)
{
    static const char *const numbered[] = {".part", ".isra",  ".constprop",   ".llvm",  ".lto_priv",
                                           ".cold", ".clone", ".specialized", ".__uniq"};
    if (span_drop_suffix(name, ".cold") || span_drop_suffix(name, ".localalias"))
        return true;
    size_t dot = span_find_last_byte(*name, '.');
    if (dot == NOT_FOUND || !span_all(span_from(*name, dot + 1), is_hex_digit))
        return false;
    struct span rest = span_head(*name, dot);
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        if (span_drop_suffix(&rest, numbered[i])) {
            *name = rest;
            return true;
        }
    }
    return false;
}

/* A demangler shows those suffixes as " [clone .part.0]". */
static bool drop_clone_note(struct span *name)
{
    size_t note = span_ends(*name, "]") ? span_find(*name, " [clone .") : NOT_FOUND;
    *name = span_head(*name, note);
    return note != NOT_FOUND;
}

struct span symbol_without_suffixes(struct span name)
{
    struct span bare = name;
    while (drop_clone_note(&bare) || drop_copy_suffix(&bare) || drop_rust_hash(&bare))
        continue;
    return bare.length ? bare : name;
}

static size_t find_last(struct span text, const char *needle)
{
    size_t last = NOT_FOUND;
    for (size_t at = 0, found; (found = span_find(span_from(text, at), needle)) != NOT_FOUND;
         at = last + 1)
        last = at + found;
    return last;
}

bool symbol_has_line(struct span name, struct named_line *found)
{
    struct span text = symbol_unmarked(name);
    bool enclosed = span_drop_suffix(&text, ")");
    size_t colon = text.length && is_digit(text.data[text.length - 1])
                       ? span_find_last_byte(text, ':')
                       : NOT_FOUND;
    uint64_t line = 0;
    if (colon == NOT_FOUND || !span_to_u64(span_from(text, colon + 1), &line) || line > UINT32_MAX)
        return false;

    *found = (struct named_line){span_head(text, colon), span_from(name, text.length), SPAN(""),
                                 (uint32_t)line};
    const char *opener = enclosed ? " (" : " - ";
    size_t start = find_last(found->before, opener);
    if (start != NOT_FOUND)
        found->file = span_from(found->before, start + strlen(opener));
    else if (!enclosed && span_contains(found->before, ".py:"))
        found->file = span_head(text, span_find(text, ".py:") + strlen(".py"));
    return found->file.length > 0;
}
