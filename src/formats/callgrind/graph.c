#include "formats/callgrind/graph.h"

void callgrind_graph_free(struct callgrind_graph *graph)
{
    strings_free(&graph->texts);
    ARRAY_FREE(graph->functions);
    hash_free(&graph->function_index);
    ARRAY_FREE(graph->calls);
    id_map_free(&graph->call_index);
    ARRAY_FREE(graph->sites);
    hash_free(&graph->site_index);
    for (size_t i = 0; i < graph->events.count; i++) {
        ARRAY_FREE(graph->events.items[i].self);
        ARRAY_FREE(graph->events.items[i].inclusive);
        ARRAY_FREE(graph->events.items[i].at_site);
    }
    ARRAY_FREE(graph->events);
    ARRAY_FREE(graph->frames);
}

uint32_t callgrind_function(struct callgrind_graph *graph, struct callgrind_key key)
{
    uint32_t hash = hash_pair((uint64_t)key.file << 32 | key.name,
                              (uint64_t)(key.thread ^ key.line) << 32 | key.object);
    struct hash_probe probe = hash_probe(&graph->function_index, hash);
    for (uint32_t id = hash_next(&probe); id != NO_ID; id = hash_next(&probe)) {
        if (memcmp(&graph->functions.items[id].key, &key, sizeof key) == 0)
            return id;
    }
    uint32_t id = (uint32_t)graph->functions.count;
    hash_add(&graph->function_index, hash, id);
    ARRAY_PUSH(graph->functions, (struct callgrind_function){.key = key});
    return id;
}

uint32_t callgrind_call(struct callgrind_graph *graph, uint32_t caller, uint32_t callee)
{
    uint32_t call = id_map_get(&graph->call_index, caller, callee);
    if (call == NO_ID) {
        call = (uint32_t)graph->calls.count;
        id_map_set(&graph->call_index, caller, callee, call);
        ARRAY_PUSH(graph->calls, (struct callgrind_call){caller, callee});
    }
    return call;
}

uint32_t callgrind_site(struct callgrind_graph *graph, struct callgrind_site site)
{
    uint32_t hash = hash_pair((uint64_t)site.function << 32 | site.call, site.location);
    struct hash_probe probe = hash_probe(&graph->site_index, hash);
    for (uint32_t id = hash_next(&probe); id != NO_ID; id = hash_next(&probe)) {
        if (memcmp(&graph->sites.items[id], &site, sizeof site) == 0)
            return id;
    }
    uint32_t id = (uint32_t)graph->sites.count;
    hash_add(&graph->site_index, hash, id);
    ARRAY_PUSH(graph->sites, site);
    return id;
}

/* A cost stops at the largest number rather than wrapping. */
static void cost_add(cost_list *costs, uint32_t index, uint64_t cost)
{
    if (cost == 0)
        return;
    while (costs->count <= index)
        ARRAY_PUSH(*costs, 0);
    costs->items[index] += MIN(cost, UINT64_MAX - costs->items[index]);
}

void callgrind_charge(struct callgrind_event *event, struct callgrind_site site, uint32_t id,
                      uint64_t cost)
{
    if (site.call == NO_ID)
        cost_add(&event->self, site.function, cost);
    else
        cost_add(&event->inclusive, site.call, cost);
    if (id != NO_ID)
        cost_add(&event->at_site, id, cost);
}

void callgrind_link_calls(struct callgrind_graph *graph)
{
    struct id_map described = {0};
    for (uint32_t i = 0; i < graph->functions.count; i++) {
        struct callgrind_function function = graph->functions.items[i];
        if (function.described)
            id_map_set(&described, function.key.thread, function.key.name, i);
    }
    for (size_t i = 0; i < graph->calls.count; i++) {
        uint32_t *callee = &graph->calls.items[i].callee;
        struct callgrind_function function = graph->functions.items[*callee];
        uint32_t namesake = id_map_get(&described, function.key.thread, function.key.name);
        if (!function.described && namesake != NO_ID)
            *callee = namesake;
    }
    id_map_free(&described);
}
