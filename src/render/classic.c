#include "render/classic.h"

#include "model/symbol.h"

struct hue {
    struct rgb least;
    struct rgb range;
    bool independent; /* the channels vary each on their own */
};

static const struct hue hues[SCHEMES] = {
    [SCHEME_HOT] = {{205, 0, 0}, {50, 230, 55}, true},
    [SCHEME_MEM] = {{0, 190, 0}, {0, 50, 210}, true},
    [SCHEME_IO] = {{80, 80, 190}, {60, 60, 55}, false},
    [SCHEME_RED] = {{200, 50, 50}, {55, 80, 80}, false},
    [SCHEME_GREEN] = {{50, 200, 50}, {60, 55, 60}, false},
    [SCHEME_BLUE] = {{80, 80, 205}, {60, 60, 50}, false},
    [SCHEME_AQUA] = {{50, 165, 165}, {60, 55, 55}, false},
    [SCHEME_YELLOW] = {{175, 175, 50}, {55, 55, 20}, false},
    [SCHEME_PURPLE] = {{190, 80, 190}, {65, 60, 65}, false},
    [SCHEME_ORANGE] = {{190, 90, 0}, {65, 65, 0}, false},
};

static bool is_java_name(struct span name)
{
    static const char *const packages[] = {"java/", "javax/", "jdk/", "net/",
                                           "org/",  "com/",   "io/",  "sun/"};
    span_drop_prefix(&name, "L");
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        if (span_starts(name, packages[i]))
            return true;
    }
    return span_contains(name, ":::");
}

static enum scheme java_hue(struct span name, enum frame_kind kind)
{
    if (kind == KIND_INLINED)
        return SCHEME_AQUA;
    if (kind == KIND_JIT || kind == KIND_INTERPRETED || is_java_name(name))
        return SCHEME_GREEN;
    if (span_contains(name, "::"))
        return SCHEME_YELLOW;
    return kind == KIND_KERNEL ? SCHEME_ORANGE : SCHEME_RED;
}

static enum scheme js_hue(struct span name, enum frame_kind kind)
{
    bool in_file = span_contains(name, "/");
    if (kind == KIND_JIT)
        return in_file ? SCHEME_GREEN : SCHEME_AQUA;
    if (span_contains(name, "::"))
        return SCHEME_YELLOW;
    if (in_file && span_contains(name, ".js"))
        return SCHEME_GREEN;
    if (span_contains(name, ":"))
        return SCHEME_AQUA;
    return kind == KIND_KERNEL ? SCHEME_ORANGE : SCHEME_RED;
}

static enum scheme perl_hue(struct span name, enum frame_kind kind)
{
    if (span_contains(name, "::"))
        return SCHEME_YELLOW;
    if (span_contains(name, "Perl") || span_contains(name, ".pl"))
        return SCHEME_GREEN;
    return kind == KIND_KERNEL ? SCHEME_ORANGE : SCHEME_RED;
}

/* The scheme of one hue that `scheme` gives this frame. */
static enum scheme hue_for(enum scheme scheme, struct span name, enum frame_kind kind)
{
    switch (scheme) {
    case SCHEME_JAVA:
        return java_hue(name, kind);
    case SCHEME_JS:
        return js_hue(name, kind);
    case SCHEME_PERL:
        return perl_hue(name, kind);
    case SCHEME_WAKEUP:
        return SCHEME_AQUA;
    case SCHEME_CHAIN:
        return kind == KIND_WAKER ? SCHEME_AQUA : SCHEME_BLUE;
    default:
        return scheme;
    }
}

/* The three low bytes of `bits` say how far each channel goes through its range. */
static struct rgb shade(enum scheme scheme, uint32_t bits)
{
    const struct hue *hue = &hues[scheme];
    uint32_t red = bits & 0xff;
    uint32_t green = hue->independent ? bits >> 8 & 0xff : red;
    uint32_t blue = hue->independent ? bits >> 16 & 0xff : red;
    return (struct rgb){(uint8_t)(hue->least.red + hue->range.red * red / 0xff),
                        (uint8_t)(hue->least.green + hue->range.green * green / 0xff),
                        (uint8_t)(hue->least.blue + hue->range.blue * blue / 0xff)};
}

struct rgb classic_color(enum scheme scheme, struct span name, enum frame_kind kind, uint32_t seed)
{
    /* Dividers between the two halves of an off-wake or user and kernel stack. */
    if (span_is(name, "--") || span_is(name, "-"))
        return name.length == 2 ? (struct rgb){160, 160, 160} : (struct rgb){200, 200, 200};
    name = symbol_unmarked(name);
    return shade(hue_for(scheme, name, kind), hash_pair(hash_bytes(name), seed));
}

void classic_legend(enum scheme scheme, struct legend *legend)
{
    static const struct {
        enum scheme scheme;
        enum scheme hue;
        const char *label;
    } entries[] = {
        {SCHEME_JAVA, SCHEME_GREEN, "Java"},  {SCHEME_JAVA, SCHEME_AQUA, "inlined"},
        {SCHEME_JS, SCHEME_GREEN, "JS"},      {SCHEME_JS, SCHEME_AQUA, "built-in"},
        {SCHEME_PERL, SCHEME_GREEN, "Perl"},  {SCHEME_CHAIN, SCHEME_BLUE, "blocked"},
        {SCHEME_CHAIN, SCHEME_AQUA, "waker"},
    };
    const uint32_t middle = 0x808080;
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (entries[i].scheme == scheme)
            legend_add(legend, shade(entries[i].hue, middle), span_of(entries[i].label));
    }
    if (legend->count == 0) {
        legend_add(legend, shade(hue_for(scheme, SPAN(""), KIND_PROGRAM), middle),
                   SPAN("shades by name"));
    } else if (scheme != SCHEME_CHAIN) {
        legend_add(legend, shade(SCHEME_YELLOW, middle), SPAN("C++"));
        legend_add(legend, shade(SCHEME_ORANGE, middle), SPAN("kernel"));
        legend_add(legend, shade(SCHEME_RED, middle), SPAN("native"));
    }
}
