#include "query/compare/census.h"

void census_init(struct census *census, struct shape *shape, const struct selection *selection)
{
    *census = (struct census){
        .shape = shape,
        .name_count = frames_name_count(shape->frames),
        .self = allocate(shape->stack_count, sizeof *census->self),
        .stack_sides = allocate(shape->stack_count, sizeof *census->stack_sides),
        .name_sides = allocate(frames_name_count(shape->frames), sizeof *census->name_sides),
        .shown = allocate(shape->stack_count, sizeof *census->shown),
    };
    for (struct selected at = {0}; selection_next(selection, &at);) {
        census->total[at.side] += at.sample->weight;
        census->self[at.sample->stack][at.side] += at.sample->weight;
        census->stack_sides[at.sample->stack] |= (uint8_t)(1U << at.side);
    }
    for (uint32_t id = shape->stack_count - 1; id > ROOT_STACK; id--)
        census->stack_sides[shape_caller(shape, id)] |= census->stack_sides[id];
    census_update(census);
}

void census_free(struct census *census)
{
    free(census->self);
    free(census->stack_sides);
    free(census->name_sides);
    free(census->shown);
}

void census_update(struct census *census)
{
    memset(census->name_sides, 0, census->name_count);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        bool hidden = census->shape->hidden[id];
        census->shown[id] = hidden ? census_caller(census, id) : id;
        if (!hidden)
            census->name_sides[census_name(census, id)] |= census->stack_sides[id];
    }
}

uint8_t *census_call_sides(const struct census *census)
{
    uint32_t count = census->shape->stack_count;
    struct strings calls = {0};
    uint32_t *call_of = allocate(count, sizeof *call_of);
    uint8_t *of_call = allocate(count, sizeof *of_call);
    for (uint32_t id = ROOT_STACK + 1; id < count; id++) {
        uint32_t names[] = {census_name(census, census_caller(census, id)),
                            census_name(census, id)};
        call_of[id] = strings_intern(&calls, (struct span){(const char *)names, sizeof names});
        if (!census->shape->hidden[id])
            of_call[call_of[id]] |= census->stack_sides[id];
    }
    uint8_t *sides = allocate(count, sizeof *sides);
    for (uint32_t id = ROOT_STACK + 1; id < count; id++)
        sides[id] = census->shape->hidden[id] ? 0 : of_call[call_of[id]];
    strings_free(&calls);
    free(call_of);
    free(of_call);
    return sides;
}

uint64_t (*census_selves(const struct census *census))[SIDES]
{
    uint64_t(*selves)[SIDES] = allocate(census->name_count, sizeof *selves);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        for (enum side side = SIDE_MAIN; side < SIDES; side++)
            selves[census_name(census, census->shown[id])][side] += census->self[id][side];
    }
    return selves;
}

uint64_t (*census_totals(const struct census *census))[SIDES]
{
    uint64_t(*totals)[SIDES] = allocate(census->name_count, sizeof *totals);
    uint32_t *counted_for = allocate(census->name_count, sizeof *counted_for);
    for (uint32_t id = ROOT_STACK + 1; id < census->shape->stack_count; id++) {
        if (!census->self[id][SIDE_MAIN] && !census->self[id][SIDE_BASE])
            continue;
        for (uint32_t at = census->shown[id]; at != ROOT_STACK; at = census_caller(census, at)) {
            uint32_t name = census_name(census, at);
            for (enum side side = SIDE_MAIN; side < SIDES && counted_for[name] != id; side++)
                totals[name][side] += census->self[id][side];
            counted_for[name] = id;
        }
    }
    free(counted_for);
    return totals;
}
