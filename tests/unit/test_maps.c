/* An address space, against an array that holds the mapping of each address. */
#include "support.h"

#include "symbols/maps.h"

enum {
    ADDRESSES = 8000,
    ADDITIONS = 6000,
};

enum order {
    RISING,
    FALLING,
    SCATTERED,
    ORDERS,
};

struct space {
    struct maps maps;
    uint64_t bias_at[ADDRESSES]; /* which tells the mappings apart; 0 for none */
};

static void check_space(const struct space *space)
{
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        const struct mapping *found = maps_find(&space->maps, address);
        assert_int_equal(found ? found->bias : 0, space->bias_at[address]);
    }
    assert_null(maps_find(&space->maps, ADDRESSES));
    assert_null(maps_find(&space->maps, UINT64_MAX));
}

/* Most are tiny, so that they fill many blocks; a few cover several blocks, or unmap. */
static void add_random(struct space *space, struct random *random, uint64_t start, uint64_t bias)
{
    static struct dso dso;
    uint64_t size = random_below(random, random_below(random, 1000) ? 4 : ADDRESSES / 2);
    struct mapping mapping = {start, MIN(start + size, ADDRESSES), bias,
                              random_below(random, 8) ? &dso : NULL};
    maps_add(&space->maps, mapping);
    for (uint64_t address = mapping.start; address < mapping.end; address++)
        space->bias_at[address] = mapping.dso ? bias : 0;
}

TEST(the_last_mapping_of_an_address_is_found_in_any_order)
{
    struct space *space = allocate(1, sizeof *space);
    struct space *copy = allocate(1, sizeof *copy);
    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct random random = {seed};
        for (uint64_t i = 0; i < ADDITIONS; i++) {
            uint64_t starts[ORDERS] = {[RISING] = i,
                                       [FALLING] = ADDITIONS - i,
                                       [SCATTERED] = random_below(&random, ADDRESSES)};
            add_random(space, &random, starts[seed % ORDERS], i + 1);
            if (i % 1000 != 999)
                continue;
            check_space(space);
            check_space(copy); /* which the changes since have left alone */
            maps_copy(&copy->maps, &space->maps);
            memcpy(copy->bias_at, space->bias_at, sizeof copy->bias_at);
        }
        maps_add(&space->maps, (struct mapping){.end = UINT64_MAX});
        memset(space->bias_at, 0, sizeof space->bias_at);
        check_space(space);
    }
    maps_free(&space->maps);
    maps_free(&copy->maps);
    free(space);
    free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_mapping_of_an_address_is_found_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
