#include "query/compare/causes.h"

#include <math.h>

#include "query/compare/noise.h"

/*
 * A subtree that came or went is charged to its root. But a caller can be too cheap to have had
 * samples, and look new only through a callee that changed under its other callers too. Such a
 * callee keeps its cost, and the caller is judged by what is left.
 */

/* A subtree came or went if its smaller side is at most this much of its larger one, */
#define REMNANT 0.02
/* and this much of that side's total: the trunk stays however much faster a program gets. */
#define REMNANT_OF_SIDE 0.1

/* A function is part of another's subtrees if this much of it lies there. */
#define HELD 0.9

/* Having no samples means little where fewer than these were to be expected. */
#define LEAST_MISSED 5.0

struct suspect {
    bool stands_out; /* by its total */
    bool may_be_root;
    bool independent;     /* one side lacks it, and it is no part of one caller's subtrees */
    struct costs outside; /* its self cost outside all subtrees */
    uint32_t holder;      /* the name of the root that most of it lies under, if any has most */
    double held;
    double lent; /* the size of what its callees keep */
};

struct tracer {
    const struct analysis *analysis;
    const struct calltree *tree;
    struct suspect *suspects; /* by function */
    bool *recurs;             /* by node */
    uint32_t *root; /* by node: that of the subtree that it is in, or ROOT_STACK for none */
    uint32_t *waiting_callers; /* by node: the nearest of the user's; NULL unless waits count */
};

static uint32_t name_at(const struct tracer *tracer, uint32_t node)
{
    return calltree_at(tracer->tree, node)->label;
}

static uint32_t index_at(const struct tracer *tracer, uint32_t node)
{
    return tracer->analysis->functions.index_of_name[name_at(tracer, node)] - 1;
}

static const struct function *function_at(const struct tracer *tracer, uint32_t node)
{
    return &tracer->analysis->functions.list.items[index_at(tracer, node)];
}

static double own_size(const struct analysis *analysis, struct costs costs)
{
    return analysis_size(analysis, noise_judged_part(analysis, costs));
}

static bool stands_out(const struct analysis *analysis, struct costs costs,
                       const struct function *function, enum measure measure)
{
    return noise_is_notable(analysis, costs, noise_judge(analysis, costs, function, measure));
}

static bool came_or_went(const struct analysis *analysis, struct costs costs)
{
    costs = noise_judged_part(analysis, costs);
    double before = analysis_amount(analysis, costs, SIDE_BASE);
    double after = analysis_amount(analysis, costs, SIDE_MAIN);
    double whole =
        analysis_amount(analysis, analysis_total(analysis), before < after ? SIDE_BASE : SIDE_MAIN);
    return fmin(before, after) <= fmin(REMNANT * fmax(before, after), REMNANT_OF_SIDE * whole);
}

static void list_suspects(struct tracer *tracer)
{
    const struct analysis *analysis = tracer->analysis;
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        struct suspect *suspect = &tracer->suspects[i];
        suspect->stands_out = stands_out(analysis, function->total, function, MEASURE_TOTAL);
        suspect->may_be_root = suspect->stands_out && came_or_went(analysis, function->total);
    }
}

/* A function that stays elsewhere can still have come or gone, with its callees, in one place. */
static bool starts_subtree(const struct tracer *tracer, uint32_t node)
{
    const struct analysis *analysis = tracer->analysis;
    const struct function *function = function_at(tracer, node);
    const struct suspect *suspect = &tracer->suspects[index_at(tracer, node)];
    if (suspect->may_be_root)
        return true;
    if (!suspect->stands_out || calltree_at(tracer->tree, node)->first_child == ROOT_STACK ||
        costs_are_one_sided(noise_judged_part(analysis, function->total)))
        return false;
    struct costs total = calltree_total(tracer->tree, node);
    return came_or_went(analysis, total) && stands_out(analysis, total, function, MEASURE_TOTAL);
}

static void find_roots(struct tracer *tracer)
{
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tracer->tree); node++) {
        uint32_t above = tracer->root[calltree_at(tracer->tree, node)->parent];
        bool starts = above == ROOT_STACK ? starts_subtree(tracer, node)
                                          : tracer->suspects[index_at(tracer, node)].independent &&
                                                !tracer->recurs[node];
        tracer->root[node] = starts ? node : above;
    }
}

