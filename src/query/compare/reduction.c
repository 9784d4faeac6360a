#include "query/compare/reduction.h"

#include "query/compare/spelling.h"

/* No function has a longer chain of calls inlined into it. */
#define DEEPEST_INLINING 64

static void hide_names(struct census *census, const bool *hides)
{
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++)
        census->shape->hidden[id] |= hides[census_name(census, id)];
    census_update(census);
}

/* Spellings */

/* The names with one key. The arrays are by the set of sides that have a name. */
struct group {
    uint32_t count[BOTH_SIDES + 1];
    uint32_t shortest[BOTH_SIDES + 1];
    unsigned reduced; /* the sides with a name of their own that looks reduced */
};

static struct span text_of(const struct census *census, uint32_t name)
{
    return frames_text(census->shape->frames, name);
}

static uint32_t shorter(const struct census *census, uint32_t a, uint32_t b)
{
    return text_of(census, a).length <= text_of(census, b).length ? a : b;
}

/* The name for those of a group that only one side has; NO_ID if they stay apart. */
static uint32_t common_name(const struct census *census, const struct group *group,
                            enum spelling spelling)
{
    if (!group->reduced)
        return NO_ID;
    unsigned reduced = group->reduced == BOTH_SIDES ? 1U << SIDE_BASE : group->reduced;
    unsigned full = BOTH_SIDES ^ reduced;
    if (group->count[full] == 0)
        return group->count[BOTH_SIDES] == 1 ? group->shortest[BOTH_SIDES] : NO_ID;
    if (spelling == SPELLING_ALIAS)
        return shorter(census, group->shortest[full], group->shortest[reduced]);
    /* Two instances of a template are not two spellings. */
    if (group->reduced == BOTH_SIDES)
        return NO_ID;
    return group->shortest[group->count[full] == 1 ? full : reduced];
}

static void rename_frames(struct census *census, const uint32_t *new_name)
{
    struct shape *shape = census->shape;
    for (uint32_t id = ROOT_FRAME + 1; id < shape->frame_count; id++) {
        struct frame frame = *frames_at(shape->frames, shape->frame_of[id]);
        if (new_name[frame.name] == ROOT_NAME)
            continue;
        frame.name = new_name[frame.name];
        shape->frame_of[id] = frames_intern_frame(shape->frames, frame);
    }
    census_update(census);
}

struct joining {
    uint32_t replaced;
    unsigned reduced_sides;
    bool *is_joined; /* by name */
};

static struct joining join(struct census *census, enum spelling spelling)
{
    struct strings keys = {0};
    struct group *groups = allocate(census->name_count, sizeof *groups);
    uint32_t *group_of = allocate(census->name_count, sizeof *group_of);
    for (uint32_t name = ROOT_NAME + 1; name < census->name_count; name++) {
        unsigned sides = census->name_sides[name];
        struct span key = spelling_key(spelling, text_of(census, name));
        group_of[name] = strings_intern(&keys, key.length ? key : text_of(census, name));
        struct group *group = &groups[group_of[name]];
        group->shortest[sides] =
            group->count[sides]++ ? shorter(census, group->shortest[sides], name) : name;
        if (is_one_side(sides) && spelling_is_reduced(spelling, text_of(census, name)))
            group->reduced |= sides;
    }
    struct joining joining = {.is_joined = allocate(census->name_count, sizeof(bool))};
    uint32_t *new_name = allocate(census->name_count, sizeof *new_name);
    for (uint32_t name = ROOT_NAME + 1; name < census->name_count; name++) {
        const struct group *group = &groups[group_of[name]];
        uint32_t common = common_name(census, group, spelling);
        if (!is_one_side(census->name_sides[name]) || common == NO_ID || common == name)
            continue;
        new_name[name] = common;
        joining.replaced++;
        joining.reduced_sides |= group->reduced;
        joining.is_joined[common] = true;
    }
    rename_frames(census, new_name);
    strings_free(&keys);
    free(groups);
    free(group_of);
    free(new_name);
    return joining;
}

