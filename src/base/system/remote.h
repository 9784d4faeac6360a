/* Reads the memory of another process, which takes the right to trace it. */
#ifndef NCFLAME_BASE_SYSTEM_REMOTE_H
#define NCFLAME_BASE_SYSTEM_REMOTE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The kernel takes such addresses as numbers, though its declarations say pointers. */
static inline void *remote_pointer(uint64_t number)
{
    union {
        uintptr_t number;
        void *pointer;
    } same = {(uintptr_t)number};
    return same.pointer;
}

/* All of it, or nothing. */
bool remote_read(pid_t pid, uint64_t address, void *out, size_t size);

/* 0 if it cannot be read. */
uint64_t remote_word(pid_t pid, uint64_t address);

#endif
