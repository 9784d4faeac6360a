#include "base/system/file_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/fatal.h"
#include "base/system/file.h"

/* An ELF file has its headers and its build id within this much, which is no more than a page. */
#define HEAD_SIZE 4096

#define CANARY UINT64_C(0x9e3779b97f4a7c15)

static void *map_page(int fd, int protection, off_t offset)
{
    void *page = mmap(NULL, 1, protection, MAP_PRIVATE, fd, offset - offset % getpagesize());
    return page == MAP_FAILED ? NULL : page;
}

bool file_guard_open(struct file_guard *guard, int fd, const struct stat *status)
{
    *guard = (struct file_guard){0};
    if (status->st_size <= 0)
        return false;
    fatal_survive_truncation();
    guard->head = map_page(fd, PROT_READ, 0);
    guard->canary = map_page(fd, PROT_READ | PROT_WRITE, status->st_size - 1);
    if (guard->head && guard->canary) {
        *(volatile uint64_t *)guard->canary = CANARY;
        buffer_set(&guard->old_head,
                   (struct span){guard->head, (size_t)MIN(status->st_size, HEAD_SIZE)});
    }
    struct stat now;
    bool unchanged = guard->old_head.length && fstat(fd, &now) == 0 &&
                     now.st_size == status->st_size &&
                     nanoseconds_of(now.st_mtim) == nanoseconds_of(status->st_mtim);
    if (!unchanged)
        file_guard_close(guard);
    return unchanged;
}

bool file_guard_holds(const struct file_guard *guard)
{
    return !guard->canary ||
           (*(const volatile uint64_t *)guard->canary == CANARY &&
            memcmp(guard->head, guard->old_head.data, guard->old_head.length) == 0);
}

void file_guard_close(struct file_guard *guard)
{
    if (guard->head)
        munmap(guard->head, 1);
    if (guard->canary)
        munmap(guard->canary, 1);
    buffer_free(&guard->old_head);
    *guard = (struct file_guard){0};
}
