/* The limits of control groups, read from a made-up /proc and /sys. */
#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/system/budget.h"

static void write_file(const char *root, const char *name, const char *text)
{
    struct buffer path = {0};
    for (struct span rest = span_of(name); rest.length;) {
        if (path.length)
            mkdir(buffer_string(&path), 0700);
        else
            buffer_add(&path, root);
        struct span part = span_take_field(&rest, '/');
        buffer_printf(&path, "/%.*s", SPAN_ARGS(part));
    }
    FILE *file = fopen(buffer_string(&path), "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    assert_int_equal(fclose(file), 0);
    buffer_free(&path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

/* The arguments are the name and the text of each file. */
#define LIMIT_WITH(...) limit_with((const char *const[]){__VA_ARGS__, NULL})

static uint64_t limit_with(const char *const *files)
{
    char root[] = "cgroups-XXXXXX";
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2)
        write_file(root, files[0], files[1]);
    uint64_t limit = budget_cgroup_limit(root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return limit;
}

#define GROUPS "proc/self/cgroup"
#define MOUNTS "proc/self/mountinfo"

TEST(the_least_limit_on_the_way_to_the_root_holds)
{
    assert_int_equal(LIMIT_WITH(GROUPS, "0::/a/b:c", "sys/fs/cgroup/a/b:c/memory.max", "300",
                                "sys/fs/cgroup/a/memory.max", "500",
                                "sys/fs/cgroup/a/other/memory.max", "1"),
                     300);
    assert_int_equal(LIMIT_WITH(GROUPS, "0::/a/b/c", "sys/fs/cgroup/a/b/c/memory.max", "900",
                                "sys/fs/cgroup/a/b/memory.max", "max", "sys/fs/cgroup/a/memory.max",
                                "500"),
                     500);
    assert_int_equal(LIMIT_WITH(GROUPS, "0::/a", "sys/fs/cgroup/a/memory.max", "max"), UINT64_MAX);
}

TEST(version_1_follows_the_memory_controller)
{
    assert_int_equal(LIMIT_WITH(GROUPS, "5:cpu:/other\n4:blkio,memory:/a/b\n0::/other",
                                "sys/fs/cgroup/memory/a/b/memory.limit_in_bytes",
                                "9223372036854771712",
                                "sys/fs/cgroup/memory/a/memory.limit_in_bytes", "700",
                                "sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1"),
                     700);
}

TEST(a_container_sees_only_its_subtree)
{
    const char *mounts = "8 1 0:5 / /cpu rw - cgroup cgroup rw,cpu\n"
                         "9 1 0:6 /box/7 /other rw - cgroup cgroup rw,memory\n"
                         "10 1 0:6 /box/77 /mem rw shared:3 - cgroup cgroup rw,memory";
    assert_int_equal(LIMIT_WITH("sys/fs/cgroup/memory.max", "400"), 400);
    assert_int_equal(
        LIMIT_WITH(GROUPS, "4:memory:/box/7", "sys/fs/cgroup/memory/memory.limit_in_bytes", "400"),
        400);
    assert_int_equal(LIMIT_WITH(GROUPS, "4:memory:/box/77/job", MOUNTS, mounts,
                                "mem/job/memory.limit_in_bytes", "200"),
                     200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_limit_on_the_way_to_the_root_holds),
        cmocka_unit_test(version_1_follows_the_memory_controller),
        cmocka_unit_test(a_container_sees_only_its_subtree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
