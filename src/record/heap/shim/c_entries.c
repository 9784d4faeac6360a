/* Stands in for malloc() and its relatives, and passes each call on to the next library's. */
#include <dlfcn.h>
#include <errno.h>

#include "record/heap/shim/entries.h"

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    int (*dlclose)(void *);
} next;

#define FIND(name) *(void **)&next.name = dlsym(RTLD_NEXT, #name)

/* False while dlsym() itself allocates, which copes with failure. There is only one thread then. */
static bool has_next(void)
{
    static bool is_finding;
    if (next.free || is_finding)
        return next.free != NULL;
    int saved = errno;
    is_finding = true;
    FIND(malloc), FIND(calloc), FIND(realloc), FIND(posix_memalign), FIND(aligned_alloc);
    FIND(memalign), FIND(valloc), FIND(dlclose), FIND(free), FIND(pvalloc);
    errno = saved;
    return next.free != NULL;
}

bool is_in_allocator(const void *function)
{
    Dl_info own;
    Dl_info other;
    return has_next() && dladdr(*(void **)&next.malloc, &own) && dladdr(function, &other) &&
           own.dli_fbase == other.dli_fbase;
}

/* A thread's first call is always due, so the quick way has its function. */
#define ALLOCATE(size, call) \
    (!is_due(size) ? next.call : has_next() ? note_allocation(next.call, size) : NULL)

ENTRY(void *, own_malloc, "malloc", size_t size)
{
    return ALLOCATE(size, malloc(size));
}

/* If the product overflows, the call fails. */
ENTRY(void *, own_calloc, "calloc", size_t count, size_t size)
{
    return ALLOCATE(count * size, calloc(count, size));
}

ENTRY(void *, own_aligned_alloc, "aligned_alloc", size_t alignment, size_t size)
{
    return ALLOCATE(size, aligned_alloc(alignment, size));
}

ENTRY(void *, own_memalign, "memalign", size_t alignment, size_t size)
{
    return ALLOCATE(size, memalign(alignment, size));
}

ENTRY(void *, own_valloc, "valloc", size_t size)
{
    return ALLOCATE(size, valloc(size));
}

ENTRY(void *, own_pvalloc, "pvalloc", size_t size)
{
    return ALLOCATE(size, pvalloc(size));
}

ENTRY(int, own_posix_memalign, "posix_memalign", void **block, size_t alignment, size_t size)
{
    if (!has_next())
        return ENOMEM;
    int result = next.posix_memalign(block, alignment, size);
    if (is_due(size))
        note_allocation(result == 0 ? *block : NULL, size);
    return result;
}

ENTRY(void *, own_realloc, "realloc", void *block, size_t size)
{
    if (!has_next())
        return NULL;
    void *moved =
        may_be_sampled(block) ? note_resize(next.realloc, block, size) : next.realloc(block, size);
    return is_due(size) ? note_allocation(moved, size) : moved;
}

ENTRY(void, own_free, "free", void *block)
{
    if (may_be_sampled(block))
        note_free(block);
    if (next.free || has_next())
        next.free(block);
}

/* C23's two may pass over the size. */
ENTRY(void, own_free_sized, "free_sized", void *block)
{
    own_free(block);
}

ENTRY(void, own_free_aligned_sized, "free_aligned_sized", void *block)
{
    own_free(block);
}

/*
 * An allocator's own ways to release a block, which malloc() may have given. What they allocate is
 * not counted. All take the block and at most two more words.
 */
#define DEFINE_RELEASE(name)                                                          \
    ENTRY(void *, own_##name, #name, void *block, uintptr_t second, uintptr_t third)  \
    {                                                                                 \
        static void *(*release)(void *, uintptr_t, uintptr_t);                        \
        if (!release)                                                                 \
            *(void **)&release = dlsym(RTLD_NEXT, #name);                             \
        if (!release) /* a weak reference was bound before this could be withdrawn */ \
            return own_free(block), NULL;                                             \
        if (may_be_sampled(block))                                                    \
            note_free(block);                                                         \
        return release(block, second, third);                                         \
    }

DEFINE_RELEASE(dallocx)
DEFINE_RELEASE(sdallocx)
DEFINE_RELEASE(rallocx)
DEFINE_RELEASE(tc_free)
DEFINE_RELEASE(tc_free_sized)
DEFINE_RELEASE(tc_realloc)

ENTRY(int, own_dlclose, "dlclose", void *library)
{
    note_code_may_go(false);
    int result = has_next() ? next.dlclose(library) : -1;
    note_code_has_gone();
    return result;
}

__attribute__((constructor)) static void start(void)
{
    int saved = errno;
    is_busy = true;
    has_next();
    sampling_start();
    find_operators();
    withdraw_lone_entries();
    dlerror(); /* or the program would find the failure of a lookup here */
    is_busy = false;
    errno = saved;
}

__attribute__((destructor)) static void finish(void)
{
    note_code_may_go(true);
}
