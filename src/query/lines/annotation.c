#include "query/lines/annotation.h"

enum {
    MOST_PARTS = 8
};

/* An address with a cost. */
struct hit {
    const struct line_cost *cost;
    uint64_t address;
    uint64_t weight;
    uint32_t module;
    bool is_placed;
};

struct annotator {
    struct annotation *annotation;
    const struct analysis *analysis;
    ARRAY(struct hit) hits; /* by module and address */
};

static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left;
    const struct hit *b = right;
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->address, b->address);
}

static void list_hits(struct annotator *self, const struct line_costs *costs, enum side side)
{
    const struct analysis *analysis = self->analysis;
    for (size_t i = 0; i < costs->count; i++) {
        const struct line_cost *cost = &costs->items[i];
        if (cost->location && cost->total.side[side].weight)
            ARRAY_PUSH(
                self->hits,
                (struct hit){cost,
                             line_table_address(analysis->lines, analysis->profile, cost->location),
                             cost->total.side[side].weight, cost->module[side], false});
    }
    ARRAY_SORT(self->hits, compare_hits);
}

/* NULL if all are placed. */
static struct hit *heaviest_left(const struct annotator *self)
{
    struct hit *best = NULL;
    for (size_t i = 0; i < self->hits.count; i++) {
        struct hit *hit = &self->hits.items[i];
        best = !hit->is_placed && (!best || hit->weight > best->weight) ? hit : best;
    }
    return best;
}

/* The last from `first` on that starts at the address or before it. */
static size_t find_instruction(const struct annotation *annotation, size_t first, uint64_t address)
{
    for (size_t end = annotation->list.count; first + 1 < end;) {
        size_t middle = first + (end - first) / 2;
        *(annotation->list.items[middle].instruction.address <= address ? &first : &end) = middle;
    }
    return first;
}

/* A caller's address lies within its call, so one instruction can have two. */
static void place_hits(struct annotator *self, size_t first, uint32_t module,
                       struct code_range code)
{
    for (size_t i = 0; i < self->hits.count; i++) {
        struct hit *hit = &self->hits.items[i];
        if (hit->is_placed || hit->module != module || hit->address < code.start ||
            hit->address >= code.end)
            continue;
        hit->is_placed = true;
        struct line_cost *cost =
            &self->annotation->list.items[find_instruction(self->annotation, first, hit->address)]
                 .cost;
        struct line_cost before = *cost;
        *cost = hit->cost->callee_size >= before.callee_size ? *hit->cost : before;
        cost->self = before.self;
        cost->total = before.total;
        costs_add(&cost->self, hit->cost->self);
        costs_add(&cost->total, hit->cost->total);
    }
}

static bool add_part(struct annotator *self, const struct hit *hit, const char *objdump,
                     struct error *error)
{
    const struct analysis *analysis = self->analysis;
    struct annotation *annotation = self->annotation;
    struct location place = *locations_at(&analysis->profile->locations, hit->cost->location);
    uint64_t to_offset = place.address - hit->address;
    struct instructions found = {0};
    struct code_range code;
    size_t first = annotation->list.count;
    if (!line_table_code(analysis->lines, analysis->profile, hit->cost->location, &code))
        return FAIL(error,
                    "the program's file is not here, or does not tell where this function ends");
    if (!disassemble(&found, &annotation->texts, code, objdump, error))
        return false;
    for (size_t i = 0; i < found.count; i++) {
        place.address = found.items[i].address + to_offset;
        struct line_cost cost = {.line =
                                     line_table_look_up(analysis->lines, analysis->profile, &place),
                                 .callee = NO_ID,
                                 .library = NO_ID};
        ARRAY_PUSH(annotation->list, (struct annotated){.instruction = found.items[i],
                                                        .cost = cost,
                                                        .starts_part = i == 0,
                                                        .target = NOT_FOUND});
    }
    ARRAY_FREE(found);
    if (annotation->list.count == first)
        return FAIL(error, "objdump listed none");
    place_hits(self, first, hit->module, code);
    for (size_t i = first; i < annotation->list.count; i++) {
        struct annotated *at = &annotation->list.items[i];
        if (at->instruction.branch == BRANCH_JUMP)
            at->target = find_instruction(annotation, first, at->instruction.target);
    }
    return true;
}

static void add_bare_addresses(struct annotator *self)
{
    bool is_first = true;
    for (size_t i = 0; i < self->hits.count; i++) {
        const struct hit *hit = &self->hits.items[i];
        if (hit->is_placed)
            continue;
        ARRAY_PUSH(self->annotation->list, (struct annotated){.instruction.address = hit->address,
                                                              .cost = *hit->cost,
                                                              .starts_part = is_first,
                                                              .target = NOT_FOUND});
        is_first = false;
    }
}