static bool repeats_a_caller(const struct census *census, uint32_t stack)
{
    uint32_t at = census_caller(census, stack);
    for (int i = 0; i < DEEPEST_INLINING && at != ROOT_STACK; i++, at = census_caller(census, at)) {
        if (census_name(census, at) == census_name(census, stack))
            return true;
    }
    return false;
}

/*
 * At some addresses, perf names an inlined function that has a bare name after the function that
 * holds it. Such a frame is hidden, and with it the functions that it may stand for.
 */
static void hide_misnamed(struct census *census, const struct joining *bare)
{
    uint32_t count = census->shape->stack_count;
    uint8_t *call_sides = census_call_sides(census);
    bool *calls_misnamed = allocate(census->name_count, sizeof *calls_misnamed);
    bool *holds_misnamed = allocate(census->name_count, sizeof *holds_misnamed);
    for (uint32_t id = ROOT_STACK + 1; id < count; id++) {
        uint32_t caller = census_name(census, census_caller(census, id));
        if (census->shape->hidden[census_caller(census, id)])
            continue; /* the call is strange only because its caller is misnamed */
        if (is_one_side(call_sides[id]) && call_sides[id] & bare->reduced_sides &&
            census->name_sides[caller] == BOTH_SIDES && repeats_a_caller(census, id)) {
            census->shape->hidden[id] = true;
            calls_misnamed[caller] = true;
            holds_misnamed[census_name(census, id)] = true;
        }
    }
    bool *hides = allocate(census->name_count, sizeof *hides);
    for (uint32_t id = ROOT_STACK + 1; id < count; id++) {
        uint32_t name = census_name(census, id);
        hides[name] |= bare->is_joined[name] && !holds_misnamed[name] &&
                       calls_misnamed[census_name(census, census_caller(census, id))];
    }
    hide_names(census, hides);
    free(call_sides);
    free(calls_misnamed);
    free(holds_misnamed);
    free(hides);
}

uint32_t reduction_join_spellings(struct census *census)
{
    uint32_t replaced = 0;
    for (enum spelling spelling = SPELLING_ALIAS; spelling < SPELLINGS; spelling++) {
        struct joining joining = join(census, spelling);
        if (spelling == SPELLING_BARE && joining.replaced)
            hide_misnamed(census, &joining);
        replaced += joining.replaced;
        free(joining.is_joined);
    }
    return replaced;
}

/* Frames of one side */

/* Whether `side` has over twice the other's weight, both as it is and as a share of its total. */
static bool dwarfs(const struct census *census, const double weight[SIDES], enum side side)
{
    return weight[side] > 2 * weight[!side] && weight[side] * (double)census->total[!side] >
                                                   2 * weight[!side] * (double)census->total[side];
}

/* What a function that both sides have weighs. */
struct room {
    double self[SIDES];  /* if the names of one side are hidden */
    double reach[SIDES]; /* its own, and all that it calls through such a name */
};

/* By stack, its innermost frame with a name that both sides have. */
static uint32_t *find_shared(const struct census *census)
{
    uint32_t *shared = allocate(census->shape->stack_count, sizeof *shared);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        bool is_shared =
            !census->shape->hidden[id] && census->name_sides[census_name(census, id)] == BOTH_SIDES;
        shared[id] = is_shared ? id : shared[shape_caller(census->shape, id)];
    }
    return shared;
}

/* By name. */
static struct room *weigh_rooms(const struct census *census, const uint32_t *shared)
{
    struct room *rooms = allocate(census->name_count, sizeof *rooms);
    double(*callees)[SIDES] = allocate(census->shape->stack_count, sizeof *callees);
    for (uint32_t id = census->shape->stack_count - 1; id > ROOT_STACK; id--) {
        uint32_t caller = shape_caller(census->shape, id);
        struct room *room = &rooms[census_name(census, shared[id])];
        for (enum side side = SIDE_MAIN; side < SIDES; side++) {
            double self = (double)census->self[id][side];
            callees[caller][side] += self + callees[id][side];
            room->self[side] += self;
            if (shared[id] == id)
                room->reach[side] += self;
            else if (shared[id] == caller)
                room->reach[side] += self + callees[id][side];
        }
    }
    free(callees);
    return rooms;
}

