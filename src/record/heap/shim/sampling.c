/* Chooses the allocations to report, and pairs them with their frees. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/heap/shim/shim.h"

enum {
    SPINS = 200,
    FRACTION_BITS = 20,
};

/* A preloaded library has nowhere else to keep anything. */
static struct process_state unstarted;
struct process_state *process = &unstarted;
static struct settings settings;
THREAD_LOCAL size_t budget;
THREAD_LOCAL size_t times_due;
THREAD_LOCAL bool is_busy;
static THREAD_LOCAL uint64_t random_state;
static THREAD_LOCAL long random_owner; /* the process that it was seeded in */

/* The lock */

/* Returns errno. */
static int enter(void)
{
    int saved = errno;
    is_busy = true;
    for (int tries = 0; atomic_exchange(&process->is_locked, true); tries += tries < SPINS) {
        if (tries == SPINS)
            pause_briefly();
    }
    return saved;
}

static void leave(int saved)
{
    process->is_locked = false;
    is_busy = false;
    errno = saved;
}

static void turn_off_unless(bool ok)
{
    if (!ok && process->ring)
        process->ring->has_given_up = true;
    process->is_off = process->is_off || !ok;
}

/* Starting */

static const char *read_number(const char *text, uint64_t *number)
{
    for (*number = 0; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (uint64_t)(*text - '0');
    return *text ? text + 1 : text;
}

/* A program may have a getenv() of its own, as bash does. */
static void read_settings(void)
{
    static const char key[] = HEAP_VARIABLE "=";
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, key, sizeof key - 1) == 0)
            read_number(read_number(read_number(*entry + sizeof key - 1, &settings.socket),
                                    &settings.token),
                        &settings.period);
    }
}

/* The ring is opened at once, as that is how the sampler hears of an exec. */
void sampling_start(void)
{
    if (process != &unstarted || unstarted.is_off || !environ)
        return;
    int saved = errno;
    read_settings();
    struct process_state *state =
        settings.period ? map_private(sizeof *state, MADV_WIPEONFORK) : NULL;
    process = state ? state : process;
    process->ring = state ? channel_open(&settings) : NULL;
    process->ring_owner = syscall(SYS_getpid);
    process->is_off = !process->ring;
    errno = saved;
}

/* Budgets */

/* splitmix64 */
static uint64_t next_random(void)
{
    uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* -log2(bits / 2^64) in fixed point. Each squaring gives one more digit. */
static uint64_t negative_log2(uint64_t bits)
{
    int zeros = __builtin_clzll(bits | 1);
    uint64_t mantissa = (bits | 1) << zeros >> 32;
    uint64_t fraction = 0;
    for (int i = 0; i < FRACTION_BITS; i++) {
        mantissa = mantissa * mantissa >> 31;
        fraction = fraction << 1 | mantissa >> 32;
        mantissa >>= mantissa >> 32;
    }
    return ((uint64_t)(zeros + 1) << FRACTION_BITS) - fraction;
}

/* Exponential, so that every byte has the same chance, whatever came before. */
static size_t draw_budget(void)
{
    const uint64_t ln2 = 726817; /* in fixed point */
    uint64_t means = negative_log2(next_random()) * ln2 >> FRACTION_BITS;
    return settings.period == 1 ? 0 : (size_t)(means * settings.period >> FRACTION_BITS) + 1;
}

/* Returns false if it is a thread's first call, and its first budget covers the size. */
static bool renew_budget(size_t size)
{
    bool is_first = !random_owner;
    long pid = syscall(SYS_getpid);
    if (random_owner != pid) {
        uint64_t time[2] = {0};
        syscall(SYS_clock_gettime, 0, time);
        random_state ^= address_hash((uintptr_t)&budget + (uintptr_t)pid) ^ time[1];
        random_owner = pid;
    }
    budget = draw_budget();
    if (is_first && !is_due(size))
        return false;
    budget = is_first ? draw_budget() : budget;
    return true;
}

/* Blocks */

static bool report(uintptr_t address, size_t size)
{
    /* The child of a vfork may use its parent's ring, but one that it opens ends with it. */
    long pid = syscall(SYS_getpid);
    if (!process->ring ||
        (process->ring_owner != pid && process->ring_owner != syscall(SYS_getppid))) {
        process->ring = channel_open(&settings);
        process->ring_owner = pid;
    }
    struct heap_ring *ring = process->ring;
    return ring && (ring->head || channel_sync(ring)) && address_set_add(&process->live, address) &&
           channel_report_allocation(ring, address, size);
}

void *note_allocation(void *block, size_t size)
{
    times_due++;
    sampling_start();
    if (process->is_off)
        budget = SIZE_MAX;
    if (is_busy || process == &unstarted || process->is_off || !renew_budget(size) || !block)
        return block;
    int saved = enter();
    turn_off_unless(!process->is_off && report((uintptr_t)block, size));
    leave(saved);
    return block;
}

static void report_free(const void *block)
{
    if (!process->is_off && address_set_remove(&process->live, (uintptr_t)block))
        turn_off_unless(channel_report_free(process->ring, (uintptr_t)block));
}

void note_free(void *block)
{
    if (is_busy || !block)
        return;
    int saved = enter();
    report_free(block);
    leave(saved);
}

/* Under the lock, no other thread can report the old address before its end has been. */
void *note_resize(void *(*resize)(void *, size_t), void *block, size_t size)
{
    if (is_busy || !block)
        return resize(block, size);
    errno = enter();
    void *moved = resize(block, size);
    int saved = errno;
    if (moved || size == 0)
        report_free(block);
    leave(saved);
    return moved;
}

void note_code_may_go(bool is_exit)
{
    const struct heap_ring *ring = process->ring;
    if (is_busy || process->is_off || !ring || ring->head == (is_exit ? 0 : ring->tail))
        return;
    int saved = enter();
    turn_off_unless(channel_sync(process->ring));
    leave(saved);
}

void note_code_has_gone(void)
{
    if (process->ring)
        process->ring->syncs_wanted++;
}
