#include "record/samplers/rings.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A sample takes the room of a whole copy of the stack, so the largest ring holds 256. */
#define LARGEST_RING ((size_t)16 * 1024 * 1024)
#define SMALLEST_RING ((size_t)128 * 1024)
#define LARGEST_MAPPING_RECORD (PATH_MAX + 256)
#define ALL_RINGS ((size_t)128 * 1024 * 1024)

int open_perf_event(struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t ring_room(void)
{
    size_t cpus = (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    size_t room = MIN(ALL_RINGS, (size_t)MAX(sysconf(_SC_PHYS_PAGES), 0) / 64 * page_size()) / cpus;
    struct rlimit locked = {0};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    if (geteuid() != 0)
        room = (size_t)MIN(room, SMALL_RING + locked.rlim_cur / cpus);
    size_t size = LARGEST_RING;
    while (size > SMALL_RING && size > room)
        size /= 2;
    return size;
}

static bool add_ring(struct rings *rings, struct ring ring, size_t wakes_at)
{
    struct perf_event_attr holder = stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    holder.sample_type = 0;
    holder.disabled = holder.exclude_kernel = holder.exclude_hv = holder.watermark = 1;
    holder.wakeup_watermark = (uint32_t)wakes_at;
    ring.fd = open_perf_event(&holder, 0, ring.cpu);
    if (ring.fd < 0)
        return false;
    void *memory =
        mmap(NULL, page_size() + ring.size, PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
    ring.control = memory == MAP_FAILED ? NULL : memory;
    ARRAY_PUSH(rings->list, ring);
    errno = ring.control ? 0 : ENOMEM;
    return ring.control != NULL;
}

static void close_rings(struct rings *rings)
{
    for (size_t i = 0; i < rings->list.count; i++) {
        const struct ring *ring = &rings->list.items[i];
        if (ring->control)
            munmap(ring->control, page_size() + ring->size);
        close(ring->fd);
    }
    rings->list.count = 0;
}

/* A process may be gone soon after it has mapped a file, so such a record is taken at once. */
static bool add_rings_of(struct rings *rings, int cpu, bool has_switches)
{
    for (enum ring_kind kind = 0; kind < rings->kinds; kind++) {
        bool is_for_tasks = kind == RING_TASKS && rings->kinds > 1;
        size_t size =
            is_for_tasks ? rings->sample_room / (has_switches ? 4 : 8) : rings->sample_room;
        size_t wakes_at = is_for_tasks && !has_switches ? 1 : size / 4;
        if (kind == RING_SAMPLES && size == LARGEST_RING)
            wakes_at = size / 2; /* which leaves time enough, and each waking costs 0.3 ms */
        if (!add_ring(rings, (struct ring){.cpu = cpu, .kind = kind, .size = size}, wakes_at))
            return false;
    }
    return true;
}

static bool is_online(int cpu)
{
    struct perf_event_attr probe = stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    probe.sample_type = 0;
    probe.disabled = probe.exclude_kernel = 1;
    int fd = open_perf_event(&probe, -1, cpu);
    return fd >= 0 ? close(fd) == 0 : errno != ENODEV && errno != EINVAL;
}

bool rings_open(struct rings *rings, bool has_switches, bool has_wait_stacks)
{
    bool ok = false;
    errno = ENOMEM;
    for (size_t size = ring_room(); !ok && errno == ENOMEM && size >= SMALLEST_RING; size /= 2) {
        close_rings(rings);
        rings->sample_room = size;
        rings->kinds = size <= SMALL_RING ? 1 : has_wait_stacks ? RING_KINDS : RING_WAIT_STACKS;
        ok = true;
        for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) && ok; cpu++)
            ok = !is_online(cpu) || add_rings_of(rings, cpu, has_switches);
    }
    return ok;
}

static void drain(struct rings *rings, const struct ring *ring, record_taker *take, void *context)
{
    const char *data = (const char *)ring->control + page_size();
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->control->data_tail; tail < head;) {
        size_t at = (size_t)(tail & (ring->size - 1));
        struct perf_record record = {0};
        memcpy(&record.header, data + at, sizeof record.header);
        record.bytes = (struct span){data + at, record.header.size};
        if (at + record.header.size > ring->size) {
            buffer_set(&rings->joined, (struct span){data + at, ring->size - at});
            buffer_append(&rings->joined,
                          (struct span){data, at + record.header.size - ring->size});
            record.bytes = buffer_span(&rings->joined);
        }
        take(context, &record, ring->kind);
        /* The kernel reports a loss only with the next record of that CPU, if there is one. */
        uint64_t used = __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) - tail;
        rings->has_lost_tasks |=
            ring->kind == RING_TASKS && ring->size - used < LARGEST_MAPPING_RECORD;
        tail += MAX(record.header.size, sizeof record.header);
        __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
    }
}

/* A process's fork is taken before its samples. */
void rings_drain(struct rings *rings, record_taker *take, void *context)
{
    for (enum ring_kind kind = 0; kind < rings->kinds; kind++) {
        for (size_t i = 0; i < rings_cpu_count(rings); i++)
            drain(rings, rings_at(rings, i, kind), take, context);
    }
}