/* A majority vote, weighted: the first pass finds the only candidate, and the second counts. */
static void find_holders(struct tracer *tracer, bool counting)
{
    for (size_t i = 0; i < tracer->analysis->functions.list.count; i++)
        tracer->suspects[i].held = 0;
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tracer->tree); node++) {
        struct suspect *suspect = &tracer->suspects[index_at(tracer, node)];
        uint32_t above = tracer->root[calltree_at(tracer->tree, node)->parent];
        if (!suspect->independent || above == ROOT_STACK || tracer->recurs[node])
            continue;
        double size = own_size(tracer->analysis, calltree_total(tracer->tree, node));
        if (name_at(tracer, above) == suspect->holder) {
            suspect->held += size;
        } else if (!counting) {
            suspect->holder = size > suspect->held ? name_at(tracer, above) : suspect->holder;
            suspect->held = fabs(suspect->held - size);
        }
    }
}

static void drop_held_functions(struct tracer *tracer)
{
    const struct functions *functions = &tracer->analysis->functions;
    find_holders(tracer, false);
    find_holders(tracer, true);
    for (size_t i = 0; i < functions->list.count; i++) {
        if (tracer->suspects[i].held >=
            HELD * own_size(tracer->analysis, functions->list.items[i].total))
            tracer->suspects[i].independent = false;
    }
    find_roots(tracer);
}

/* A library's function is independent only if callers that stayed show its change. */
static void find_independent_functions(struct tracer *tracer)
{
    const struct analysis *analysis = tracer->analysis;
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tracer->tree); node++) {
        struct suspect *suspect = &tracer->suspects[index_at(tracer, node)];
        if (tracer->root[node] == ROOT_STACK)
            costs_add(&suspect->outside, calltree_self(tracer->tree, node));
        else if (tracer->root[node] == node)
            costs_add(&suspect->outside, calltree_total(tracer->tree, node));
    }
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        struct suspect *suspect = &tracer->suspects[i];
        suspect->independent = suspect->may_be_root &&
                               (analysis_owner(analysis, function->frame) != OWNER_SYSTEM ||
                                stands_out(analysis, suspect->outside, function, MEASURE_TOTAL));
    }
    drop_held_functions(tracer); /* those under one root */
    drop_held_functions(tracer); /* and those under one that proved independent */
}

/* Whether a function changed so much outside subtrees that one side may well lack it here. */
static bool keeps_self(const struct tracer *tracer, uint32_t node, struct costs self)
{
    const struct analysis *analysis = tracer->analysis;
    const struct suspect *suspect = &tracer->suspects[index_at(tracer, node)];
    if (!analysis->scale.counted || suspect->may_be_root)
        return false;
    enum side present = self.side[SIDE_MAIN].weight ? SIDE_MAIN : SIDE_BASE;
    enum side absent = present == SIDE_MAIN ? SIDE_BASE : SIDE_MAIN;
    double missed = (double)self.side[present].samples *
                    share_of((double)suspect->outside.side[absent].samples,
                             (double)suspect->outside.side[present].samples);
    return missed < LEAST_MISSED &&
           (analysis_change(analysis, suspect->outside) > 0) == (present == SIDE_MAIN) &&
           stands_out(analysis, suspect->outside, function_at(tracer, node), MEASURE_SELF);
}

static void measure_lent(struct tracer *tracer)
{
    double *lent = allocate(calltree_count(tracer->tree), sizeof *lent);
    for (uint32_t node = calltree_count(tracer->tree) - 1; node > ROOT_STACK; node--) {
        if (tracer->root[node] == ROOT_STACK)
            continue;
        struct costs self = calltree_self(tracer->tree, node);
        lent[node] += keeps_self(tracer, node, self) ? own_size(tracer->analysis, self) : 0;
        tracer->suspects[index_at(tracer, node)].lent += tracer->recurs[node] ? 0 : lent[node];
        lent[calltree_at(tracer->tree, node)->parent] +=
            tracer->root[node] == node
                ? own_size(tracer->analysis, calltree_total(tracer->tree, node))
                : lent[node];
    }
    free(lent);
}

