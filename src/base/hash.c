#include "base/hash.h"

#include <endian.h>

#include "base/memory.h"

static uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static uint64_t mix(uint64_t state, uint64_t word)
{
    uint64_t product = (state ^ word) * 0x9fb21c651e98df25U;
    return product ^ (product >> 32);
}

uint32_t hash_bytes(struct span bytes)
{
    /* Two lanes, so that one multiplication need not wait for the other. */
    uint64_t even = bytes.length;
    uint64_t odd = 0x2545f4914f6cdd1dU;
    if (bytes.length < 8) {
        for (size_t i = 0; i < bytes.length; i++)
            even = even << 8 | (uint8_t)bytes.data[i];
        return hash_pair(even, odd);
    }
    size_t done = 0;
    for (; done + 16 < bytes.length; done += 16) {
        even = mix(even, load_word(bytes.data + done));
        odd = mix(odd, load_word(bytes.data + done + 8));
    }
    size_t last = bytes.length - 8;
    even = mix(even, load_word(bytes.data + MIN(done, last)));
    odd = mix(odd, load_word(bytes.data + last));
    return hash_pair(even, odd);
}

static void insert(struct hash_index *index, struct hash_slot slot)
{
    size_t mask = index->capacity - 1;
    size_t position = slot.hash & mask;
    while (index->slots[position].id)
        position = (position + 1) & mask;
    index->slots[position] = slot;
}

static void grow(struct hash_index *index)
{
    struct hash_index old = *index;
    index->capacity = old.capacity ? old.capacity * 2 : 64;
    index->slots = allocate_table(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].id)
            insert(index, old.slots[i]);
    }
    free(old.slots);
}

void hash_add(struct hash_index *index, uint32_t hash, uint32_t id)
{
    if (index->count * 8 >= index->capacity * 5)
        grow(index);
    insert(index, (struct hash_slot){hash, id + 1});
    index->count++;
}

void hash_free(struct hash_index *index)
{
    free(index->slots);
    *index = (struct hash_index){0};
}
