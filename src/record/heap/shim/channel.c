/* The process's end of its ring. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/system/remote.h"
#include "record/heap/shim/shim.h"

enum {
    PAUSE_NS = 50000,
    LONGEST_PAUSE_NS = 1000000,
    /* A sampler that shows no sign of life for so long has been killed or stopped. */
    PATIENCE_S = 2,
    SMALLEST_PAGE = 4096,
};

static void *map(size_t size, int flags, long fd, int advice)
{
    long address = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0L);
    if (address != -1 && syscall(SYS_madvise, address, size, advice) == 0)
        return remote_pointer((uint64_t)address);
    if (address != -1)
        syscall(SYS_munmap, address, size);
    return NULL;
}

void *map_private(size_t size, int advice)
{
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, advice);
}

void pause_briefly(void)
{
    syscall(SYS_nanosleep, &(struct timespec){0, PAUSE_NS}, NULL);
}

static int64_t now(void)
{
    struct timespec time = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Opening */

static bool send_descriptor(const struct settings *settings, int fd)
{
    struct __attribute__((packed)) {
        sa_family_t family;
        char nul;
        uint64_t name;
    } address = {AF_UNIX, 0, settings->socket};
    uint64_t token = settings->token;
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof fd)];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
    struct msghdr message = {.msg_name = &address,
                             .msg_namelen = sizeof address,
                             .msg_iov = &(struct iovec){&token, sizeof token},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    long line = syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    syscall(SYS_setsockopt, line, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){PATIENCE_S, 0},
            sizeof(struct timeval));
    long sent = 0;
    while ((sent = syscall(SYS_sendmsg, line, &message, MSG_NOSIGNAL)) < 0 && errno == EINTR)
        continue;
    syscall(SYS_close, line);
    return sent > 0;
}

struct heap_ring *channel_open(const struct settings *settings)
{
    struct rlimit files = {0};
    struct heap_ring *ring = NULL;
    syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &files);
    if (files.rlim_cur < sizeof *ring)
        return NULL; /* making it would raise SIGXFSZ */
    long fd = syscall(SYS_memfd_create, "ncflame-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (syscall(SYS_ftruncate, fd, sizeof *ring) == 0 &&
        syscall(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        ring = map(sizeof *ring, MAP_SHARED, fd, MADV_DONTFORK);
    if (ring && !send_descriptor(settings, (int)fd)) {
        syscall(SYS_munmap, ring, sizeof *ring);
        ring = NULL;
    }
    syscall(SYS_close, fd);
    return ring;
}

/* Waiting */

/* For `size` bytes of room, and for the syncs that are wanted. */
static bool await_sampler(struct heap_ring *ring, size_t size, uint32_t syncs)
{
    uint32_t beat = ring->beat;
    for (int64_t silent_ns = 0; !ring->is_closed;) {
        if (ring->head + size - ring->tail <= HEAP_RING_SIZE &&
            (int32_t)(ring->syncs_done - syncs) >= 0)
            return true;
        silent_ns = ring->beat == beat ? silent_ns : 0;
        beat = ring->beat;
        if (silent_ns > (int64_t)PATIENCE_S * 1000000000)
            break;
        /* This process may have been suspended along with the sampler. */
        int64_t start = now();
        pause_briefly();
        int64_t paused_ns = now() - start;
        silent_ns += paused_ns < LONGEST_PAUSE_NS ? paused_ns : LONGEST_PAUSE_NS;
    }
    return false;
}

bool channel_sync(struct heap_ring *ring)
{
    return await_sampler(ring, 0, ++ring->syncs_wanted);
}

/* NULL if the sampler has gone. */
static void *reserve(struct heap_ring *ring, size_t size)
{
    return await_sampler(ring, size, ring->syncs_done) ? ring->data + ring->head % HEAP_RING_SIZE
                                                       : NULL;
}

/* Records */

bool channel_report_free(struct heap_ring *ring, uintptr_t address)
{
    struct heap_record *record = reserve(ring, sizeof *record);
    if (!record)
        return false;
    *record = (struct heap_record){sizeof *record, 0, now(), address};
    ring->head += sizeof *record;
    return true;
}

/* A thread's own variables lie just above its stack, and the first thread's random bytes do. */
static uintptr_t top_of_stack(uintptr_t stack_pointer)
{
    uintptr_t own = (uintptr_t)&budget;
    return own > stack_pointer ? own : getauxval(AT_RANDOM);
}

/* A coroutine's stack ends where nothing tells, so the kernel is asked until one is known whole. */
static size_t copy_stack(char *out, uintptr_t from, size_t size)
{
    static THREAD_LOCAL uintptr_t readable_from;
    bool reaches_top = from + size + sizeof(uint64_t) > top_of_stack(from);
    if (reaches_top && readable_from && from >= readable_from) {
        memcpy(out, remote_pointer(from), size);
        return size;
    }
    long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &(struct iovec){out, size}, 1L,
                          &(struct iovec){remote_pointer(from), size}, 1L, 0L);
    if (reaches_top && copied == (long)size)
        readable_from = from;
    if (copied > 0)
        return (size_t)copied;
    size_t rest_of_page = SMALLEST_PAGE - from % SMALLEST_PAGE;
    size = size < rest_of_page ? size : rest_of_page;
    memcpy(out, remote_pointer(from), size);
    return size;
}

#if defined(__x86_64__)
#define SAVE_REGISTERS(out)                                                               \
    __asm__ volatile("movq %%rbx, 0(%0); movq %%rbp, 8(%0); movq %%rsp, 16(%0)\n"         \
                     "1: leaq 1b(%%rip), %%rax; movq %%rax, 24(%0); movq %%r12, 32(%0)\n" \
                     "movq %%r13, 40(%0); movq %%r14, 48(%0); movq %%r15, 56(%0)"         \
                     :                                                                    \
                     : "D"(out)                                                           \
                     : "rax", "memory")
#elif defined(__aarch64__)
#define SAVE_REGISTERS(out)                                                                     \
    __asm__ volatile("stp x19, x20, [%0]; stp x21, x22, [%0, 16]; stp x23, x24, [%0, 32]\n"     \
                     "stp x25, x26, [%0, 48]; stp x27, x28, [%0, 64]; stp x29, x30, [%0, 80]\n" \
                     "1: mov x9, sp; adr x10, 1b; stp x9, x10, [%0, 96]"                        \
                     :                                                                          \
                     : "r"(out)                                                                 \
                     : "x9", "x10", "memory")
#else
#define SAVE_REGISTERS(out) ((void)(out)) /* ncflame refuses to load the library */
#endif

bool channel_report_allocation(struct heap_ring *ring, uintptr_t address, size_t bytes)
{
    struct heap_allocation sample = {.bytes = bytes};
    SAVE_REGISTERS(sample.registers);
    uintptr_t stack_pointer = (uintptr_t)sample.registers[HEAP_STACK_POINTER];
    size_t size = top_of_stack(stack_pointer) - stack_pointer;
    size = (size < HEAP_STACK_COPY ? size : HEAP_STACK_COPY) / sizeof(uint64_t) * sizeof(uint64_t);
    char *room = reserve(ring, sizeof sample + size);
    if (!room)
        return false;
    size = sizeof sample + copy_stack(room + sizeof sample, stack_pointer, size);
    sample.head =
        (struct heap_record){(uint32_t)size, (int32_t)syscall(SYS_gettid), now(), address};
    memcpy(room, &sample, sizeof sample);
    ring->head += size;
    return true;
}