static struct costs part_of(struct costs costs, double share)
{
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct cost *cost = &costs.side[side];
        cost->weight = (uint64_t)round((double)cost->weight * share);
        cost->samples = (uint64_t)round((double)cost->samples * share);
        cost->squares *= share;
    }
    return costs;
}

static void drop_unproven_functions(struct tracer *tracer, struct cause *causes)
{
    const struct analysis *analysis = tracer->analysis;
    measure_lent(tracer);
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.items[i];
        struct suspect *suspect = &tracer->suspects[i];
        if (!suspect->may_be_root || suspect->lent == 0)
            continue;
        struct costs total = noise_judged_part(analysis, function->total);
        double left = fmax(1 - share_of(suspect->lent, analysis_size(analysis, total)), 0);
        if (!stands_out(analysis, part_of(total, left), function, MEASURE_TOTAL)) {
            causes[i].unproven = costs_are_one_sided(total);
            suspect->may_be_root = suspect->independent = false;
        }
    }
    find_roots(tracer);
}

/* Every wait ends in the same code of the kernel, so only its caller tells one from another. */
static uint32_t *find_waiting_callers(const struct analysis *analysis)
{
    if (!selection_has_waits(&analysis->selection))
        return NULL;
    const struct calltree *tree = &analysis->tree;
    uint32_t *callers = allocate(calltree_count(tree), sizeof *callers);
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tree); node++)
        callers[node] = analysis_owner(analysis, tree->frames.items[node]) == OWNER_USER
                            ? node
                            : callers[calltree_at(tree, node)->parent];
    return callers;
}

/* The node that takes a node's self cost. */
static uint32_t payer_of(const struct tracer *tracer, uint32_t node, struct costs self)
{
    uint32_t root = tracer->root[node];
    uint32_t caller = tracer->waiting_callers ? tracer->waiting_callers[node] : ROOT_STACK;
    uint32_t payer = root != ROOT_STACK && !keeps_self(tracer, node, self) ? root : node;
    /* Both lie on the way to the root, so the lesser is the outer. */
    return caller != ROOT_STACK ? MIN(caller, payer) : payer;
}

static void charge(const struct tracer *tracer, struct causes *causes)
{
    for (uint32_t node = ROOT_STACK + 1; node < calltree_count(tracer->tree); node++) {
        struct costs self = noise_judged_part(tracer->analysis, calltree_self(tracer->tree, node));
        causes->charged[node] = payer_of(tracer, node, self);
        struct cause *cause = &causes->of_function[index_at(tracer, causes->charged[node])];
        costs_add(&cause->costs, self);
        cause->has_subtrees |= causes->charged[node] != node || tracer->root[node] == node;
    }
    const struct functions *functions = &tracer->analysis->functions;
    for (size_t i = 0; i < functions->list.count; i++) {
        struct cause *cause = &causes->of_function[i];
        cause->notable = stands_out(tracer->analysis, cause->costs, &functions->list.items[i],
                                    cause->has_subtrees ? MEASURE_TOTAL : MEASURE_SELF);
        cause->whole = cause->notable && (tracer->suspects[i].may_be_root ||
                                          (tracer->waiting_callers && cause->has_subtrees));
        if (cause->notable)
            costs_add(&causes->changed, cause->costs);
    }
}

struct causes causes_find(const struct analysis *analysis)
{
    const struct calltree *tree = &analysis->tree;
    size_t count = analysis->functions.list.count;
    struct causes causes = {.of_function = allocate(count, sizeof *causes.of_function),
                            .charged = allocate(calltree_count(tree), sizeof *causes.charged)};
    struct tracer tracer = {
        .analysis = analysis,
        .tree = tree,
        .suspects = allocate(count, sizeof *tracer.suspects),
        .recurs = stacks_find_recursion(&tree->nodes, NULL, analysis->functions.name_count),
        .root = allocate(calltree_count(tree), sizeof *tracer.root),
        .waiting_callers = find_waiting_callers(analysis),
    };
    list_suspects(&tracer);
    find_roots(&tracer);
    find_independent_functions(&tracer);
    drop_unproven_functions(&tracer, causes.of_function);
    charge(&tracer, &causes);
    free(tracer.suspects);
    free(tracer.recurs);
    free(tracer.root);
    free(tracer.waiting_callers);
    return causes;
}
