#include "model/event_name.h"

static bool is_modifier(char c)
{
    return is_one_of(c, "ukhIGHpPSDWebR");
}

/* 'H' is left out: perf adds it by itself, and without guests it changes nothing. */
static unsigned scope_of(struct span modifiers)
{
    static const char limiting[] = "ukhIG";
    unsigned scope = 0;
    for (unsigned i = 0; limiting[i]; i++)
        scope |= span_find_byte(modifiers, limiting[i]) != NOT_FOUND ? 1U << i : 0;
    return scope;
}

static unsigned take_modifiers(struct span *name)
{
    size_t colon = span_find_last_byte(*name, ':');
    struct span modifiers = colon == NOT_FOUND ? SPAN("") : span_from(*name, colon + 1);
    if (!span_all(modifiers, is_modifier))
        return 0;
    name->length = colon;
    return scope_of(modifiers);
}

static bool is_core(struct span pmu)
{
    return span_is(pmu, "cpu") || span_starts(pmu, "cpu_") || span_starts(pmu, "armv") ||
           span_starts(pmu, "apple_");
}

struct event_name event_name_parse(struct span text)
{
    struct event_name name = {.core = SPAN(""), .raw = SPAN(""), .scope = take_modifiers(&text)};
    struct span outside = span_take_field(&text, '/');
    struct span terms = span_take_field(&text, '/');
    name.scope |= scope_of(text) | take_modifiers(&terms);

    /* "pmu/name/" names the event inside, and "name/term=value/" before. */
    struct span rest = terms;
    struct span inside = span_take_field(&rest, ',');
    name.scope |= take_modifiers(&inside);
    bool names_inside =
        inside.length && !span_contains(inside, "=") && !span_ends(outside, "-clock");
    name.base = names_inside ? inside : outside;
    if (is_core(outside))
        name.core = outside;
    else if (names_inside)
        name.raw = outside;
    if (!names_inside && (span_contains(terms, "event=") || span_contains(terms, "config=")))
        name.raw = terms;
    return name;
}

static struct span without_alias(struct span base)
{
    return span_is(base, "cpu-cycles") || span_is(base, "cpu_cycles") ? SPAN("cycles") : base;
}

bool event_names_agree(const struct event_name *a, const struct event_name *b)
{
    return a->scope == b->scope && span_equal(a->raw, b->raw) &&
           span_equal(without_alias(a->base), without_alias(b->base));
}

struct span event_name_take(struct span *list)
{
    size_t length = 0;
    for (bool in_group = false, in_terms = false; length < list->length; length++) {
        char c = list->data[length];
        if (c == ',' && !in_group && !in_terms)
            break;
        in_group = c == '{' || (in_group && c != '}');
        in_terms = in_terms != (c == '/');
    }
    struct span event = span_head(*list, length);
    *list = span_from(*list, length + 1);
    return event;
}
