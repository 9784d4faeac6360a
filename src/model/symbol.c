#include "model/symbol.h"

#include "base/memory.h"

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
