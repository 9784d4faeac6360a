/* A gap gives the file's bytes in any order of asking, and tells when the file has lost them. */
#include "support.h"

#include <stdio.h>
#include <unistd.h>

#include "base/system/file_gap.h"

enum {
    SIZE = 8192,
    GAP_AT = 1000,
    GAP_SIZE = 7000,
};

static FILE *random_file(char *content)
{
    struct random random = {1};
    for (size_t i = 0; i < SIZE; i++)
        content[i] = (char)(1 + random_below(&random, 127));
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(write(fileno(file), content, SIZE), SIZE);
    return file;
}

static struct file_gap copy_with_gap(char *copy, const char *content, FILE *file)
{
    memcpy(copy, content, SIZE);
    memset(copy + GAP_AT, -1, GAP_SIZE);
    return (struct file_gap){
        .start = copy + GAP_AT, .size = GAP_SIZE, .offset = GAP_AT, .fd = fileno(file)};
}

TEST(what_is_needed_is_as_in_the_file)
{
    char content[SIZE];
    char copy[SIZE];
    FILE *file = random_file(content);
    struct random random = {2};
    for (int round = 0; round < 5000; round++) {
        struct file_gap gap = copy_with_gap(copy, content, file);
        size_t at = random_below(&random, SIZE);
        for (int i = 0; i < 4; i++, at = (at + SIZE - 400 + random_below(&random, 800)) % SIZE) {
            struct span needed =
                span_head((struct span){copy + at, SIZE - at}, 1 + random_below(&random, 64));
            file_gap_need(&gap, needed);
            assert_memory_equal(needed.data, content + at, needed.length);
        }
        assert_false(gap.failed);
    }
    fclose(file);
}

TEST(a_file_that_has_shrunk_gives_zeros_and_fails)
{
    char content[SIZE];
    char copy[SIZE];
    FILE *file = random_file(content);
    struct file_gap gap = copy_with_gap(copy, content, file);
    assert_int_equal(ftruncate(fileno(file), SIZE / 2), 0);
    file_gap_need(&gap, (struct span){copy, GAP_AT});
    assert_false(gap.failed);
    file_gap_need(&gap, (struct span){copy + SIZE / 2, 1});
    assert_true(gap.failed);
    assert_int_equal(copy[SIZE / 2], 0);
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_needed_is_as_in_the_file),
        cmocka_unit_test(a_file_that_has_shrunk_gives_zeros_and_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
