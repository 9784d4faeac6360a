/* The limit on the memory that the process may use. */
#ifndef NCFLAME_BASE_SYSTEM_BUDGET_H
#define NCFLAME_BASE_SYSTEM_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is no limit. */
struct budget {
    uint64_t limit; /* in bytes */
    uint64_t used_at_start;
    bool by_resident_size; /* under a sanitizer, which reserves terabytes of address space */
};

/*
 * Makes allocations past `limit` fail, so that they end in a message instead of the kernel's
 * out-of-memory kill. A limit of 0 asks for three quarters of what is available.
 */
struct budget budget_impose(uint64_t limit);

/* What can still be used before loading must stop, which leaves some for the analysis. */
uint64_t budget_left(const struct budget *budget);

/*
 * The least memory limit of the process's cgroup and those above it, or UINT64_MAX. `root` is the
 * folder that holds /proc and /sys: "" but in tests.
 */
uint64_t budget_cgroup_limit(const char *root);

#endif
