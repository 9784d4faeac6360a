#include "base/system/budget.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/file.h"

#define KIB UINT64_C(1024)
#define SANITIZER_SIZE (KIB * KIB * KIB * KIB)

/* The fields of /proc/self/statm. */
enum statm {
    STATM_SIZE = 0,
    STATM_RESIDENT = 1,
    STATM_DATA = 5,
};

/* Word `index` after `label` in a small /proc or /sys file; or `fallback`. */
static uint64_t read_number(const char *path, const char *label, unsigned index, uint64_t fallback)
{
    char bytes[1024];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fallback;
    ssize_t length = read(fd, bytes, sizeof bytes);
    close(fd);
    struct span text = {bytes, (size_t)MAX(length, 0)};
    text = span_from(span_from(text, span_find(text, label)), strlen(label));
    struct span line = span_take_line(&text);
    while (index-- > 0)
        span_take_word(&line);
    uint64_t number = 0;
    return span_to_u64(span_take_word(&line), &number) ? number : fallback;
}

static uint64_t read_statm(enum statm field)
{
    return read_number("/proc/self/statm", "", field, 0) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t used(const struct budget *budget)
{
    return read_statm(budget->by_resident_size ? STATM_RESIDENT : STATM_DATA);
}

/* What is left under one of the process's own limits. */
static uint64_t room_under(const struct rlimit *limit, enum statm field)
{
    return limit->rlim_cur == RLIM_INFINITY
               ? UINT64_MAX
               : limit->rlim_cur - MIN(read_statm(field), limit->rlim_cur);
}

/* Control groups */

struct hierarchy {
    const char *file_system;
    const char *controller; /* version 2 names none */
    const char *usual_mount;
    const char *limit_file;
};

static bool has_controller(struct span list, const char *controller)
{
    while (list.length) {
        if (span_is(span_take_field(&list, ','), controller))
            return true;
    }
    return false;
}

/* The path in the hierarchy's line of /proc/self/cgroup, "id:controllers:path". */
static struct span find_group(const struct hierarchy *hierarchy, struct span lines)
{
    while (lines.length) {
        struct span line = span_take_line(&lines);
        span_take_field(&line, ':');
        struct span list = span_take_field(&line, ':');
        if (*hierarchy->controller ? has_controller(list, hierarchy->controller) : !list.length)
            return line;
    }
    return SPAN("");
}

/* Where the group is mounted. A container mounts only a subtree, whose path is taken off `group`.
 */
static struct span find_mount(const struct hierarchy *hierarchy, struct span lines,
                              struct span *group)
{
    while (lines.length) {
        /* "id parent device subtree mount ... - type source options" */
        struct span line = span_take_line(&lines);
        for (int i = 0; i < 3; i++)
            span_take_word(&line);
        struct span subtree = span_take_word(&line);
        struct span mount = span_take_word(&line);
        line = span_from(span_from(line, span_find(line, " - ")), 3);
        if (!span_is(span_take_word(&line), hierarchy->file_system) ||
            (*hierarchy->controller &&
             !has_controller(span_take_last_word(&line), hierarchy->controller)))
            continue;
        span_drop_suffix(&subtree, "/");
        struct span below = span_from(*group, subtree.length);
        if (span_equal(span_head(*group, subtree.length), subtree) &&
            (below.length == 0 || below.data[0] == '/')) {
            *group = below;
            return mount;
        }
    }
    return span_of(hierarchy->usual_mount);
}

static uint64_t least_up_to_mount(const char *root, struct span mount, struct span group,
                                  const char *file)
{
    struct buffer path = {0};
    uint64_t least = UINT64_MAX;
    for (size_t end = group.length; end != NOT_FOUND; end = span_find_last_byte(group, '/')) {
        group = span_head(group, end);
        path.length = 0;
        buffer_printf(&path, "%s%.*s%.*s/%s", root, SPAN_ARGS(mount), SPAN_ARGS(group), file);
        uint64_t limit = read_number(buffer_string(&path), "", 0, UINT64_MAX);
        least = MIN(least, limit);
    }
    buffer_free(&path);
    return least;
}

static void read_own(const char *root, const char *name, struct buffer *out)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/proc/self/%s", root, name);
    file_read(buffer_string(&path), out, KIB * KIB);
    buffer_free(&path);
}

uint64_t budget_cgroup_limit(const char *root)
{
    static const struct hierarchy hierarchies[] = {
        {"cgroup2", "", "/sys/fs/cgroup", "memory.max"},
        {"cgroup", "memory", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"},
    };
    struct buffer groups = {0};
    struct buffer mounts = {0};
    read_own(root, "cgroup", &groups);
    read_own(root, "mountinfo", &mounts);
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
        struct span group = find_group(&hierarchies[i], buffer_span(&groups));
        struct span mount = find_mount(&hierarchies[i], buffer_span(&mounts), &group);
        uint64_t limit = least_up_to_mount(root, mount, group, hierarchies[i].limit_file);
        least = MIN(least, limit);
    }
    buffer_free(&groups);
    buffer_free(&mounts);
    return least;
}

/* The budget */

static uint64_t available(void)
{
    uint64_t system = read_number("/proc/meminfo", "MemAvailable:", 0, UINT64_MAX / KIB) * KIB;
    uint64_t group = budget_cgroup_limit("");
    return MIN(system, group);
}

static void tune_allocator(void)
{
#ifdef M_MMAP_THRESHOLD
    /* By default the threshold rises, and growing arrays then fragment the heap. */
    mallopt(M_MMAP_THRESHOLD, 1024 * 1024);
    /* An arena for each thread is faster, but never gives back its address space. */
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

struct budget budget_impose(uint64_t limit)
{
    tune_allocator();
    struct budget budget = {limit ? limit : available() / 4 * 3, 0,
                            read_statm(STATM_SIZE) > SANITIZER_SIZE};
    budget.used_at_start = used(&budget);
    struct rlimit data;
    struct rlimit space;
    if (budget.by_resident_size || getrlimit(RLIMIT_DATA, &data) != 0 ||
        getrlimit(RLIMIT_AS, &space) != 0)
        return budget;
    uint64_t room = MIN(room_under(&data, STATM_DATA), room_under(&space, STATM_SIZE));
    budget.limit = MIN(budget.limit, MIN(room, UINT64_MAX / 2));
    data.rlim_cur = budget.used_at_start + budget.limit;
    setrlimit(RLIMIT_DATA, &data);
    return budget;
}

uint64_t budget_left(const struct budget *budget)
{
    if (budget->limit == 0)
        return UINT64_MAX;
    uint64_t most = budget->used_at_start + budget->limit / 4 * 3;
    uint64_t now = used(budget);
    return most - MIN(now, most);
}
