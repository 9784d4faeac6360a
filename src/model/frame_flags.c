#include "model/frame_flags.h"

#include "base/memory.h"
#include "model/symbol.h"

/*
 * One '*' stands for any text. A leading '~' stands for any number of underscores, and a leading
 * '$' also for what libc or the kernel puts before the name of a system call.
 */
static const struct {
    const char *pattern;
    unsigned flags;
} table[] = {
    {UNKNOWN_NAME, FRAME_UNKNOWN},
    {"[lib*", FRAME_NAMELESS_LIBRARY},
    {TRUNCATED_NAME, FRAME_TRUNCATED},
    {UNSAMPLED_NAME, FRAME_UNSAMPLED},

    {"asm_sysvec_*", FRAME_INTERRUPT},
    {"sysvec_*", FRAME_INTERRUPT},
    {"asm_common_interrupt*", FRAME_INTERRUPT},
    {"common_interrupt*", FRAME_INTERRUPT},
    {"ret_from_intr*", FRAME_INTERRUPT},
    {"apic_timer_interrupt*", FRAME_INTERRUPT},
    {"reschedule_interrupt*", FRAME_INTERRUPT},
    {"call_function_interrupt*", FRAME_INTERRUPT},
    {"call_function_single_interrupt*", FRAME_INTERRUPT},
    {"~irq_exit*", FRAME_INTERRUPT},
    {"el0t_64_irq*", FRAME_INTERRUPT},
    {"el1h_64_irq*", FRAME_INTERRUPT},
    {"el0t_32_irq*", FRAME_INTERRUPT},
    {"el0_irq*", FRAME_INTERRUPT},
    {"el1_irq*", FRAME_INTERRUPT},
    {"el0_interrupt*", FRAME_INTERRUPT},
    {"el1_interrupt*", FRAME_INTERRUPT},
    {"__irq_svc*", FRAME_INTERRUPT},
    {"__irq_usr*", FRAME_INTERRUPT},
    {"gic_handle_irq*", FRAME_INTERRUPT},

    {"~schedule*", FRAME_SCHEDULER},
    {"preempt_schedule*", FRAME_SCHEDULER},
    {"~cond_resched*", FRAME_SCHEDULER},
    {"context_switch*", FRAME_SCHEDULER},
    {"~perf_*", FRAME_SCHEDULER},
    {"__traceiter_*", FRAME_SCHEDULER},
    {"trace_*", FRAME_SCHEDULER},

    {"_start", FRAME_STARTUP},
    {"__libc_start*", FRAME_STARTUP},
    {"(below main)", FRAME_STARTUP},
    {"start_thread", FRAME_STARTUP},
    {"thread_start", FRAME_STARTUP},
    {"~clone", FRAME_STARTUP},
    {"~clone3", FRAME_STARTUP},
    {"main", FRAME_MAIN},

    {"cpu_startup_entry", FRAME_IDLE_LOOP},
    {IDLE_NAME, FRAME_IDLE_SCRIPT},

    /* System calls */
    {"$flock", FRAME_WAIT_LOCK},
    {"$fcntl", FRAME_WAIT_LOCK},
    {"$fcntl64", FRAME_WAIT_LOCK},
    {"$lockf", FRAME_WAIT_LOCK},
    {"$lockf64", FRAME_WAIT_LOCK},
    {"$nanosleep", FRAME_WAIT_SLEEP},
    {"$nanosleep64", FRAME_WAIT_SLEEP},
    {"$clock_nanosleep*", FRAME_WAIT_SLEEP},
    {"$usleep", FRAME_WAIT_SLEEP},
    {"$sleep", FRAME_WAIT_SLEEP},
    {"$pause", FRAME_WAIT_SLEEP},
    {"$fsync", FRAME_WAIT_DISK},
    {"$fdatasync", FRAME_WAIT_DISK},
    {"$msync", FRAME_WAIT_DISK},
    {"$sync", FRAME_WAIT_DISK},
    {"$syncfs", FRAME_WAIT_DISK},
    {"$sync_file_range*", FRAME_WAIT_DISK},
    {"$read", FRAME_WAIT_READ},
    {"$read_nocancel", FRAME_WAIT_READ},
    {"$readv", FRAME_WAIT_READ},
    {"$pread", FRAME_WAIT_READ},
    {"$pread64", FRAME_WAIT_READ},
    {"$preadv*", FRAME_WAIT_READ},
    {"$recv", FRAME_WAIT_READ},
    {"$recvfrom", FRAME_WAIT_READ},
    {"$recvmsg", FRAME_WAIT_READ},
    {"$recvmmsg", FRAME_WAIT_READ},
    {"$msgrcv", FRAME_WAIT_READ},
    {"$mq_timedreceive", FRAME_WAIT_READ},
    {"$write", FRAME_WAIT_WRITE},
    {"$write_nocancel", FRAME_WAIT_WRITE},
    {"$writev", FRAME_WAIT_WRITE},
    {"$pwrite", FRAME_WAIT_WRITE},
    {"$pwrite64", FRAME_WAIT_WRITE},
    {"$pwritev*", FRAME_WAIT_WRITE},
    {"$send", FRAME_WAIT_WRITE},
    {"$sendto", FRAME_WAIT_WRITE},
    {"$sendmsg", FRAME_WAIT_WRITE},
    {"$sendmmsg", FRAME_WAIT_WRITE},
    {"$msgsnd", FRAME_WAIT_WRITE},
    {"$mq_timedsend", FRAME_WAIT_WRITE},
    {"$poll", FRAME_WAIT_POLL},
    {"$ppoll", FRAME_WAIT_POLL},
    {"$select", FRAME_WAIT_POLL},
    {"$pselect", FRAME_WAIT_POLL},
    {"$pselect6", FRAME_WAIT_POLL},
    {"$epoll_wait", FRAME_WAIT_POLL | FRAME_AWAITS_WORK},
    {"$epoll_pwait*", FRAME_WAIT_POLL | FRAME_AWAITS_WORK},
    {"$accept", FRAME_WAIT_POLL | FRAME_AWAITS_WORK},
    {"$accept4", FRAME_WAIT_POLL | FRAME_AWAITS_WORK},
    {"$wait4", FRAME_WAIT_CHILD},
    {"$waitid", FRAME_WAIT_CHILD},
    {"$waitpid", FRAME_WAIT_CHILD},
    {"$futex", FRAME_FUTEX},
    {"$futex_*", FRAME_FUTEX},
    {"$syscall", FRAME_FUTEX},

    /* Inside the kernel */
    {"~mutex_lock*", FRAME_WAIT_LOCK | FRAME_KERNEL_WAIT},
    {"~rt_mutex_*", FRAME_WAIT_LOCK | FRAME_KERNEL_WAIT},
    {"rwsem_down_*", FRAME_WAIT_LOCK | FRAME_KERNEL_WAIT},
    {"futex_lock_pi*", FRAME_WAIT_LOCK | FRAME_KERNEL_WAIT},
    {"locks_lock_inode_wait", FRAME_WAIT_LOCK | FRAME_KERNEL_WAIT},
    {"fcntl_setlk*", FRAME_WAIT_LOCK | FRAME_KERNEL_WAIT},
    {"do_nanosleep", FRAME_WAIT_SLEEP | FRAME_KERNEL_WAIT},
    {"hrtimer_nanosleep*", FRAME_WAIT_SLEEP | FRAME_KERNEL_WAIT},
    {"io_schedule*", FRAME_WAIT_DISK | FRAME_KERNEL_WAIT},
    {"jbd2_log_wait_commit", FRAME_WAIT_DISK | FRAME_KERNEL_WAIT},
    {"wait_transaction_locked", FRAME_WAIT_DISK | FRAME_KERNEL_WAIT},
    {"vfs_fsync*", FRAME_WAIT_DISK | FRAME_KERNEL_WAIT},
    {"vfs_read", FRAME_WAIT_READ | FRAME_KERNEL_WAIT},
    {"pipe_read", FRAME_WAIT_READ | FRAME_KERNEL_WAIT},
    {"anon_pipe_read", FRAME_WAIT_READ | FRAME_KERNEL_WAIT},
    {"sock_recvmsg", FRAME_WAIT_READ | FRAME_KERNEL_WAIT},
    {"vfs_write", FRAME_WAIT_WRITE | FRAME_KERNEL_WAIT},
    {"pipe_write", FRAME_WAIT_WRITE | FRAME_KERNEL_WAIT},
    {"anon_pipe_write", FRAME_WAIT_WRITE | FRAME_KERNEL_WAIT},
    {"~sock_sendmsg", FRAME_WAIT_WRITE | FRAME_KERNEL_WAIT},
    {"do_select", FRAME_WAIT_POLL | FRAME_KERNEL_WAIT},
    {"ep_poll", FRAME_WAIT_POLL | FRAME_AWAITS_WORK | FRAME_KERNEL_WAIT},
    {"do_epoll_wait", FRAME_WAIT_POLL | FRAME_AWAITS_WORK | FRAME_KERNEL_WAIT},
    {"do_wait", FRAME_WAIT_CHILD | FRAME_KERNEL_WAIT},

    /* Threads in C and C++ */
    {"~pthread_mutex_*lock", FRAME_WAIT_LOCK},
    {"~pthread_mutex_lock*", FRAME_WAIT_LOCK},
    {"~pthread_rwlock_*", FRAME_WAIT_LOCK},
    {"~lll_lock_wait*", FRAME_WAIT_LOCK},
    {"~pthread_cond_wait*", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"~pthread_cond_timedwait*", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"~pthread_cond_clockwait*", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"~pthread_barrier_wait", FRAME_WAIT_CONDITION},
    {"std::__atomic_futex_unsigned_base::_M_futex_wait*", FRAME_WAIT_CONDITION},
    {"~pthread_join", FRAME_WAIT_JOIN},
    {"~pthread_clockjoin*", FRAME_WAIT_JOIN},
    {"~pthread_timedjoin*", FRAME_WAIT_JOIN},
    {"std::thread::join*", FRAME_WAIT_JOIN},

    /* Rust, with parking_lot, and Go */
    {"*::lock_contended", FRAME_WAIT_LOCK},
    {"*::read_contended", FRAME_WAIT_LOCK},
    {"*::write_contended", FRAME_WAIT_LOCK},
    {"*::lock_slow", FRAME_WAIT_LOCK},
    {"*::lock_shared_slow", FRAME_WAIT_LOCK},
    {"*::lock_exclusive_slow", FRAME_WAIT_LOCK},
    {"runtime.lock2", FRAME_WAIT_LOCK},
    {"*Condvar::wait", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"*Condvar>::wait", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"*::wait_optional_timeout", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"*::wait_until_internal", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"std::sync::mpmc::*::recv", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"<std::sync::mpmc::*::recv", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"runtime.stopm", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK},
    {"runtime.usleep*", FRAME_WAIT_SLEEP},
    {"runtime.netpoll", FRAME_WAIT_POLL | FRAME_AWAITS_WORK},

    /* CPython builds its queues on locks, and the JVM its locks on conditions. */
    {"PyThread_acquire_lock*", FRAME_WAIT_LOCK},
    {"_PyMutex_LockTimed", FRAME_WAIT_LOCK},
    {"take_gil", FRAME_WAIT_LOCK | FRAME_RUNTIME_WAIT},
    {"PyEval_RestoreThread", FRAME_WAIT_LOCK | FRAME_RUNTIME_WAIT},
    {"PyEval_AcquireThread", FRAME_WAIT_LOCK | FRAME_RUNTIME_WAIT},
    {"ObjectMonitor::enter*", FRAME_WAIT_LOCK | FRAME_RUNTIME_WAIT},
    {"ObjectMonitor::EnterI*", FRAME_WAIT_LOCK | FRAME_RUNTIME_WAIT},
    {"_queue_SimpleQueue_get*", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK | FRAME_RUNTIME_WAIT},
    {"[_queue.*", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK | FRAME_RUNTIME_WAIT},
    {"py::Condition.wait:*", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK | FRAME_RUNTIME_WAIT},
    {"py::Thread.join:*", FRAME_WAIT_JOIN | FRAME_RUNTIME_WAIT},
    {PYTHON_LOCK_NAME, FRAME_WAIT_LOCK},
    {PYTHON_GIL_NAME, FRAME_WAIT_LOCK | FRAME_RUNTIME_WAIT},
    {"Condition.wait (threading.py)",
     FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK | FRAME_RUNTIME_WAIT},
    {"wait (threading.py)", FRAME_WAIT_CONDITION | FRAME_AWAITS_WORK | FRAME_RUNTIME_WAIT},
    {"Thread.join (threading.py)", FRAME_WAIT_JOIN | FRAME_RUNTIME_WAIT},
    {"join (threading.py)", FRAME_WAIT_JOIN | FRAME_RUNTIME_WAIT},
    {"_shutdown (threading.py)", FRAME_WAIT_JOIN | FRAME_RUNTIME_WAIT},
    {"JVM_Sleep*", FRAME_WAIT_SLEEP | FRAME_RUNTIME_WAIT},
    {"Unsafe_Park", FRAME_RUNTIME_WAIT},

    {"_PyEval_EvalFrameDefault", FRAME_INTERPRETER},
    {PYTHON_UNNAMED_NAME, FRAME_INTERPRETER},
    {"py::*", FRAME_SCRIPT},
};

