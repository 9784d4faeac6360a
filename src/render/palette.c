#include "render/palette.h"

#include <math.h>

#include "query/compare/noise.h"
#include "render/classic.h"

/* All are colours of xterm's cube, so that the screen and the SVG agree. */

static const struct rgb heat_colors[HEAT_LEVELS] = {
    RGB(0xffd7af), RGB(0xffd787), RGB(0xffd75f), RGB(0xffaf00),
    RGB(0xff8700), RGB(0xff5f00), RGB(0xd70000),
};

#define LIBRARY_COLOR RGB(0xafd7d7)

static const struct rgb kind_colors[KIND_COUNT] = {
    [KIND_PROGRAM] = RGB(0xffd75f), [KIND_LIBRARY] = RGB(0x87d7ff),
    [KIND_KERNEL] = RGB(0xff875f),  [KIND_JIT] = RGB(0x87d75f),
    [KIND_INLINED] = RGB(0x5fd7d7), [KIND_INTERPRETED] = RGB(0xd7ff87),
    [KIND_WAKER] = RGB(0xafafff),   [KIND_UNKNOWN] = RGB(0xd7afd7),
    [KIND_PROCESS] = RGB(0xd0d0d0),
};

/* For the heaviest modules, in order. The last is for all others. */
static const struct rgb module_colors[NAMED_MODULES + 1] = {
    RGB(0xffd75f), RGB(0x87d7ff), RGB(0xff875f), RGB(0x87d75f), RGB(0xffafd7),
    RGB(0x5fd7d7), RGB(0xafafff), RGB(0xd7af87), RGB(0xd0d0d0),
};

static const struct frame *frame_of(const struct palette *palette, uint32_t frame)
{
    return frames_at(analysis_frames(palette->analysis), frame);
}

/* Finds the modules with the largest functions, which are those that cover most of a graph. */
static void rank_modules(struct palette *palette)
{
    const struct functions *functions = &palette->analysis->functions;
    double *size = allocate(functions->name_count, sizeof *size);
    for (size_t i = 0; i < functions->list.count; i++) {
        uint32_t module = frame_of(palette, functions->list.items[i].frame)->module;
        if (module != NO_ID)
            size[module] += analysis_size(palette->analysis, functions->list.items[i].total);
    }
    for (; palette->module_count < NAMED_MODULES; palette->module_count++) {
        uint32_t best = ROOT_NAME;
        for (uint32_t name = 0; name < functions->name_count; name++)
            best = size[name] > size[best] ? name : best;
        if (best == ROOT_NAME)
            break;
        palette->modules[palette->module_count] = best;
        size[best] = 0;
    }
    free(size);
}

static double heat_share(const struct palette *palette, const struct function *function)
{
    const struct analysis *analysis = palette->analysis;
    return palette->blame ? share_of(palette->blame->of_name[function->name].size,
                                     analysis_size(analysis, analysis_total(analysis)))
                          : analysis_share(analysis, function->self);
}

void palette_init(struct palette *palette, const struct analysis *analysis, enum scheme scheme,
                  const struct blame *blame)
{
    *palette = (struct palette){.analysis = analysis, .scheme = scheme, .blame = blame};
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        double share = heat_share(palette, function);
        if (share > palette->hottest) {
            palette->hottest = share;
            palette->hottest_name = function->name;
        }
        palette->kinds |= 1U << frame_of(palette, function->frame)->kind;
    }
    if (scheme == SCHEME_MODULE)
        rank_modules(palette);
}

int palette_heat(const struct palette *palette, uint32_t name)
{
    const struct function *function = functions_find(&palette->analysis->functions, name);
    double share = function ? heat_share(palette, function) : 0;
    /* The power spreads the many small functions over more of the scale. */
    return (int)lround(pow(share_of(share, palette->hottest), 0.7) * (HEAT_LEVELS - 1));
}

struct rgb heat_color(int level)
{
    return heat_colors[level];
}

struct rgb state_color(enum run_state state)
{
    static const struct rgb colors[RUN_STATES] = {
        [STATE_NONE] = RGB(0xd0d0d0),    [STATE_RUNNING] = RGB(0xff875f),
        [STATE_BLOCKED] = RGB(0x87afff), [STATE_PREEMPTED] = RGB(0xd787ff),
        [STATE_WAITING] = RGB(0xd0d0d0),
    };
    return colors[state];
}

static struct rgb module_color(const struct palette *palette, uint32_t module)
{
    for (size_t i = 0; i < palette->module_count; i++) {
        if (palette->modules[i] == module)
            return module_colors[i];
    }
    return module_colors[NAMED_MODULES];
}

