#include "query/lines/line_costs.h"

#include <math.h>
#include <stdlib.h>

#include "base/id_map.h"
#include "model/symbol.h"
#include "query/compare/runs.h"
#include "query/lines/line_pairing.h"

#define REPORT_EVERY 64U

enum grouping {
    BY_LINE,
    BY_PAIRED_LINE,
    BY_ADDRESS,
};

/* Its arrays are by the profile's stack. */
struct line_tally {
    struct line_costs *costs;
    const struct analysis *analysis;
    uint32_t only; /* the function; or NO_ID */
    enum grouping grouping;
    uint32_t *shown; /* the stack whose line bears its self cost */
    uint32_t *entry; /* in `costs`, counted from 1; or 0 */
    struct costs *self;
    struct costs *total;
    struct id_map entry_of;
    uint32_t *moved; /* by entry: the one that has its costs before; or NULL */
};

static uint32_t name_at(const struct analysis *analysis, uint32_t stack)
{
    const struct shape *shape = &analysis->shape;
    return frames_at(&analysis->frames, shape->frame_of[stacks_at(shape->stacks, stack)->label])
        ->name;
}

static bool is_part_of_caller(const struct line_tally *tally, uint32_t stack)
{
    const struct profile *profile = tally->analysis->profile;
    uint32_t location = stacks_location(&profile->stacks, stack);
    if (tally->grouping == BY_ADDRESS)
        return location && locations_at(&profile->locations, location)->depth > 0;
    return tally->analysis->shape.hidden[stack];
}

/* Recursion that is collapsed still has lines of its own. */
static void weigh_stacks(struct line_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    const struct shape *shape = &analysis->shape;
    for (uint32_t id = ROOT_STACK + 1; id < shape->stack_count; id++) {
        uint32_t caller = tally->shown[shape_caller(shape, id)];
        uint32_t kept = tally->grouping == BY_ADDRESS ? tally->only : name_at(analysis, caller);
        tally->shown[id] =
            is_part_of_caller(tally, id) && name_at(analysis, id) != kept ? caller : id;
    }
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        uint32_t stack = tally->shown[shape_end(shape, at.sample->stack)];
        cost_add(&tally->self[stack].side[at.side], analysis_cost_of(analysis, &at));
    }
    for (uint32_t id = shape->stack_count - 1; id > ROOT_STACK; id--) {
        costs_add(&tally->total[id], tally->self[id]);
        costs_add(&tally->total[shape_caller(shape, id)], tally->total[id]);
    }
}

static bool is_wanted(const struct line_tally *tally, uint32_t stack)
{
    const struct analysis *analysis = tally->analysis;
    if (tally->shown[stack] != stack || !costs_any(tally->total[stack]))
        return false;
    if (tally->only != NO_ID)
        return name_at(analysis, stack) == tally->only;
    return costs_any(tally->self[stack]) ||
           frames_at(&analysis->frames, stacks_at(analysis->shape.stacks, stack)->label)->kind !=
               KIND_PROCESS;
}

static uint32_t find_entry(struct line_tally *tally, uint32_t stack)
{
    const struct analysis *analysis = tally->analysis;
    const struct profile *profile = analysis->profile;
    struct line_cost cost = {.name = name_at(analysis, stack),
                             .line = line_table_find(analysis->lines, profile, stack),
                             .module = {NO_ID, NO_ID},
                             .callee = NO_ID,
                             .library = NO_ID};
    uint64_t key = (uint64_t)cost.line.file << 32 | cost.line.number;
    uint32_t space = cost.name;

    uint32_t location = stacks_location(&profile->stacks, stack);
    const struct location *at = location ? locations_at(&profile->locations, location) : NULL;
    bool has_line = cost.line.file != NO_ID || cost.line.number;
    if (at && at->address && (!has_line || tally->grouping == BY_ADDRESS) && tally->only != NO_ID) {
        cost.location = location;
        key = at->address;
        space = ~at->module;
    }
    uint32_t index = id_map_get(&tally->entry_of, space, key);
    if (index == NO_ID) {
        index = (uint32_t)tally->costs->count;
        id_map_set(&tally->entry_of, space, key, index);
        ARRAY_PUSH(*tally->costs, cost);
    }
    for (enum side side = SIDE_MAIN; at && side < SIDES; side++) {
        if (tally->total[stack].side[side].weight)
            tally->costs->items[index].module[side] = at->module;
    }
    return index + 1;
}

