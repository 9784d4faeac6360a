/*
 * Stands in for C++'s new and delete. libstdc++'s call malloc() and free(), and are only passed on.
 * An allocator such as jemalloc has its own, which do not, so those are counted here.
 */
#include <dlfcn.h>

#include "record/heap/shim/entries.h"

/* Each with its name in the Itanium ABI. */
#define EACH_NEW(DO)                                                  \
    DO(new_one, "_Znwm")                                              \
    DO(new_array, "_Znam")                                            \
    DO(new_one_nothrow, "_ZnwmRKSt9nothrow_t")                        \
    DO(new_array_nothrow, "_ZnamRKSt9nothrow_t")                      \
    DO(new_one_aligned, "_ZnwmSt11align_val_t")                       \
    DO(new_array_aligned, "_ZnamSt11align_val_t")                     \
    DO(new_one_aligned_nothrow, "_ZnwmSt11align_val_tRKSt9nothrow_t") \
    DO(new_array_aligned_nothrow, "_ZnamSt11align_val_tRKSt9nothrow_t")

#define EACH_DELETE(DO)                                                   \
    DO(delete_one, "_ZdlPv")                                              \
    DO(delete_array, "_ZdaPv")                                            \
    DO(delete_one_sized, "_ZdlPvm")                                       \
    DO(delete_array_sized, "_ZdaPvm")                                     \
    DO(delete_one_nothrow, "_ZdlPvRKSt9nothrow_t")                        \
    DO(delete_array_nothrow, "_ZdaPvRKSt9nothrow_t")                      \
    DO(delete_one_aligned, "_ZdlPvSt11align_val_t")                       \
    DO(delete_array_aligned, "_ZdaPvSt11align_val_t")                     \
    DO(delete_one_sized_aligned, "_ZdlPvmSt11align_val_t")                \
    DO(delete_array_sized_aligned, "_ZdaPvmSt11align_val_t")              \
    DO(delete_one_aligned_nothrow, "_ZdlPvSt11align_val_tRKSt9nothrow_t") \
    DO(delete_array_aligned_nothrow, "_ZdaPvSt11align_val_tRKSt9nothrow_t")

/* All take at most three words, in registers, so each passes on three whether it has them or not.
 */
struct next_operator {
    union {
        void *address;
        void *(*allocate)(size_t, uintptr_t, uintptr_t);
        void (*release)(void *, uintptr_t, uintptr_t);
    };
    _Atomic bool is_counted;
    _Atomic bool is_found;
};

/* There is no next one only in a library that a constructor opened before this one's had run. */
static void find(struct next_operator *next, const char *symbol, const void *caller)
{
    Dl_info object = {0};
    void *address = dlsym(RTLD_NEXT, symbol);
    const char *libraries[] = {caller && dladdr(caller, &object) ? object.dli_fname : NULL,
                               "libstdc++.so.6"};
    for (size_t i = 0; i < 2 && caller && !address; i++) {
        void *handle = libraries[i] ? dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        address = handle ? dlsym(handle, symbol) : NULL;
    }
    next->address = address;
    next->is_counted = address && is_in_allocator(address);
    next->is_found = address != NULL;
}

/* Some of an allocator's operators do call its C functions, which have counted the block then. */
static inline void *count(const struct next_operator *next, size_t size, uintptr_t second,
                          uintptr_t third)
{
    size_t budget_before = budget;
    size_t times_before = times_due;
    void *block = next->allocate(size, second, third);
    bool is_new = budget == budget_before && times_due == times_before;
    return is_new && is_due(size) ? note_allocation(block, size) : block;
}

#define DEFINE_NEW(name, symbol)                                                   \
    static struct next_operator next_##name;                                       \
    ENTRY(void *, name, symbol, size_t size, uintptr_t second, uintptr_t third)    \
    {                                                                              \
        if (!next_##name.is_found)                                                 \
            find(&next_##name, symbol, __builtin_return_address(0));               \
        return next_##name.is_counted ? count(&next_##name, size, second, third)   \
                                      : next_##name.allocate(size, second, third); \
    }

#define DEFINE_DELETE(name, symbol)                                           \
    static struct next_operator next_##name;                                  \
    ENTRY(void, name, symbol, void *block, uintptr_t second, uintptr_t third) \
    {                                                                         \
        if (!next_##name.is_found)                                            \
            find(&next_##name, symbol, __builtin_return_address(0));          \
        if (next_##name.is_counted && may_be_sampled(block))                  \
            note_free(block);                                                 \
        next_##name.release(block, second, third);                            \
    }

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)

#define FIND(name, symbol) find(&next_##name, symbol, NULL);

void find_operators(void)
{
    FIND(new_one, "_Znwm")
    if (!next_new_one.is_found)
        return;
    EACH_NEW(FIND)
    EACH_DELETE(FIND)
}
