#include "query/lines/annotation.h"

enum {
    MOST_PARTS = 8,
    LONGEST_LOOP = 10000, /* in instructions */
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

enum {
    IS_REACHED = 1, /* from the loop's head */
    LEADS_BACK = 2, /* to its jump */
};

/* Carries the marks along one step from an instruction to another. Returns whether any was new. */
static bool carry(uint8_t *from, uint8_t *to)
{
    unsigned gained = (*from & ~*to & IS_REACHED) | (*to & ~*from & LEADS_BACK);
    *to |= gained & IS_REACHED;
    *from |= gained & LEADS_BACK;
    return gained != 0;
}

/* Compilers put other paths between a loop's head and its jump back, and those do not count. */
static struct costs total_loop(const struct annotated *list, size_t jump)
{
    size_t head = list[jump].target;
    size_t count = jump - head + 1;
    uint8_t *marks = allocate(count, sizeof *marks);
    marks[0] |= IS_REACHED;
    marks[count - 1] |= LEADS_BACK;
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (size_t step = 0; step < 2 * (count - 1); step++) {
            size_t i = step < count - 1 ? step : 2 * count - 3 - step; /* there and back */
            const struct annotated *at = &list[head + i];
            has_news |= goes_on(&at->instruction) && carry(&marks[i], &marks[i + 1]);
            has_news |= at->target - head < count && carry(&marks[i], &marks[at->target - head]);
        }
    }
    struct costs total = {0};
    for (size_t i = 0; i < count; i++) {
        if (marks[i] == (IS_REACHED | LEADS_BACK))
            costs_add(&total, list[head + i].cost.total);
    }
    free(marks);
    return total;
}

static void total_loops(struct annotation *annotation)
{
    struct annotated *list = annotation->list.items;
    size_t after_cost = 0; /* the last so far */
    for (size_t i = 0; i < annotation->list.count; i++) {
        after_cost = costs_any(list[i].cost.total) ? i + 1 : after_cost;
        if (list[i].target < after_cost && i - list[i].target < LONGEST_LOOP)
            list[i].loop = total_loop(list, i);
    }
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

/* `owners` has for each instruction the target of the lane's jumps, plus one. Those can share it.
 */
static bool take_lane(size_t *owners, struct jump jump, size_t target)
{
    for (size_t i = jump.from; i <= jump.to; i++) {
        if (owners[i] && owners[i] != target + 1)
            return false;
    }
    for (size_t i = jump.from; i <= jump.to; i++)
        owners[i] = target + 1;
    return true;
}

/* Loops with a cost choose first, and then short jumps. What finds no lane is not drawn. */
static void choose_lanes(struct annotation *annotation)
{
    ARRAY(struct jump) jumps = {0};
    size_t count = annotation->list.count;
    size_t *owners = allocate(JUMP_LANES * count, sizeof *owners);
    for (size_t i = 0; i < count; i++) {
        const struct annotated *at = &annotation->list.items[i];
        if (at->target != NOT_FOUND)
            ARRAY_PUSH(jumps, (struct jump){i, MIN(i, at->target), MAX(i, at->target),
                                            costs_any(at->loop)});
    }
    ARRAY_SORT(jumps, compare_jumps);
    for (size_t i = 0; i < jumps.count; i++) {
        struct annotated *at = &annotation->list.items[jumps.items[i].index];
        for (uint8_t lane = 0; lane < JUMP_LANES && !at->lane; lane++)
            at->lane = take_lane(&owners[lane * count], jumps.items[i], at->target)
                           ? (uint8_t)(lane + 1)
                           : 0;
        annotation->lanes = MAX(annotation->lanes, at->lane);
    }
    ARRAY_FREE(jumps);
    free(owners);
}

bool annotation_build(struct annotation *annotation, const struct analysis *analysis,
                      const struct line_costs *costs, enum side side, const char *objdump,
                      struct error *error)
{
    struct annotator self = {annotation, analysis, {0}};
    list_hits(&self, costs, side);
    bool ok = self.hits.count || FAIL(error, "only native code in a perf.data has them, and the "
                                             "kernel's is not read. A goes back to the lines");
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