static void charge_lines(const struct line_tally *tally)
{
    const struct shape *shape = &tally->analysis->shape;
    bool *repeats =
        stacks_find_repeats(shape->stacks, tally->entry, (uint32_t)tally->costs->count + 1);
    for (uint32_t id = ROOT_STACK + 1; id < shape->stack_count; id++) {
        if (!tally->entry[id])
            continue;
        struct line_cost *cost = &tally->costs->items[tally->entry[id] - 1];
        costs_add(&cost->self, tally->self[id]);
        costs_add(&cost->total, repeats[id] ? (struct costs){0} : tally->total[id]);
    }
    free(repeats);
}

/* By stack, with all that it calls, whether it is hidden or not. The caller frees it. */
static double *size_stacks(const struct analysis *analysis)
{
    const struct shape *shape = &analysis->shape;
    double *sizes = allocate(shape->stack_count, sizeof *sizes);
    for (struct selected at = {0}; analysis_next(analysis, &at);)
        sizes[shape_end(shape, at.sample->stack)] +=
            (double)at.weight * analysis->scale.of_side[at.side];
    for (uint32_t id = shape->stack_count - 1; id > ROOT_STACK; id--)
        sizes[shape_caller(shape, id)] += sizes[id];
    return sizes;
}

static void find_callees(const struct line_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    struct id_map index_of = {0};
    ARRAY(double) sizes = {0};
    double *of_stack = size_stacks(analysis);
    for (uint32_t id = ROOT_STACK + 1; id < analysis->shape.stack_count; id++) {
        uint32_t entry = tally->entry[tally->shown[shape_caller(&analysis->shape, id)]];
        uint32_t caller = shape_caller(&analysis->shape, id);
        bool is_hidden = tally->shown[id] != id;
        if (!entry ||
            (is_hidden && (tally->shown[caller] != caller || tally->grouping == BY_ADDRESS)))
            continue;
        if (frames_has(&analysis->frames,
                       analysis->shape.frame_of[stacks_at(analysis->shape.stacks, id)->label],
                       FRAME_INTERRUPT))
            continue; /* it is no call */
        uint32_t name = name_at(analysis, id);
        uint32_t index = id_map_get(&index_of, entry, name);
        if (index >= sizes.count) {
            index = (uint32_t)sizes.count;
            id_map_set(&index_of, entry, name, index);
            ARRAY_PUSH(sizes, 0);
        }
        struct line_cost *cost = &tally->costs->items[entry - 1];
        sizes.items[index] += of_stack[id];
        double *most = is_hidden ? &cost->library_size : &cost->callee_size;
        if (sizes.items[index] > *most)
            *(is_hidden ? &cost->library : &cost->callee) = name;
        *most = fmax(*most, sizes.items[index]);
    }
    id_map_free(&index_of);
    ARRAY_FREE(sizes);
    free(of_stack);
}

static struct weighed_lines lines_on(const struct line_tally *tally, enum side side)
{
    struct weighed_lines lines = {0};
    for (uint32_t i = 0; i < tally->costs->count; i++) {
        const struct line_cost *cost = &tally->costs->items[i];
        double weight = analysis_amount(tally->analysis, cost->total, side);
        struct span file = span_basename(line_table_file(tally->analysis->lines, cost->line.file));
        if (cost->line.number && weight > 0)
            ARRAY_PUSH(lines, (struct weighed_line){file, cost->line.number, weight, i, NO_ID});
    }
    return lines;
}

