#include "query/compare/naming.h"

#include "query/compare/reduction.h"

/* perf's text rounds times down to this many nanoseconds. */
#define TEXT_RESOLUTION 1000

/* Who named the frames of a side. Folded stacks do not say. */
enum namer {
    NAMER_NCFLAME = 1,
    NAMER_PERF = 2,
    NAMER_UNSTATED = 4,
    NAMER_OTHER = 8,
};

struct origin {
    unsigned namers;
    const struct input *input; /* the last of its runs */
    bool has_inlined;
    bool shares_inlined; /* the other side has the name of an inlined frame */
    bool is_native;
};

static enum namer namer_of(const struct input *input)
{
    if (input->recording.stacks.names == NAMES_GIVEN)
        return input->is_folded ? NAMER_UNSTATED : NAMER_OTHER;
    return input->recording.stacks.names == NAMES_CONVERTED ? NAMER_PERF : NAMER_NCFLAME;
}

static struct origin origin_of(const struct selection *selection, enum side side)
{
    struct origin origin = {0};
    for (uint32_t i = 0; i < selection->profile->inputs.count; i++) {
        if (!selection_uses(selection, i, side))
            continue;
        origin.input = &selection->profile->inputs.items[i];
        origin.namers |= namer_of(origin.input);
        origin.is_native |= recording_is_native(&origin.input->recording);
    }
    return origin;
}

static void inspect_frames(struct origin *origin, const struct census *census, enum side side)
{
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        const struct frame *frame = census_frame(census, id);
        if (!(census->stack_sides[id] & 1U << side))
            continue;
        origin->is_native |= (frame->flags & FRAME_STARTUP) != 0;
        origin->has_inlined |= frame->kind == KIND_INLINED;
        origin->shares_inlined |=
            frame->kind == KIND_INLINED && census->name_sides[frame->name] == BOTH_SIDES;
    }
}

/* Folded stacks do not mark inlined frames, so there the names have to tell. */
static bool one_lacks_inlined(const struct origin origins[SIDES])
{
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        if (origins[side].has_inlined && !origins[!side].has_inlined &&
            !(origins[!side].namers & NAMER_UNSTATED && origins[side].shares_inlined))
            return true;
    }
    return false;
}

/* Whether the sides state that they were named differently, or one lacks the inlined frames. */
static bool states_difference(const struct origin origins[SIDES], const struct selection *selection)
{
    unsigned namers = origins[SIDE_MAIN].namers | origins[SIDE_BASE].namers;
    if (namers == (NAMER_PERF | NAMER_NCFLAME) &&
        (origins[SIDE_MAIN].has_inlined || selection->recording.stacks.callers == CALLERS_UNWOUND))
        return true;
    return one_lacks_inlined(origins);
}

static bool are_simultaneous(const struct input *a, const struct input *b)
{
    return a->first_time != NO_TIME && b->first_time != NO_TIME &&
           a->first_time / TEXT_RESOLUTION == b->first_time / TEXT_RESOLUTION &&
           a->last_time / TEXT_RESOLUTION == b->last_time / TEXT_RESOLUTION;
}

/* Whether most of the names that weigh something on both sides weigh the same. Frees `weights`. */
static bool mostly_agree(const struct census *census, uint64_t (*weights)[SIDES])
{
    int64_t lead = 0;
    for (uint32_t name = ROOT_NAME + 1; name < census->name_count; name++) {
        if (weights[name][SIDE_MAIN] && weights[name][SIDE_BASE])
            lead += weights[name][SIDE_MAIN] == weights[name][SIDE_BASE] ? 1 : -1;
    }
    free(weights);
    return lead > 0;
}

/* Two runs hardly agree to the last sample. Inlining changes self weights, and unwinding totals. */
static bool weighs_alike(const struct census *census)
{
    return census->total[SIDE_MAIN] == census->total[SIDE_BASE] &&
           (mostly_agree(census, census_selves(census)) ||
            mostly_agree(census, census_totals(census)));
}

/*
 * Whether the sides are the same samples, of which one shows more frames. Folded stacks have no
 * times to prove that by, but time that had really moved would give each side a function's lead.
 */
static bool one_only_shows_more(const struct census *census)
{
    uint64_t(*totals)[SIDES] = census_totals(census);
    unsigned leading = 0;
    for (uint32_t name = ROOT_NAME + 1; name < census->name_count; name++) {
        for (enum side side = SIDE_MAIN; side < SIDES; side++)
            leading |= (unsigned)(totals[name][side] > totals[name][!side]) << side;
    }
    free(totals);
    return is_one_side(leading) && mostly_agree(census, census_selves(census));
}

static uint32_t count_hidden_names(const struct census *census)
{
    bool *is_hidden = allocate(census->name_count, sizeof *is_hidden);
    uint32_t hidden = 0;
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        uint32_t name = census_name(census, id);
        if (census->shape->hidden[id] && census->stack_sides[id] && !is_hidden[name]) {
            is_hidden[name] = true;
            hidden++;
        }
    }
    free(is_hidden);
    return hidden;
}

/* Returns whether there was anything to report. */
static bool report(const struct census *census, uint32_t joined, struct warnings *warnings)
{
    uint32_t hidden = count_hidden_names(census);
    if (joined || hidden)
        warnings_add(warnings, NO_ID, WARNING_OTHER,
                     "the sides name frames differently: %u matched by another spelling, %u "
                     "counted in their callers",
                     joined, hidden);
    return joined || hidden;
}

static bool reconcile(struct census *census, const struct origin origins[SIDES],
                      const struct selection *selection, struct warnings *warnings)
{
    bool is_stated = states_difference(origins, selection);
    bool has_folded = (origins[SIDE_MAIN].namers | origins[SIDE_BASE].namers) & NAMER_UNSTATED;
    if (!is_stated && !has_folded)
        return false;
    uint32_t joined = reduction_join_spellings(census);
    bool is_alike = weighs_alike(census);
    if (!is_stated && !joined && !is_alike)
        return false;
    reduction_hide_lone_names(census, one_lacks_inlined(origins));
    bool is_same = census->total[SIDE_MAIN] == census->total[SIDE_BASE] &&
                   are_simultaneous(origins[SIDE_MAIN].input, origins[SIDE_BASE].input);
    if (is_alike)
        reduction_hide_disputed(census, false);
    reduction_hide_lone_calls(census, is_alike);
    if (is_same ||
        (is_alike && (joined || count_hidden_names(census)) && one_only_shows_more(census)))
        reduction_hide_disputed(census, true);
    return report(census, joined, warnings);
}

bool naming_reconcile(struct shape *shape, const struct selection *selection,
                      struct warnings *warnings)
{
    struct origin origins[SIDES];
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        origins[side] = origin_of(selection, side);
    unsigned namers = origins[SIDE_MAIN].namers | origins[SIDE_BASE].namers;
    if (selection->one_recording || !origins[SIDE_MAIN].input || !origins[SIDE_BASE].input ||
        namers == NAMER_NCFLAME || namers & NAMER_OTHER)
        return false;

    struct census census;
    census_init(&census, shape, selection);
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        inspect_frames(&origins[side], &census, side);
    bool differs = origins[SIDE_MAIN].is_native && origins[SIDE_BASE].is_native &&
                   reconcile(&census, origins, selection, warnings);
    census_free(&census);
    return differs;
}
