#include "query/compare/spelling.h"

static struct span without_alias_marks(struct span name)
{
    if (!span_ends(name, "@plt"))
        name = span_head(name, span_find_byte(name, '@'));
    span_drop_prefix(&name, "__GI_");
    while (span_drop_prefix(&name, "_"))
        continue;
    span_drop_prefix(&name, "libc_");
    if (span_starts(name, "start_main"))
        span_drop_suffix(&name, "_impl");
    return name;
}

/* The script also takes "->" for the mark of an inlined call. */
static struct span before_parenthesis(struct span name)
{
    for (size_t i = 0; i < name.length; i++) {
        struct span rest = span_from(name, i);
        if (span_starts(rest, "->") ||
            (name.data[i] == '(' && !span_starts(rest, "(anonymous namespace)")))
            return span_head(name, i);
    }
    return name;
}

/* What follows the last "::" that is in no brackets. */
static struct span without_scope(struct span name)
{
    size_t start = 0;
    size_t depth = 0;
    for (size_t i = 0; i < name.length; i++) {
        struct span rest = span_from(name, i);
        if (is_one_of(name.data[i], "<({["))
            depth++;
        else if (is_one_of(name.data[i], ">)}]") && depth > 0)
            depth--;
        else if (depth == 0 && span_starts(rest, "::") && !span_starts(rest, "::<"))
            start = i + 2;
    }
    return span_from(name, start);
}

/* DWARF and a demangler write the arguments of a template differently. */
static struct span bare_name(struct span name)
{
    name = before_parenthesis(without_scope(name));
    name = span_head(name, span_find(name, "[abi:"));
    if (!span_starts(name, "operator<"))
        name = span_head(name, span_find_byte(name, '<'));
    span_drop_suffix(&name, "::");
    return name;
}

struct span spelling_key(enum spelling spelling, struct span name)
{
    if (spelling == SPELLING_ALIAS)
        return without_alias_marks(name);
    /* A blank at the end of a stack is lost before its weight. */
    return spelling == SPELLING_CUT ? span_trim_end(before_parenthesis(name)) : bare_name(name);
}

bool spelling_is_reduced(enum spelling spelling, struct span name)
{
    if (spelling == SPELLING_ALIAS)
        return span_starts(name, "__") || span_contains(name, "@");
    return (spelling == SPELLING_CUT ? before_parenthesis(name) : without_scope(name)).length ==
           name.length;
}