/* Each line before goes to its partner, or into an entry of its own. */
static void pair_lines(struct line_tally *tally)
{
    struct line_costs *costs = tally->costs;
    struct weighed_lines before = lines_on(tally, SIDE_BASE);
    struct weighed_lines after = lines_on(tally, SIDE_MAIN);
    line_pairing_find(&before, &after);
    size_t count = costs->count;
    tally->moved = allocate(count + 1, sizeof *tally->moved);
    for (uint32_t entry = 0; entry <= count; entry++)
        tally->moved[entry] = entry;
    for (size_t i = 0; i < before.count; i++) {
        struct line_cost old = costs->items[before.items[i].id];
        struct line_cost *cost = &costs->items[before.items[i].id];
        old.self.side[SIDE_MAIN] = old.total.side[SIDE_MAIN] = (struct cost){0};
        cost->self.side[SIDE_BASE] = cost->total.side[SIDE_BASE] = (struct cost){0};
        ARRAY_PUSH(*costs, old);
    }
    for (size_t i = 0; i < before.count; i++) {
        uint32_t partner = before.items[i].partner;
        struct line_cost *old = &costs->items[count + i];
        tally->moved[before.items[i].id + 1] =
            (partner == NO_ID ? (uint32_t)(count + i) : partner) + 1;
        if (partner == NO_ID)
            continue;
        costs_add(&costs->items[partner].self, old->self);
        costs_add(&costs->items[partner].total, old->total);
        old->self = old->total = (struct costs){0};
    }
    ARRAY_FREE(before);
    ARRAY_FREE(after);
}

static size_t entry_on(const struct line_tally *tally, uint32_t stack, enum side side)
{
    return tally->moved && side == SIDE_BASE ? tally->moved[tally->entry[stack]]
                                             : tally->entry[stack];
}

static void measure_runs(const struct line_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    size_t count = tally->costs->count;
    const struct sample **last = allocate(count + 1, sizeof(const struct sample *)); /* by entry */
    struct run_tally runs;
    run_tally_init(&runs, analysis, (count + 1) * MEASURES);
    for (struct selected at = {0}; analysis_next(analysis, &at);) {
        if (analysis_cost_of(analysis, &at).interrupts &&
            !analysis->comparison->noise.interrupts_changed)
            continue;
        uint32_t stack = tally->shown[shape_end(&analysis->shape, at.sample->stack)];
        run_tally_move_to(&runs, &at);
        run_tally_add(&runs, entry_on(tally, stack, at.side) * MEASURES + MEASURE_SELF, at.side,
                      (double)at.weight);
        for (; stack != ROOT_STACK; stack = shape_caller(&analysis->shape, stack)) {
            size_t entry = entry_on(tally, stack, at.side);
            if (last[entry] != at.sample)
                run_tally_add(&runs, entry * MEASURES + MEASURE_TOTAL, at.side, (double)at.weight);
            last[entry] = at.sample;
        }
    }
    for (size_t i = 0; i < count * MEASURES; i++)
        tally->costs->items[i / MEASURES].variation[i % MEASURES] =
            run_tally_variation(&runs, i + MEASURES);
    run_tally_free(&runs);
    free(last);
}

static bool build(struct line_costs *costs, const struct analysis *analysis, uint32_t name,
                  enum grouping grouping, struct error *error)
{
    uint32_t count = stacks_count(analysis->shape.stacks);
    struct line_tally tally = {
        .costs = costs,
        .analysis = analysis,
        .only = name,
        .grouping = grouping,
        .shown = allocate(count, sizeof *tally.shown),
        .entry = allocate(count, sizeof *tally.entry),
        .self = allocate(count, sizeof *tally.self),
        .total = allocate(count, sizeof *tally.total),
    };
    costs->count = 0;
    weigh_stacks(&tally);
    bool ok = true;
    for (uint32_t id = ROOT_STACK + 1, found = 0; id < analysis->shape.stack_count && ok; id++) {
        if (!is_wanted(&tally, id))
            continue;
        ok = found++ % REPORT_EVERY != 0 ||
             progress_report(analysis->progress, (double)id / count, error);
        tally.entry[id] = find_entry(&tally, id);
    }
    charge_lines(&tally);
    if (name != NO_ID)
        find_callees(&tally);
    if (grouping == BY_PAIRED_LINE)
        pair_lines(&tally);
    if (analysis->comparison && analysis->comparison->noise.spread.freedom)
        measure_runs(&tally);

