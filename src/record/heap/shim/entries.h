/* What the functions that the library stands in for share. */
#ifndef NCFLAME_RECORD_HEAP_SHIM_ENTRIES_H
#define NCFLAME_RECORD_HEAP_SHIM_ENTRIES_H

#include "record/heap/shim/shim.h"

/* Starts the definition of one, under a name that no header declares. */
#define ENTRY(type, name, symbol, ...)                                             \
    __attribute__((visibility("default"))) type name(__VA_ARGS__) __asm__(symbol); \
    type name(__VA_ARGS__)

/* Whether a function lies in the library that has the next malloc(). */
bool is_in_allocator(const void *function);

void find_operators(void);
void withdraw_lone_entries(void);

#endif