static bool is_underscore(char c)
{
    return c == '_';
}

static bool matches(const char *pattern, struct span name)
{
    size_t at = 0;
    while (at < name.length && pattern[at] == name.data[at] && pattern[at])
        at++;
    if (pattern[at] == '*')
        return span_ends(span_from(name, at), pattern + at + 1);
    return at == name.length && !pattern[at];
}

static struct span without_call_prefix(struct span bare)
{
    static const char *const prefixes[] = {"libc_",   "sys_",    "SyS_",     "SYSC_",     "ksys_",
                                           "do_sys_", "se_sys_", "x64_sys_", "arm64_sys_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (bare.length && bare.data[0] == *prefixes[i] && span_drop_prefix(&bare, prefixes[i]))
            break;
    }
    return bare;
}

static bool is_in_id(char c)
{
    return is_digit(c) || is_one_of(c, "/-?");
}

/* "swapper", and the same with a CPU or ids after it. */
static bool is_idle_task(struct span name)
{
    return span_drop_prefix(&name, "swapper") &&
           (name.length == 0 || (is_one_of(name.data[0], "/-") && span_all(name, is_in_id)));
}

/* Of the first three characters. A pattern has no '*' among those, or else starts with it. */
static size_t slot_of(struct span bare)
{
    size_t hash = 0;
    for (size_t i = 0; i < MIN(bare.length, 3); i++)
        hash = hash * 41 + (uint8_t)bare.data[i];
    return hash % FLAG_SLOTS;
}

