#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/heap/shim/shim.h"

enum {
    FIRST_CAPACITY = 4096
};

static size_t home_of(const struct address_set *set, uintptr_t address)
{
    return (size_t)(address_hash(address) >> 20) & (set->capacity - 1);
}

/* That of the address, or else the free one where it belongs. */
static size_t slot_of(const struct address_set *set, uintptr_t address)
{
    size_t slot = home_of(set, address);
    while (set->slots[slot] && set->slots[slot] != address)
        slot = (slot + 1) & (set->capacity - 1);
    return slot;
}

static bool grow(struct address_set *set)
{
    uintptr_t *old = set->slots;
    size_t old_capacity = set->capacity;
    size_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    uintptr_t *slots = map_private(capacity * sizeof *slots, MADV_DONTFORK);
    if (!slots)
        return false;
    set->slots = slots;
    set->capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++) {
        if (old[i])
            slots[slot_of(set, old[i])] = old[i];
    }
    if (old)
        syscall(SYS_munmap, old, old_capacity * sizeof *old);
    return true;
}

static void count_in_filter(struct address_set *set, uintptr_t address, int change)
{
    _Atomic uint8_t *count = &set->filter[filter_slot(address)];
    if (*count < UINT8_MAX)
        *count = (uint8_t)(*count + change);
}

bool address_set_add(struct address_set *set, uintptr_t address)
{
    if (2 * set->count >= set->capacity && !grow(set))
        return false;
    uintptr_t *slot = &set->slots[slot_of(set, address)];
    if (!*slot) {
        *slot = address;
        set->count++;
        count_in_filter(set, address, 1);
    }
    return true;
}

bool address_set_remove(struct address_set *set, uintptr_t address)
{
    size_t mask = set->capacity - 1;
    size_t hole = set->count ? slot_of(set, address) : 0;
    if (!set->count || !set->slots[hole])
        return false;
    /* Each later one of the run moves back if its home allows. */
    for (size_t at = (hole + 1) & mask; set->slots[at]; at = (at + 1) & mask) {
        if (((at - home_of(set, set->slots[at])) & mask) >= ((at - hole) & mask)) {
            set->slots[hole] = set->slots[at];
            hole = at;
        }
    }
    set->slots[hole] = 0;
    set->count--;
    count_in_filter(set, address, -1);
    return true;
}
