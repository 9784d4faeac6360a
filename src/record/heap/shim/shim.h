/*
 * The library that `record --heap` preloads. It must not allocate, change errno, use floating point
 * or call anything that another library may replace, so it makes its own system calls.
 */
#ifndef NCFLAME_RECORD_HEAP_SHIM_SHIM_H
#define NCFLAME_RECORD_HEAP_SHIM_SHIM_H

#include <stdbool.h>
#include <stddef.h>

#include "record/heap/ring.h"

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum {
    FILTER_BITS = 16
};

struct settings {
    uint64_t socket;
    uint64_t token;
    uint64_t period;
};

/* The addresses of the sampled blocks that are live. */
struct address_set {
    uintptr_t *slots;
    size_t capacity; /* 0 or a power of two */
    size_t count;
    _Atomic uint8_t filter[1 << FILTER_BITS]; /* counts them by hash, and sticks at the most */
};

/* The kernel zeroes it in the child of a fork, which so starts afresh. */
struct process_state {
    _Atomic bool is_locked;
    _Atomic bool is_off;
    struct heap_ring *ring;
    long ring_owner; /* the process that opened it */
    struct address_set live;
};

extern struct process_state *process;

/* The bytes that this thread may allocate before its next sample. */
extern THREAD_LOCAL size_t budget;
extern THREAD_LOCAL size_t times_due;

/* It is in this library, so what it allocates, as in a signal's handler, is not reported. */
extern THREAD_LOCAL bool is_busy;

static inline uint64_t address_hash(uintptr_t address)
{
    return (uint64_t)address * 0x9e3779b97f4a7c15U;
}

static inline size_t filter_slot(uintptr_t address)
{
    return (size_t)(address_hash(address) >> (64 - FILTER_BITS));
}

/* address_set.c. Adding fails for lack of memory. */
bool address_set_add(struct address_set *set, uintptr_t address);
bool address_set_remove(struct address_set *set, uintptr_t address);

/* channel.c. All but the first need the lock, and fail once the sampler has gone. */
void *map_private(size_t size, int advice);
void pause_briefly(void);
struct heap_ring *channel_open(const struct settings *settings);
bool channel_sync(struct heap_ring *ring);
bool channel_report_free(struct heap_ring *ring, uintptr_t address);
bool channel_report_allocation(struct heap_ring *ring, uintptr_t address, size_t bytes);

/* sampling.c */
void sampling_start(void);

/* For a block that has used up the budget. It may be NULL. Returns it. */
void *note_allocation(void *block, size_t size);

/* Call it before the block is released, as another thread may then get its address. */
void note_free(void *block);

/* Calls `resize`, and notes the old block's end unless that fails. */
void *note_resize(void *(*resize)(void *, size_t), void *block, size_t size);

/* Waits until the sampler knows the code that the samples so far lie in; and at the exit, until it
 * has read the resident size. */
void note_code_may_go(bool is_exit);
void note_code_has_gone(void);

static inline bool is_due(size_t size)
{
    if (__builtin_expect(size >= budget, false))
        return true;
    budget -= size;
    return false;
}

static inline bool may_be_sampled(const void *block)
{
    return __builtin_expect(process->live.filter[filter_slot((uintptr_t)block)] != 0, false);
}

#endif