/* By name, how much more of its time the other side has no room for than it has room for. */
static double *weigh_excess(const struct census *census)
{
    uint32_t *shared = find_shared(census);
    struct room *rooms = weigh_rooms(census, shared);
    double *excess = allocate(census->name_count, sizeof *excess);
    double *below = allocate(census->shape->stack_count, sizeof *below);
    for (uint32_t id = census->shape->stack_count - 1; id > ROOT_STACK; id--) {
        if (shared[id] == id)
            continue;
        const struct room *room = &rooms[census_name(census, shared[id])];
        for (enum side side = SIDE_MAIN; side < SIDES; side++) {
            bool fits = !dwarfs(census, room->self, side) || !dwarfs(census, room->reach, side);
            below[id] += (double)census->self[id][side] * (fits ? -1 : 1);
        }
        below[shape_caller(census->shape, id)] += below[id];
        excess[census_name(census, id)] += below[id];
    }
    free(shared);
    free(rooms);
    free(below);
    return excess;
}

void reduction_hide_lone_names(struct census *census, bool all_inlined)
{
    double *excess = weigh_excess(census);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        const struct frame *frame = census_frame(census, id);
        if (!is_one_side(census->name_sides[frame->name]) ||
            shape_caller(census->shape, id) == ROOT_STACK)
            continue;
        census->shape->hidden[id] |= excess[frame->name] <= 0 || frame->flags & FRAME_TRUNCATED ||
                                     (all_inlined && frame->kind == KIND_INLINED);
    }
    free(excess);
    census_update(census);
}

void reduction_hide_lone_calls(struct census *census, bool all)
{
    uint8_t *call_sides = census_call_sides(census);
    uint64_t(*totals)[SIDES] = census_totals(census);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        const struct frame *frame = census_frame(census, id);
        if (!is_one_side(call_sides[id]) || census->name_sides[frame->name] != BOTH_SIDES)
            continue;
        enum side side = call_sides[id] == 1U << SIDE_MAIN ? SIDE_MAIN : SIDE_BASE;
        census->shape->hidden[id] = totals[frame->name][side] > totals[frame->name][!side] &&
                                    (all || frame->kind == KIND_INLINED);
    }
    free(call_sides);
    free(totals);
    census_update(census);
}

/*
 * Adds the weight of the stacks that start where the other side always knows a caller, or in code
 * that only the other side can name. Marks the names of such code.
 */
static void weigh_cut_stacks(const struct census *census, uint64_t cut[SIDES], bool *is_nameless)
{
    uint8_t *call_sides = census_call_sides(census);
    bool *is_cut = allocate(census->shape->stack_count, sizeof *is_cut);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        uint32_t caller = census_caller(census, id);
        uint32_t name = census_name(census, id);
        bool is_shared = census->name_sides[name] == BOTH_SIDES;
        bool starts = (caller == ROOT_STACK || census_caller(census, caller) == ROOT_STACK) &&
                      is_one_side(call_sides[id]) &&
                      (is_shared || census_frame(census, id)->kind == KIND_UNKNOWN);
        is_nameless[name] |= starts && !is_shared;
        is_cut[id] = starts || is_cut[shape_caller(census->shape, id)];
        bool shows_no_code = census->shown[id] != id && census_caller(census, caller) == ROOT_STACK;
        for (enum side side = SIDE_MAIN; side < SIDES && (is_cut[id] || shows_no_code); side++)
            cut[side] += census->self[id][side];
    }
    free(call_sides);
    free(is_cut);
}

void reduction_hide_disputed(struct census *census, bool all)
{
    uint64_t cut[SIDES] = {0};
    bool *hides = allocate(census->name_count, sizeof *hides);
    weigh_cut_stacks(census, cut, hides);
    uint64_t(*totals)[SIDES] = census_totals(census);
    for (uint32_t name = ROOT_NAME + 1; name < census->name_count; name++) {
        enum side less = totals[name][SIDE_MAIN] < totals[name][SIDE_BASE] ? SIDE_MAIN : SIDE_BASE;
        uint64_t missing = totals[name][!less] - totals[name][less];
        hides[name] |= missing > 0 && (all || missing <= cut[less]);
    }
    hide_names(census, hides);
    free(totals);
    free(hides);
}
