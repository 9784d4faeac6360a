#include "base/budget.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/span.h"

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

static uint64_t available(void)
{
    uint64_t system = read_number("/proc/meminfo", "MemAvailable:", 0, UINT64_MAX / KIB) * KIB;
    /* A container's limit, under either version of cgroups. */
    uint64_t group =
        MIN(read_number("/sys/fs/cgroup/memory.max", "", 0, UINT64_MAX),
            read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 0, UINT64_MAX));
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