static size_t slot_of_end(struct span name)
{
    return slot_of(span_from(name, name.length - MIN(name.length, 3)));
}

_Static_assert(COUNT_OF(table) <= MOST_FLAG_ROWS, "rows are numbered in bytes");

static void fill(struct flag_index *index)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        struct span pattern = span_of(table[i].pattern + strspn(table[i].pattern, "~$_"));
        uint8_t *first =
            &index->first[span_starts(pattern, "*") ? slot_of_end(pattern) : slot_of(pattern)];
        index->next[i] = *first;
        *first = (uint8_t)(i + 1);
    }
    index->is_filled = true;
}

unsigned frame_flags_of_name(struct span name, struct flag_index *index)
{
    /* glibc's symbols have versions, and its debug information has internal aliases. */
    name = symbol_unmarked(name);
    if (!span_ends(name, "@plt"))
        name = span_head(name, span_find_byte(name, '@'));
    span_drop_prefix(&name, "__GI_");
    struct span bare = span_from(name, span_count(name, is_underscore));
    struct span call = without_call_prefix(bare);

    unsigned flags = is_idle_task(name) ? FRAME_IDLE_TASK : 0;
    if (!index->is_filled)
        fill(index);
    const size_t slots[] = {slot_of(bare), slot_of(call), slot_of_end(name)};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        for (size_t row = index->first[slots[i]]; row-- > 0; row = index->next[row]) {
            const char *pattern = table[row].pattern;
            bool has_prefix = *pattern == '~' || *pattern == '$';
            if (has_prefix ? matches(pattern + 1, *pattern == '~' ? bare : call)
                           : matches(pattern, name))
                flags |= table[row].flags;
        }
    }
    return flags;
}

unsigned frame_flags_outside_kernel(unsigned flags)
{
    unsigned kernel_only = FRAME_INTERRUPT | FRAME_SCHEDULER | FRAME_IDLE_LOOP;
    if (flags & FRAME_KERNEL_WAIT)
        kernel_only |= FRAME_KERNEL_WAIT | FRAME_WAIT_KINDS | FRAME_AWAITS_WORK;
    return flags & ~kernel_only;
}
