/* Fingerprints are compared in place of their texts, so similar texts must not share one. */
#include "support.h"

#include "base/memo.h"

/* Filled from a fixed seed, so that a failure can be repeated. */
static struct fingerprint_secret secret;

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
    BUCKETS = 1024
};

struct hashes {
    ARRAY(uint64_t) checks;
    size_t in_bucket[BUCKETS];
};

static void add_hash(struct hashes *hashes, const char *text, size_t length, unsigned domain)
{
    struct memo_key key = memo_key(fingerprint(&secret, (struct span){text, length}, domain));
    ARRAY_PUSH(hashes->checks, key.check);
    hashes->in_bucket[key.place % BUCKETS]++;
}

static int compare_words(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Two thirds of the bits that a memo checks tell them apart, and the rest spread them evenly. */
static void check_distinct(struct hashes *hashes)
{
    ARRAY_SORT(hashes->checks, compare_words);
    for (size_t i = 1; i < hashes->checks.count; i++)
        assert_true(hashes->checks.items[i - 1] != hashes->checks.items[i]);
    for (size_t i = 0; i < BUCKETS; i++)
        assert_in_range(hashes->in_bucket[i], 1, 2 * hashes->checks.count / BUCKETS);
    ARRAY_FREE(hashes->checks);
}

TEST(lengths_domains_and_single_bytes_count)
{
    struct hashes hashes = {0};
    char text[70] = {0};
    for (size_t length = 0; length <= sizeof text; length++) {
        for (unsigned domain = 0; domain < 8; domain++)
            add_hash(&hashes, text, length, domain);
        for (size_t i = 0; i < length; i++) {
            for (int byte = 1; byte < 256; byte += 6) {
                text[i] = (char)byte;
                add_hash(&hashes, text, length, 0);
            }
            text[i] = 0;
        }
    }
    check_distinct(&hashes);
}

TEST(changes_in_two_places_do_not_cancel)
{
    struct hashes hashes = {0};
    char text[64];
    memset(text, '5', sizeof text);
    for (size_t first = 0; first < sizeof text; first++) {
        for (size_t second = first + 1; second < sizeof text; second++) {
            for (int digits = 0; digits < 100; digits++) {
                text[first] = (char)('0' + digits / 10);
                text[second] = (char)('0' + digits % 10);
                if (text[first] != '5' && text[second] != '5')
                    add_hash(&hashes, text, sizeof text, 0);
            }
            text[first] = text[second] = '5';
        }
    }
    check_distinct(&hashes);
}

TEST(the_order_of_frames_counts)
{
    struct hashes hashes = {0};
    uint32_t frames[17];
    for (uint32_t bits = 0; bits < 1U << COUNT_OF(frames); bits++) {
        for (size_t i = 0; i < COUNT_OF(frames); i++)
            frames[i] = 1 + (bits >> i & 1);
        add_hash(&hashes, (const char *)frames, sizeof frames, 0);
    }
    check_distinct(&hashes);
}

TEST(each_chunk_of_a_long_text_counts)
{
    enum {
        CHUNKS = 16
    };
    struct hashes hashes = {0};
    char text[FINGERPRINT_CHUNK * CHUNKS + 5] = {0};
    for (uint32_t bits = 0; bits < 1U << CHUNKS; bits++) {
        for (size_t i = 0; i < CHUNKS; i++)
            text[i * FINGERPRINT_CHUNK + 7] = (char)(bits >> i & 1);
        add_hash(&hashes, text, sizeof text, 0);
    }
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (char)(text[i] + 2);
        add_hash(&hashes, text, sizeof text, 0);
    }
    check_distinct(&hashes);
}

TEST(each_secret_is_new_in_every_word)
{
    struct fingerprint_secret secrets[2] = {0};
    fingerprint_secret_init(&secrets[0]);
    fingerprint_secret_init(&secrets[1]);
    for (size_t i = 0; i < sizeof secret; i += sizeof(uint64_t))
        assert_memory_not_equal((char *)&secrets[0] + i, (char *)&secrets[1] + i, sizeof(uint64_t));
}

static struct memo_key key_of(uint32_t number)
{
    return memo_key(fingerprint(&secret, (struct span){(const char *)&number, sizeof number}, 0));
}

TEST(a_full_memo_is_cleared_and_is_never_wrong)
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
    struct random random = {1};
    for (size_t i = 0; i < sizeof secret; i++)
        ((uint8_t *)&secret)[i] = (uint8_t)random_below(&random, 256);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_product_is_the_processors),
        cmocka_unit_test(lengths_domains_and_single_bytes_count),
        cmocka_unit_test(changes_in_two_places_do_not_cancel),
        cmocka_unit_test(the_order_of_frames_counts),
        cmocka_unit_test(each_chunk_of_a_long_text_counts),
        cmocka_unit_test(each_secret_is_new_in_every_word),
        cmocka_unit_test(a_full_memo_is_cleared_and_is_never_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