/* The shares of the base total from which the second and later levels begin. */
static const double change_steps[CHANGE_LEVELS - 1] = {0.02, 0.05, 0.15};

int change_level(double share)
{
    int level = 1;
    while (level < CHANGE_LEVELS && fabs(share) >= change_steps[level - 1])
        level++;
    return share < 0 ? -level : level;
}

int palette_change(const struct palette *palette, uint32_t name, struct costs costs,
                   enum measure measure)
{
    const struct analysis *analysis = palette->analysis;
    bool notable =
        noise_is_notable(analysis, costs, noise_judge_frame(analysis, costs, name, measure));
    return notable ? change_level(analysis_change(analysis, costs)) : 0;
}

struct rgb change_color(int level)
{
    static const struct rgb colors[2 * CHANGE_LEVELS + 1] = {
        RGB(0x005fd7), RGB(0x5fafff), RGB(0x87d7ff), RGB(0xafd7ff), RGB(0xd0d0d0),
        RGB(0xffafaf), RGB(0xff8787), RGB(0xff5f5f), RGB(0xd70000),
    };
    return colors[level + CHANGE_LEVELS];
}

struct rgb palette_color(const struct palette *palette, uint32_t frame, struct costs costs,
                         enum measure measure)
{
    const struct frame *at = frame_of(palette, frame);
    if (palette_shows_change(palette))
        return change_color(palette_change(palette, at->name, costs, measure) *
                            (palette->negate ? -1 : 1));
    switch (palette->scheme) {
    case SCHEME_HEAT:
        if (palette->blame && palette_heat(palette, at->name) == 0 &&
            analysis_owner(palette->analysis, frame) == OWNER_SYSTEM)
            return (struct rgb)LIBRARY_COLOR;
        return heat_colors[palette_heat(palette, at->name)];
    case SCHEME_KIND:
        return kind_colors[at->kind];
    case SCHEME_MODULE:
        return module_color(palette, at->module);
    default:
        return classic_color(palette->scheme,
                             frames_text(analysis_frames(palette->analysis), at->name), at->kind,
                             palette->seed);
    }
}

static struct legend change_legend(const struct palette *palette)
{
    double most = change_steps[CHANGE_LEVELS - 2];
    struct legend legend = {.title = "change",
                            .low = format_change(-most, true),
                            .high = format_change(most, true),
                            .of_change = true};
    legend.long_title = palette->analysis->scale.counted
                            ? "Colour: change as a share of the total before; grey is noise"
                            : "Colour: change as a share of the total before; noise is not known";
    for (int level = -CHANGE_LEVELS; level <= CHANGE_LEVELS; level++) {
        legend_add(&legend, change_color(palette->negate ? -level : level), SPAN(""));
        legend.swatches[legend.count - 1].level = level;
    }
    return legend;
}

static struct legend state_legend(const struct palette *palette)
{
    struct legend legend = {
        .title = "mostly", .long_title = "Colour: what the frame mostly was", .of_states = true};
    for (enum run_state state = STATE_RUNNING; state < RUN_STATES; state++) {
        if (!palette->analysis->tree.in_state[state])
            continue;
        legend_add(&legend, state_color(state), span_of(run_state_name(state)));
        legend.swatches[legend.count - 1].level = (int)state;
    }
    return legend;
}

struct legend palette_legend(const struct palette *palette)
{
    if (palette_shows_change(palette))
        return change_legend(palette);
    if (palette_shows_states(palette))
        return state_legend(palette);
    struct legend legend = {.title = scheme_name(palette->scheme)};
    if (palette->scheme == SCHEME_HEAT) {
        legend.title = palette->blame && palette->blame->moved > 0 ? "own+libs" : "self";
        legend.long_title = "Colour: the function's share of self weight";
        legend.low = format_share(0);
        legend.high = format_brief_share(palette->hottest);
        for (size_t level = 0; level < HEAT_LEVELS; level++)
            legend_add(&legend, heat_colors[level], SPAN(""));
    } else if (palette->scheme == SCHEME_KIND) {
        for (enum frame_kind kind = KIND_PROGRAM; kind < KIND_PROCESS; kind++) {
            if (palette->kinds >> kind & 1)
                legend_add(&legend, kind_colors[kind], span_of(frame_kind_name(kind)));
        }
    } else if (palette->scheme == SCHEME_MODULE) {
        for (size_t i = 0; i < palette->module_count; i++)
            legend_add(&legend, module_colors[i],
                       frames_text(analysis_frames(palette->analysis), palette->modules[i]));
        legend_add(&legend, module_colors[NAMED_MODULES],
                   span_of(palette->module_count ? "other" : "not known"));
    } else {
        classic_legend(palette->scheme, &legend);
    }
    return legend;
}