    free(tally.shown);
    free(tally.entry);
    free(tally.self);
    free(tally.total);
    free(tally.moved);
    id_map_free(&tally.entry_of);
    return ok;
}

bool line_costs_build(struct line_costs *costs, const struct analysis *analysis, uint32_t name,
                      struct error *error)
{
    return build(costs, analysis, name, BY_LINE, error);
}

bool line_costs_build_addresses(struct line_costs *costs, const struct analysis *analysis,
                                uint32_t name, struct error *error)
{
    return build(costs, analysis, name, BY_ADDRESS, error);
}

void line_costs_build_paired(struct line_costs *costs, const struct analysis *analysis,
                             uint32_t name)
{
    build(costs, analysis, name, BY_PAIRED_LINE, &(struct error){""});
}

struct line_order {
    const struct analysis *analysis;
    enum measure measure;
};

static double key_of(const struct analysis *analysis, struct costs costs)
{
    return analysis->comparison ? fabs(analysis_change(analysis, costs))
                                : analysis_size(analysis, costs);
}

static int compare_lines(const void *left, const void *right, void *context)
{
    const struct line_cost *a = left;
    const struct line_cost *b = right;
    const struct line_order *by = context;
    int order = COMPARE(key_of(by->analysis, line_cost_of(b, by->measure)),
                        key_of(by->analysis, line_cost_of(a, by->measure)));
    order = order ? order : COMPARE(key_of(by->analysis, b->total), key_of(by->analysis, a->total));
    order = order ? order
                  : span_compare(frames_text(&by->analysis->frames, a->name),
                                 frames_text(&by->analysis->frames, b->name));
    return order ? order : COMPARE(a->line.number, b->line.number);
}

void line_costs_rank(struct line_costs *costs, const struct analysis *analysis,
                     enum measure measure)
{
    if (costs->count > 1)
        qsort_r(costs->items, costs->count, sizeof *costs->items, compare_lines,
                &(struct line_order){analysis, measure});
}

/* By name, a stack at the function's heaviest location; or ROOT_STACK. */
static uint32_t *find_hottest_stacks(const struct analysis *analysis)
{
    const struct shape *shape = &analysis->shape;
    double *of_stack = allocate(shape->stack_count, sizeof *of_stack);
    double *of_location =
        allocate(analysis->profile->locations.list.count + 1, sizeof *of_location);
    uint32_t *hottest = allocate(analysis->functions.name_count, sizeof *hottest);
    for (struct selected at = {0}; analysis_next(analysis, &at);)
        of_stack[shape_end(shape, at.sample->stack)] += (double)at.weight;
    for (uint32_t id = shape->stack_count - 1; id > ROOT_STACK; id--) {
        uint32_t location = stacks_location(shape->stacks, id);
        of_stack[shape_caller(shape, id)] += of_stack[id];
        if (location == NO_LOCATION || shape->hidden[id])
            continue;
        uint32_t *best = &hottest[name_at(analysis, id)];
        of_location[location] += of_stack[id];
        *best =
            of_location[location] > of_location[stacks_location(shape->stacks, *best)] ? id : *best;
    }
    free(of_stack);
    free(of_location);
    return hottest;
}

struct source_line line_of_function(const struct analysis *analysis, uint32_t name)
{
    struct analysis_caches *caches = analysis->caches;
    if (analysis->shape.stacks->locations.count == 0 || name >= analysis->functions.name_count)
        return (struct source_line){NO_ID, 0};
    if (!caches->hottest_stacks)
        caches->hottest_stacks = find_hottest_stacks(analysis);
    return line_table_find(analysis->lines, analysis->profile, caches->hottest_stacks[name]);
}
