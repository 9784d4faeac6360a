#include "symbols/unwinding/calls.h"

/* How far a function is taken to reach where no symbol gives its size. */
#define LIKELY_SIZE 4096U

static const struct symbol *symbol_at(const struct mapping *mapping, uint64_t address)
{
    return binary_symbol(dso_binary(mapping->dso), address + mapping->bias);
}

struct extent calls_function_at(const struct maps *maps, uint64_t address)
{
    const struct mapping *mapping = maps_find(maps, address);
    struct binary *binary = mapping ? dso_binary(mapping->dso) : NULL;
    uint64_t in_file = 0;
    if (!binary || !elf_file_address(&binary->file, address + mapping->bias, &in_file))
        return (struct extent){0};
    const struct symbol *function = symbol_at(mapping, address);
    function = function ? function : binary_described_function(binary, address + mapping->bias);
    if (!function)
        return (struct extent){0};
    return (struct extent){MAX(function->start + address - in_file, mapping->start),
                           MIN(function->end + address - in_file, mapping->end)};
}

struct instruction calls_instruction_at(const struct maps *maps, uint64_t address)
{
    const struct mapping *mapping = maps_find(maps, address);
    return mapping ? instruction_at(&dso_binary(mapping->dso)->file, address + mapping->bias)
                   : (struct instruction){0};
}

static struct instruction call_before(const struct mapping *mapping, uint64_t address)
{
    return instruction_call_before(&dso_binary(mapping->dso)->file, address + mapping->bias);
}

uint64_t calls_target(const struct maps *maps, uint64_t return_address)
{
    const struct mapping *mapping = maps_find(maps, return_address - 1);
    struct instruction call =
        mapping ? call_before(mapping, return_address) : (struct instruction){0};
    return call.kind == INSTRUCTION_DIRECT_CALL ? return_address + (uint64_t)call.distance : 0;
}

/* A stub may have another name than its target, which can be an alias or chosen at run time. */
static enum fit fit_of_target(const struct maps *maps, uint64_t target, uint64_t callee)
{
    const struct mapping *from = maps_find(maps, target);
    const struct mapping *to = maps_find(maps, callee);
    if (!from || !to)
        return FIT_NONE;
    struct extent function = calls_function_at(maps, callee);
    if (function.start <= target && target < function.end)
        return FIT_EXACT;
    const struct symbol *stub = symbol_at(from, target);
    const struct symbol *symbol = symbol_at(to, callee);
    if (stub && stub->flags & SYMBOL_STUB)
        return symbol && strcmp(stub->name, symbol->name) == 0 ? FIT_EXACT : FIT_POSSIBLE;
    bool both_nameless = function.end == 0 && calls_function_at(maps, target).end == 0;
    return both_nameless && callee - target < LIKELY_SIZE ? FIT_EXACT : FIT_TAIL_CALL;
}

static enum fit fit_of_call(const struct maps *maps, const struct mapping *mapping,
                            uint64_t return_address, uint64_t callee)
{
    struct instruction call = call_before(mapping, return_address);
    if (call.kind == INSTRUCTION_DIRECT_CALL)
        return fit_of_target(maps, return_address + (uint64_t)call.distance, callee);
    return call.kind == INSTRUCTION_INDIRECT_CALL ? FIT_POSSIBLE : FIT_NONE;
}

enum fit calls_fit(const struct maps *maps, uint64_t return_address, uint64_t callee)
{
    const struct mapping *mapping = maps_find(maps, return_address - 1);
    if (!mapping)
        return FIT_NONE;
    return dso_binary(mapping->dso)->file.elf ? fit_of_call(maps, mapping, return_address, callee)
                                              : FIT_POSSIBLE;
}

enum fit calls_next(const struct maps *maps, struct extent *caller, uint64_t callee)
{
    const struct mapping *mapping = maps_find(maps, caller->start);
    while (mapping && caller->start < caller->end) {
        enum fit fit = fit_of_call(maps, mapping, ++caller->start, callee);
        if (fit >= FIT_POSSIBLE)
            return fit;
    }
    return FIT_NONE;
}
