/*
 * What the preloaded library and the heap sampler share. Each process makes a ring in a sealed
 * memfd, and sends that with the token to the sampler's socket. It then needs no descriptor, and
 * leaves whole records however it ends.
 */
#ifndef NCFLAME_RECORD_HEAP_RING_H
#define NCFLAME_RECORD_HEAP_RING_H

#include <stdint.h>

/* Holds "SOCKET,TOKEN,PERIOD" as decimal numbers. The socket's abstract name is its number's bytes.
 */
#define HEAP_VARIABLE "NCFLAME_HEAP"

/* By perf's numbers: those that a callee preserves, the stack pointer and the pc. */
#if defined(__x86_64__)
#define HEAP_REGISTER_MASK UINT64_C(0xf001c2)
#define HEAP_REGISTERS 8
#define HEAP_STACK_POINTER 2
#define HEAP_PC 3
#else
#define HEAP_REGISTER_MASK (UINT64_C(0x3fff) << 19)
#define HEAP_REGISTERS 14
#define HEAP_STACK_POINTER 12
#define HEAP_PC 13
#endif

enum {
    HEAP_RING_SIZE = 2 * 1024 * 1024,
    HEAP_STACK_COPY = 60 * 1024,
};

/* A free has only this. Every record is a whole number of words. */
struct heap_record {
    uint32_t size;
    int32_t tid; /* in the process's own namespace */
    int64_t time;
    uint64_t address;
};

struct heap_allocation {
    struct heap_record head;
    uint64_t bytes;
    uint64_t registers[HEAP_REGISTERS];
    /* The copy of the stack follows. */
};

struct heap_ring {
    /* The process writes these. */
    _Atomic uint64_t head;
    _Atomic uint32_t syncs_wanted; /* for the sampler to read the mappings and all records */
    _Atomic uint32_t has_given_up; /* so frees may be missing */

    _Atomic uint64_t tail;
    _Atomic uint32_t syncs_done;
    _Atomic uint32_t beat; /* changes while the sampler lives */
    _Atomic uint32_t is_closed;

    /* A record starts at its position modulo HEAP_RING_SIZE, and may run on into the spare end. */
    _Alignas(8) char data[HEAP_RING_SIZE + sizeof(struct heap_allocation) + HEAP_STACK_COPY];
};

#endif