/* Jumps */

static bool goes_on(const struct instruction *instruction)
{
    struct span rest = instruction->text;
    struct span mnemonic = span_take_word(&rest);
    return !span_starts(mnemonic, "ret") && !span_starts(mnemonic, "jmp") &&
           !span_is(mnemonic, "b") && !span_is(mnemonic, "br");
}

/* Compilers put rare paths at the end, from where they jump back. Those are no loops. */
static bool comes_round(const struct annotated *list, size_t jump)
{
    size_t first = list[jump].target;
    bool *is_reached = allocate(jump - first + 2, sizeof *is_reached);
    is_reached[0] = true;
    for (size_t i = first; i < jump; i++) {
        is_reached[i - first + 1] |= is_reached[i - first] && goes_on(&list[i].instruction);
        if (is_reached[i - first] && list[i].target > i && list[i].target <= jump)
            is_reached[list[i].target - first] = true;
    }
    bool result = is_reached[jump - first];
    free(is_reached);
    return result;
}

static void total_loops(struct annotation *annotation)
{
    struct annotated *list = annotation->list.items;
    struct costs *before = allocate(annotation->list.count + 1, sizeof *before);
    bool *has_loop = allocate(annotation->list.count, sizeof *has_loop);
    for (size_t i = 0; i < annotation->list.count; i++) {
        before[i + 1] = before[i];
        costs_add(&before[i + 1], list[i].cost.total);
    }
    for (size_t i = annotation->list.count; i-- > 0;) {
        if (list[i].target > i || has_loop[list[i].target] || !comes_round(list, i))
            continue;
        has_loop[list[i].target] = true;
        list[i].loop = before[i + 1];
        costs_subtract(&list[i].loop, before[list[i].target]);
    }
    free(before);
    free(has_loop);
}

struct jump {
    size_t index;
    size_t from;
    size_t to;
    bool is_hot_loop;
};

static int compare_jumps(const void *left, const void *right)
{
    const struct jump *a = left;
    const struct jump *b = right;
    int order = COMPARE(b->is_hot_loop, a->is_hot_loop);
    order = order ? order : COMPARE(a->to - a->from, b->to - b->from);
    return order ? order : COMPARE(a->index, b->index);
}

/* Loops with a cost choose first, and then short jumps. What finds no lane is not drawn. */
static void choose_lanes(struct annotation *annotation)
{
    ARRAY(struct jump) jumps = {0};
    uint8_t *taken = allocate(annotation->list.count, sizeof *taken);
    for (size_t i = 0; i < annotation->list.count; i++) {
        const struct annotated *at = &annotation->list.items[i];
        if (at->target != NOT_FOUND)
            ARRAY_PUSH(jumps, (struct jump){i, MIN(i, at->target), MAX(i, at->target),
                                            costs_any(at->loop)});
    }
    ARRAY_SORT(jumps, compare_jumps);
    for (size_t i = 0; i < jumps.count; i++) {
        unsigned busy = 0;
        for (size_t k = jumps.items[i].from; k <= jumps.items[i].to && busy + 1 < 1U << JUMP_LANES;
             k++)
            busy |= taken[k];
        unsigned lane = (unsigned)__builtin_ctz(~busy);
        if (lane >= JUMP_LANES)
            continue;
        for (size_t k = jumps.items[i].from; k <= jumps.items[i].to; k++)
            taken[k] |= (uint8_t)(1U << lane);
        annotation->list.items[jumps.items[i].index].lane = (uint8_t)(lane + 1);
        annotation->lanes = MAX(annotation->lanes, lane + 1);
    }
    ARRAY_FREE(jumps);
    free(taken);
}

bool annotation_build(struct annotation *annotation, const struct analysis *analysis,
                      const struct line_costs *costs, enum side side, const char *objdump,
                      struct error *error)
{
    struct annotator self = {annotation, analysis, {0}};
    list_hits(&self, costs, side);
    bool ok = self.hits.count || FAIL(error, "the profile has no addresses of this function");
    for (int parts = 0; ok && parts < MOST_PARTS && heaviest_left(&self); parts++)
        ok = add_part(&self, heaviest_left(&self), objdump, error);
    add_bare_addresses(&self);
    total_loops(annotation);
    choose_lanes(annotation);
    ARRAY_FREE(self.hits);
    return ok;
}

void annotation_free(struct annotation *annotation)
{
    ARRAY_FREE(annotation->list);
    arena_free(&annotation->texts);
    annotation->lanes = 0;
}
