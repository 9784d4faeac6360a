/* Passes each function's self cost up to its callers, in proportion to what their calls cost. */
#include <math.h>

#include "formats/callgrind/lines.h"
#include "formats/callgrind/names.h"
#include "formats/callgrind/order.h"

/*
 * The number of paths can be astronomical, so an event's total is split into at most MOST_PIECES,
 * and into fewer where pieces times depth would pass MOST_STEPS. The first event may take that
 * many steps, and all others together twice as many.
 */
enum {
    MOST_PIECES = 100000,
    MOST_STEPS = 1 << 22,
};

/* A function of a stack, and its call of the next. */
struct hop {
    uint32_t function; /* NO_ID past a root */
    uint32_t call;     /* NO_ID in the leaf */
};

/* Part of a self cost on its way up. It has come through `height` callees. */
struct piece {
    struct hop at;
    uint32_t height;
    uint64_t cost;
};

/* Part of a piece on its way back down, with `height` hops to go. Lines change no piece. */
struct part {
    uint32_t stack;
    uint32_t height;
    uint64_t cost;
};

struct spreading {
    const struct callgrind_graph *graph;
    struct reader_context *context;
    struct callgrind_names names;
    struct id_map chain_stacks; /* by the id of the chain */

    /* For the current event. */
    struct callgrind_order order;
    struct callgrind_lines lines;
    uint32_t *likeliest; /* by function: the stack under it, by way of the heaviest callers */
    uint64_t least;      /* a smaller share goes to the heaviest caller */
    ARRAY(struct piece) pieces;
    ARRAY(struct part) parts;
    ARRAY(struct hop) path; /* from the leaf */
    ARRAY(uint32_t) frames;
};

/* The stack under a root: empty, unless its name holds callers whose calls were not recorded. */
static bool stack_under(struct spreading *spreading, uint32_t root, uint32_t *stack)
{
    uint32_t callers = spreading->names.of[root].callers;
    *stack = id_map_get(&spreading->chain_stacks, 0, callers);
    if (*stack != NO_ID)
        return true;
    spreading->frames.count = 0;
    for (struct span chain = strings_text(&spreading->names.parts, callers); chain.length;) {
        uint32_t frame = callgrind_frame(spreading->context, callgrind_take_name(&chain), SPAN(""));
        ARRAY_PUSH(spreading->frames, frame);
    }
    *stack = reader_stack_from_leaf(spreading->context, ROOT_STACK, spreading->frames.items,
                                    spreading->frames.count);
    id_map_set(&spreading->chain_stacks, 0, callers, *stack);
    return reader_check_depth(spreading->context, spreading->frames.count + spreading->order.depth);
}

static uint32_t stack_with(struct spreading *spreading, uint32_t stack, uint32_t function,
                           uint32_t location)
{
    return reader_child_at(spreading->context, stack, spreading->names.of[function].frame,
                           location);
}

static bool find_likeliest_stacks(struct spreading *spreading)
{
    const struct callgrind_order *order = &spreading->order;
    for (size_t i = 0; i < spreading->graph->functions.count; i++) {
        uint32_t function = order->callers_first[i];
        struct callgrind_edge edge = order->edges.items[order->nodes[function].first];
        if (edge.caller != NO_ID)
            spreading->likeliest[function] =
                stack_with(spreading, spreading->likeliest[edge.caller], edge.caller,
                           callgrind_lines_heaviest(&spreading->lines, edge.call));
        else if (!stack_under(spreading, function, &spreading->likeliest[function]))
            return false;
    }
    return true;
}

static void pass_up(struct spreading *spreading, struct piece piece, struct callgrind_edge edge,
                    uint64_t cost)
{
    ARRAY_PUSH(spreading->pieces, (struct piece){{edge.caller, edge.call}, piece.height + 1, cost});
}

static void split(struct spreading *spreading, struct piece piece)
{
    struct callgrind_node node = spreading->order.nodes[piece.at.function];
    const struct callgrind_edge *callers = &spreading->order.edges.items[node.first];
    uint64_t rest = piece.cost;
    for (size_t i = 1; i < node.count && callers[i].cost > 0; i++) {
        uint64_t share = (uint64_t)round((double)piece.cost * callers[i].cost / node.cost);
        if (share < spreading->least || share >= rest)
            break;
        rest -= share;
        pass_up(spreading, piece, callers[i], share);
    }
    pass_up(spreading, piece, callers[0], rest);
}

