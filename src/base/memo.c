#include "base/memo.h"

#include "base/memory.h"

enum {
    FEWEST_SLOTS = 256,
    MOST_SLOTS = 1 << 18,
    MOST_ENTRIES = MOST_SLOTS / 4 * 3,
};

static void enlarge(struct memo *memo)
{
    struct memo old = *memo;
    memo->capacity = MAX(old.capacity * 2, FEWEST_SLOTS);
    memo->slots = allocate(memo->capacity, sizeof *memo->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        struct memo_slot slot = old.slots[i];
        if (slot.value)
            *memo_slot(memo, (struct memo_key){slot.check, slot.place}) = slot;
    }
    free(old.slots);
}

void memo_add(struct memo *memo, struct memo_key key, uint32_t value)
{
    if (value == 0)
        return;
    if (memo->count == MOST_ENTRIES)
        memo_free(memo);
    if (memo->count * 2 >= memo->capacity && memo->capacity < MOST_SLOTS)
        enlarge(memo);
    *memo_slot(memo, key) = (struct memo_slot){key.check, key.place, value};
    memo->count++;
}

void memo_free(struct memo *memo)
{
    free(memo->slots);
    *memo = (struct memo){0};
}
