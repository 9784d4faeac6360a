/* Fingerprints stand for their texts, so texts that are nearly the same must not share one. */
#include "support.h"

#include "base/memo.h"

static uint64_t random_word(struct random *random)
{
    uint64_t high = random_below(random, UINT32_MAX);
    return high << 32 | random_below(random, UINT32_MAX);
}

TEST(the_portable_product_is_the_processors)
{
    struct wide largest = multiply_by_halves(UINT64_MAX, UINT64_MAX);
    assert_true(largest.low == 1 && largest.high == UINT64_MAX - 1);
    struct random random = {1};
    for (unsigned i = 0; i < 10000; i++) {
        uint64_t a = random_word(&random) >> i % 64;
        uint64_t b = random_word(&random);
        assert_true(multiply_by_halves(a, b).low == multiply_wide(a, b).low);
        assert_true(multiply_by_halves(a, b).high == multiply_wide(a, b).high);
    }
}

enum {
    PLACES = 1024
};

struct prints {
    ARRAY(uint64_t) checks;
    size_t in_place[PLACES];
};

static void note(struct prints *prints, const char *text, size_t length, unsigned variety)
{
    struct memo_key key = memo_key(fingerprint((struct span){text, length}, variety));
    ARRAY_PUSH(prints->checks, key.check);
    prints->in_place[key.place % PLACES]++;
}

static int compare_words(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Two thirds of the bits that a memo checks tell them apart, and the rest spread them evenly. */
static void check_distinct(struct prints *prints)
{
    ARRAY_SORT(prints->checks, compare_words);
    for (size_t i = 1; i < prints->checks.count; i++)
        assert_true(prints->checks.items[i - 1] != prints->checks.items[i]);
    for (size_t place = 0; place < PLACES; place++)
        assert_in_range(prints->in_place[place], 1, 2 * prints->checks.count / PLACES);
    ARRAY_FREE(prints->checks);
}

TEST(lengths_varieties_and_single_bytes_count)
{
    struct prints prints = {0};
    char text[70] = {0};
    for (size_t length = 0; length <= sizeof text; length++) {
        for (unsigned variety = 0; variety < 8; variety++)
            note(&prints, text, length, variety);
        for (size_t i = 0; i < length; i++) {
            for (int byte = 1; byte < 256; byte += 6) {
                text[i] = (char)byte;
                note(&prints, text, length, 0);
            }
            text[i] = 0;
        }
    }
    check_distinct(&prints);
}

TEST(changes_in_two_places_do_not_cancel)
{
    struct prints prints = {0};
    char text[64];
    memset(text, '5', sizeof text);
    for (size_t first = 0; first < sizeof text; first++) {
        for (size_t second = first + 1; second < sizeof text; second++) {
            for (int digits = 0; digits < 100; digits++) {
                text[first] = (char)('0' + digits / 10);
                text[second] = (char)('0' + digits % 10);
                if (text[first] != '5' && text[second] != '5')
                    note(&prints, text, sizeof text, 0);
            }
            text[first] = text[second] = '5';
        }
    }
    check_distinct(&prints);
}

TEST(nor_do_the_frames_of_a_recursion_in_another_order)
{
    struct prints prints = {0};
    uint32_t frames[17];
    for (uint32_t bits = 0; bits < 1U << COUNT_OF(frames); bits++) {
        for (size_t i = 0; i < COUNT_OF(frames); i++)
            frames[i] = 1 + (bits >> i & 1);
        note(&prints, (const char *)frames, sizeof frames, 0);
    }
    check_distinct(&prints);
}

TEST(nor_do_the_stretches_of_a_long_text)
{
    enum {
        STRETCH = sizeof fingerprint_keys,
        STRETCHES = 16
    };
    struct prints prints = {0};
    char text[STRETCH * STRETCHES + 5] = {0};
    for (uint32_t bits = 0; bits < 1U << STRETCHES; bits++) {
        for (size_t i = 0; i < STRETCHES; i++)
            text[i * STRETCH + 7] = (char)(bits >> i & 1);
        note(&prints, text, sizeof text, 0);
    }
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (char)(text[i] + 2);
        note(&prints, text, sizeof text, 0);
    }
    check_distinct(&prints);
}

static struct memo_key key_of(uint32_t number)
{
    return memo_key(fingerprint((struct span){(const char *)&number, sizeof number}, 0));
}

TEST(a_full_memo_forgets_but_is_never_wrong)
{
    enum {
        MANY = 500000
    };
    struct memo memo = {0};
    for (uint32_t number = 1; number <= MANY; number++) {
        assert_int_equal(memo_find(&memo, key_of(number)), 0);
        memo_add(&memo, key_of(number), number);
    }
    size_t remembered = 0;
    for (uint32_t number = 1; number <= MANY; number++) {
        uint32_t found = memo_find(&memo, key_of(number));
        assert_true(found == 0 || found == number);
        remembered += found != 0;
    }
    assert_in_range(remembered, 100000, 200000);
    assert_true(memo.capacity * sizeof *memo.slots <= (size_t)4 << 20);
    memo_free(&memo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_product_is_the_processors),
        cmocka_unit_test(lengths_varieties_and_single_bytes_count),
        cmocka_unit_test(changes_in_two_places_do_not_cancel),
        cmocka_unit_test(nor_do_the_frames_of_a_recursion_in_another_order),
        cmocka_unit_test(nor_do_the_stretches_of_a_long_text),
        cmocka_unit_test(a_full_memo_forgets_but_is_never_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