/* Takes a part down the path to its leaf. It splits wherever a hop has several lines. */
static bool descend(struct spreading *spreading, struct part whole, struct sample sample)
{
    ARRAY_PUSH(spreading->parts, whole);
    while (spreading->parts.count) {
        struct part part = spreading->parts.items[--spreading->parts.count];
        if (part.height == 0) {
            sample.stack = part.stack;
            sample.weight = part.cost;
            if (!reader_add(spreading->context, sample))
                return false;
            continue;
        }
        struct hop hop = spreading->path.items[part.height - 1];
        callgrind_lines_deal(&spreading->lines, hop.function, hop.call, part.cost);
        for (size_t i = 0; i < spreading->lines.shares.count; i++) {
            struct callgrind_share share = spreading->lines.shares.items[i];
            uint32_t stack = stack_with(spreading, part.stack, hop.function, share.location);
            ARRAY_PUSH(spreading->parts, (struct part){stack, part.height - 1, share.cost});
        }
    }
    return true;
}

/* Gives a piece that no callers will share again its stack. */
static bool settle(struct spreading *spreading, struct piece piece, struct sample sample)
{
    struct part part = {ROOT_STACK, (uint32_t)spreading->path.count, piece.cost};
    if (piece.at.function != NO_ID)
        part.stack = spreading->likeliest[piece.at.function];
    else if (!stack_under(spreading, ARRAY_LAST(spreading->path).function, &part.stack))
        return false;
    return descend(spreading, part, sample);
}

static bool spread_function(struct spreading *spreading, uint32_t function, struct sample sample)
{
    ARRAY_PUSH(spreading->pieces, (struct piece){{function, NO_ID}, 0, sample.weight});
    while (spreading->pieces.count) {
        struct piece piece = spreading->pieces.items[--spreading->pieces.count];
        spreading->path.count = piece.height;
        if (piece.at.function != NO_ID)
            ARRAY_PUSH(spreading->path, piece.at);
        if (piece.at.function != NO_ID && piece.cost / 2 >= spreading->least)
            split(spreading, piece);
        else if (!settle(spreading, piece, sample))
            return false;
    }
    return true;
}

static uint64_t least_share(const struct callgrind_event *event, uint32_t depth, size_t steps)
{
    uint64_t total = 0;
    for (size_t i = 0; i < event->self.count; i++)
        total += MIN(event->self.items[i], UINT64_MAX - total);
    return total / CLAMP(steps / MAX(depth, 1), 2, MOST_PIECES) + 1;
}

static bool spread_event(struct spreading *spreading, const struct callgrind_event *event,
                         size_t steps)
{
    callgrind_order_init(&spreading->order, spreading->graph, event);
    spreading->least = least_share(event, spreading->order.depth, steps);
    callgrind_lines_init(&spreading->lines, spreading->graph, event, spreading->least);
    bool ok = reader_check_depth(spreading->context, spreading->order.depth) &&
              find_likeliest_stacks(spreading);
    for (uint32_t i = 0; i < event->self.count && ok; i++) {
        struct sample sample = plain_sample(event->series, ROOT_STACK, event->self.items[i], 0);
        sample.thread = spreading->graph->functions.items[i].key.thread;
        ok = sample.weight == 0 || spread_function(spreading, i, sample);
    }
    callgrind_lines_free(&spreading->lines);
    callgrind_order_free(&spreading->order);
    return ok;
}

bool callgrind_add_stacks(const struct callgrind_graph *graph, struct reader_context *context)
{
    struct spreading spreading = {
        .graph = graph,
        .context = context,
        .likeliest = allocate(graph->functions.count, sizeof *spreading.likeliest),
    };
    callgrind_names_init(&spreading.names, graph, context);
    reader_recording(context)->stacks.estimated =
        !callgrind_chains_are_whole(&spreading.names, graph);
    bool ok = true;
    for (size_t i = 0; i < graph->events.count && ok; i++) {
        size_t steps = i == 0 ? MOST_STEPS : (size_t)MOST_STEPS * 2 / graph->events.count;
        ok = spread_event(&spreading, &graph->events.items[i], steps);
    }
    callgrind_names_free(&spreading.names);
    id_map_free(&spreading.chain_stacks);
    free(spreading.likeliest);
    ARRAY_FREE(spreading.pieces);
    ARRAY_FREE(spreading.parts);
    ARRAY_FREE(spreading.path);
    ARRAY_FREE(spreading.frames);
    return ok;
}
