#include "query/graphs/states.h"

static void add_column(uint64_t *sum, const struct calltree *tree, const uint64_t *column,
                       uint32_t node, bool self)
{
    *sum += column[node];
    for (uint32_t child = calltree_at(tree, node)->first_child; self && child != ROOT_STACK;
         child = calltree_at(tree, child)->next_sibling)
        *sum -= column[child];
}

/* A node of a bottom-up graph may have a member for every stack, so the sums are kept. */
static struct states total_of(struct graph *graph, uint32_t node)
{
    while (graph->states.count <= node)
        ARRAY_PUSH(graph->states, (struct states){0});
    struct states *sum = &graph->states.items[node];
    const struct calltree *tree = &graph->analysis->tree;
    const struct graph_node *at = graph_at(graph, node);
    uint32_t unsummed = states_chief(*sum) == STATE_NONE ? at->member_count : 0;
    for (enum run_state state = STATE_RUNNING; state < RUN_STATES; state++) {
        for (uint32_t i = 0; tree->in_state[state] && i < unsummed; i++) {
            struct graph_member member = graph->members.items[at->first_member + i];
            add_column(&sum->weight[state], tree, tree->in_state[state],
                       graph->kind.upward ? member.origin : member.at,
                       graph_climbs_from_self(graph->kind));
        }
    }
    return *sum;
}

struct states states_of_node(struct graph *graph, uint32_t node, enum measure measure)
{
    if (!graph->analysis->selection.intervals)
        return (struct states){0};
    struct states states = total_of(graph, node);
    if (measure == MEASURE_TOTAL || graph->kind.upward)
        return states;
    const struct graph_node *at = graph_open(graph, node);
    for (uint32_t i = 0; i < at->child_count; i++) {
        struct states child = total_of(graph, at->first_child + i);
        for (enum run_state state = STATE_RUNNING; state < RUN_STATES; state++)
            states.weight[state] -= child.weight[state];
    }
    return states;
}

enum run_state states_chief(struct states states)
{
    enum run_state chief = STATE_NONE;
    for (enum run_state state = STATE_RUNNING; state < RUN_STATES; state++)
        chief = states.weight[state] > states.weight[chief] ? state : chief;
    return chief;
}

double states_share(struct states states, enum run_state state)
{
    double all = 0;
    for (size_t i = 0; i < COUNT_OF(states.weight); i++)
        all += (double)states.weight[i];
    return share_of((double)states.weight[state], all);
}
