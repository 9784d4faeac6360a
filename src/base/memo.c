#include "base/memo.h"

#include "base/memory.h"

enum {
    MIN_SLOTS = 256,
    MAX_SLOTS = 1 << 18,
    MAX_ENTRIES = MAX_SLOTS / 4 * 3,
};

static void grow(struct memo *memo)
{
    struct memo old = *memo;
    memo->capacity = MAX(old.capacity * 2, MIN_SLOTS);
    memo->slots = allocate_table(memo->capacity, sizeof *memo->slots);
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
    if (memo->count == MAX_ENTRIES)
        memo_free(memo);
    if (memo->count * 2 >= memo->capacity && memo->capacity < MAX_SLOTS)
        grow(memo);
    *memo_slot(memo, key) = (struct memo_slot){key.check, key.place, value};
    memo->count++;
}

void memo_free(struct memo *memo)
{
    free(memo->slots);
    *memo = (struct memo){0};
}
