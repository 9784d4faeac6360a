#include "record/samplers/user_state.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/system/remote.h"
#include "formats/waits.h"
#include "record/proc.h"

enum {
    SMALLEST_PAGE = 4096
};

/* A read ends at the first part that is not mapped, so the parts are pages. */
static void copy_stack(struct user_state *state, pid_t tid, uint64_t top)
{
    struct iovec pages[OWN_STACK_COPY / SMALLEST_PAGE];
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        pages[i] = (struct iovec){remote_pointer(top), SMALLEST_PAGE - top % SMALLEST_PAGE};
        top += pages[i].iov_len;
    }
    ssize_t got = process_vm_readv(tid, &(struct iovec){state->stack, sizeof state->stack}, 1,
                                   pages, COUNT_OF(pages), 0);
    state->stack_size = (size_t)MAX(got, 0);
}

bool user_state_is_readable(pid_t pid)
{
    char path[sizeof "/proc/-2147483648/mem"];
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

struct user_place user_state_place_of(const struct perf_sample *sample, uint64_t register_mask)
{
    /* The stack pointer and the pc are neighbours. */
    uint64_t lower = (BLOCKED_REGISTERS & (~BLOCKED_REGISTERS + 1)) - 1;
    size_t index = (size_t)__builtin_popcountll(register_mask & lower);
    if (index + 2 > word_count(sample->registers))
        return (struct user_place){0};
    return (struct user_place){word_at(sample->registers, index),
                               word_at(sample->registers, index + 1)};
}

/* "running", or "NUMBER [ARGUMENT...] SP PC" */
bool user_state_of_blocked(struct user_state *state, struct thread_id thread)
{
    struct buffer text = {0};
    errno = 0;
    bool is_blocked = proc_read(&text, thread.pid, thread.tid, "syscall") &&
                      !span_starts(buffer_span(&text), "running");
    int reason = errno;
    struct span rest = span_trim(span_of(buffer_string(&text)));
    state->register_count = 2;
    for (size_t i = state->register_count; is_blocked && i-- > 0;)
        state->registers[i] = strtoull(span_take_last_word(&rest).data, NULL, 16);
    buffer_free(&text);
    errno = reason;
    if (!is_blocked)
        return false;
    state->ip = state->registers[1];
    copy_stack(state, thread.tid, state->registers[0]);
    return state->stack_size > 0;
}

#if defined(__x86_64__) || defined(__aarch64__)

/* False for a 32-bit thread too. */
static bool move_registers(bool sets, pid_t tid, int kind, void *registers, size_t size)
{
    struct iovec part = {registers, size};
    return ptrace(sets ? PTRACE_SETREGSET : PTRACE_GETREGSET, tid, remote_pointer((uint64_t)kind),
                  &part) == 0 &&
           part.iov_len == size;
}

static bool get_registers(struct user_regs_struct *registers, pid_t tid)
{
    return move_registers(false, tid, NT_PRSTATUS, registers, sizeof *registers);
}

static void set_registers(struct user_regs_struct *registers, pid_t tid)
{
    move_registers(true, tid, NT_PRSTATUS, registers, sizeof *registers);
}

#endif

#if defined(__x86_64__)

/* The kernel calls again for this result, unless a signal's handler runs first. */
#define ERESTARTNOHAND 514
#define CALL_LENGTH 2U

bool user_state_of_stopped(struct user_state *state, pid_t tid)
{
    struct user_regs_struct r;
    if (!get_registers(&r, tid))
        return false;
    const uint64_t ordered[] = {r.rax, r.rbx, r.rcx,    r.rdx, r.rsi, r.rdi, r.rbp,
                                r.rsp, r.rip, r.eflags, r.cs,  r.ss,  r.r8,  r.r9,
                                r.r10, r.r11, r.r12,    r.r13, r.r14, r.r15};
    memcpy(state->registers, ordered, sizeof ordered);
    state->register_count = COUNT_OF(ordered);
    state->ip = r.rip;
    copy_stack(state, tid, r.rsp);
    return true;
}

struct user_place user_state_place_of_stopped(pid_t tid)
{
    struct user_regs_struct registers = {0};
    get_registers(&registers, tid);
    return (struct user_place){registers.rsp, registers.rip};
}

void user_state_hide_stop(struct thread_id thread)
{
    struct user_regs_struct registers;
    /* close() has freed its descriptor even if it fails. */
    if (!get_registers(&registers, thread.tid) || (int64_t)registers.orig_rax < 0 ||
        registers.orig_rax == SYS_close || (int64_t)registers.rax != -EINTR)
        return;
    registers.rax = (uint64_t)-ERESTARTNOHAND;
    set_registers(&registers, thread.tid);
}

bool user_state_ended_call(pid_t tid, struct system_call *call)
{
    struct user_regs_struct r;
    if (!get_registers(&r, tid))
        return false;
    *call = (struct system_call){
        (int64_t)r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, (int64_t)r.rax, r.rip};
    return call->number >= 0;
}

bool user_state_complete_call(struct thread_id thread, struct system_call *call)
{
    (void)thread;
    (void)call;
    return true;
}

static void set_call(pid_t tid, const struct system_call *call, bool has_ended)
{
    struct user_regs_struct r;
    if (!get_registers(&r, tid))
        return;
    r.orig_rax = (uint64_t)call->number;
    r.rax = (uint64_t)(has_ended ? call->result : call->number);
    r.rip = call->end - (has_ended ? 0 : CALL_LENGTH);
    r.rdi = call->arguments[0];
    r.rsi = call->arguments[1];
    r.rdx = call->arguments[2];
    r.r10 = call->arguments[3];
    r.r8 = call->arguments[4];
    r.r9 = call->arguments[5];
    set_registers(&r, tid);
}

int64_t user_state_result(pid_t tid)
{
    struct user_regs_struct registers = {0};
    get_registers(&registers, tid);
    return (int64_t)registers.rax;
}

#elif defined(__aarch64__)

#define SUPERVISOR_CALL 0xd4000001U

enum {
    LARGEST_SIGNAL_FRAME = 20 * 1024, /* with the widest vectors, and a page to spare */
    /* Older headers lack these. */
    CALL_IO_URING_ENTER = 426,
    CALL_EPOLL_PWAIT2 = 441,
};

bool user_state_of_stopped(struct user_state *state, pid_t tid)
{
    struct user_regs_struct registers;
    if (!get_registers(&registers, tid))
        return false;
    state->register_count = MOST_REGISTERS;
    memcpy(state->registers, &registers, sizeof state->registers);
    state->ip = registers.pc;
    copy_stack(state, tid, registers.sp);
    return true;
}

struct user_place user_state_place_of_stopped(pid_t tid)
{
    struct user_regs_struct registers = {0};
    get_registers(&registers, tid);
    return (struct user_place){registers.sp, registers.pc};
}

/* The result has replaced it, and /proc shows the kernel's copy only for a thread within a call. */
static uint64_t first_argument(struct thread_id thread, int number)
{
    int none = -1;
    struct buffer text = {0};
    move_registers(true, thread.tid, NT_ARM_SYSTEM_CALL, &number, sizeof number);
    proc_read(&text, thread.pid, thread.tid, "syscall");
    move_registers(true, thread.tid, NT_ARM_SYSTEM_CALL, &none, sizeof none);
    const char *argument = strstr(buffer_string(&text), " 0x");
    uint64_t value = argument ? strtoull(argument, NULL, 16) : UINT64_MAX;
    buffer_free(&text);
    return value;
}

/* A set of signals from the text of "status". */
static uint64_t signals_at(struct span status, const char *key)
{
    return strtoull(span_from(status, span_find(status, key) + strlen(key)).data, NULL, 16);
}

/* Whether a handler is about to run, so that EINTR is the call's true result. */
static bool has_signal_to_handle(struct thread_id thread)
{
    struct buffer text = {0};
    proc_read(&text, thread.pid, thread.tid, "status");
    struct span status = span_of(buffer_string(&text));
    uint64_t due = (signals_at(status, "\nSigPnd:") | signals_at(status, "\nShdPnd:")) &
                   signals_at(status, "\nSigCgt:") & ~signals_at(status, "\nSigBlk:");
    buffer_free(&text);
    return due != 0;
}

/* Whether a handler has just returned: its frame below the stack then holds these registers. */
static bool has_left_handler(pid_t tid, const struct user_regs_struct *registers)
{
    char below[LARGEST_SIGNAL_FRAME];
    uint64_t start = (registers->sp - sizeof below) / SMALLEST_PAGE * SMALLEST_PAGE;
    while ((start += SMALLEST_PAGE) < registers->sp) {
        struct iovec part = {remote_pointer(start), registers->sp - start};
        if (process_vm_readv(tid, &(struct iovec){below, sizeof below}, 1, &part, 1, 0) > 0)
            return memmem(below, part.iov_len, registers, MOST_REGISTERS * sizeof(uint64_t));
    }
    return false;
}

/*
 * epoll_pwait() has left its own mask in force, and a signal must not get through before it is
 * called again. ptrace tells the usual mask, except on old kernels, where this changes nothing.
 */
static void restore_signal_mask(pid_t tid)
{
    uint64_t mask = 0;
    if (ptrace(PTRACE_GETSIGMASK, tid, remote_pointer(sizeof mask), &mask) == 0)
        ptrace(PTRACE_SETSIGMASK, tid, remote_pointer(sizeof mask), &mask);
}

static bool is_descriptor_of(pid_t tid, uint64_t fd, const char *kind)
{
    char path[sizeof "/proc/2147483647/fd/4294967295"];
    char target[sizeof "anon_inode:[eventpoll]"] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%u", tid, (unsigned)fd);
    return fd <= INT32_MAX && readlink(path, target, sizeof target - 1) > 0 &&
           span_starts(span_of(target), kind);
}

/*
 * Whether it is among the calls that a stop makes fail. A handler on a stack of its own leaves no
 * frame to find, and any value as the argument, so that is checked where it can be.
 */
static bool fails_by_stop(pid_t tid, int number, uint64_t argument)
{
    switch (number) {
    case SYS_rt_sigtimedwait:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_io_getevents:
        return true;
    case SYS_epoll_pwait:
    case CALL_EPOLL_PWAIT2:
        return is_descriptor_of(tid, argument, "anon_inode:[eventpoll]");
    case CALL_IO_URING_ENTER:
        return is_descriptor_of(tid, argument, "anon_inode:[io_uring]");
    default:
        return number != SYS_close && is_descriptor_of(tid, argument, "socket:");
    }
}

bool user_state_ended_call(pid_t tid, struct system_call *call)
{
    struct user_regs_struct r;
    if (!get_registers(&r, tid))
        return false;
    *call =
        (struct system_call){.number = (int)r.regs[8], .result = (int64_t)r.regs[0], .end = r.pc};
    memcpy(call->arguments, r.regs, sizeof call->arguments);
    return (uint32_t)ptrace(PTRACE_PEEKTEXT, tid, remote_pointer(r.pc - RESTART_DISTANCE), NULL) ==
           SUPERVISOR_CALL;
}

bool user_state_complete_call(struct thread_id thread, struct system_call *call)
{
    struct user_regs_struct registers;
    if (!get_registers(&registers, thread.tid) || has_left_handler(thread.tid, &registers))
        return false;
    call->arguments[0] = first_argument(thread, (int)call->number);
    return true;
}

static void set_call(pid_t tid, const struct system_call *call, bool has_ended)
{
    struct user_regs_struct r;
    if (!get_registers(&r, tid))
        return;
    memcpy(r.regs, call->arguments, sizeof call->arguments);
    r.regs[0] = has_ended ? (uint64_t)call->result : call->arguments[0];
    r.regs[8] = (uint64_t)call->number;
    r.pc = call->end - (has_ended ? 0 : RESTART_DISTANCE);
    set_registers(&r, tid);
}

int64_t user_state_result(pid_t tid)
{
    struct user_regs_struct registers = {0};
    get_registers(&registers, tid);
    return (int64_t)registers.regs[0];
}

/* Here the kernel has settled the call's fate before the stop, so the thread is set back by hand.
 */
void user_state_hide_stop(struct thread_id thread)
{
    struct system_call call;
    /* Signals are looked for last: one that comes later is handled as if before the call. */
    if (!user_state_ended_call(thread.tid, &call) || call.result != -EINTR ||
        !user_state_complete_call(thread, &call) ||
        !fails_by_stop(thread.tid, (int)call.number, call.arguments[0]) ||
        has_signal_to_handle(thread))
        return;
    set_call(thread.tid, &call, false);
    restore_signal_mask(thread.tid);
}

#else

bool user_state_of_stopped(struct user_state *state, pid_t tid)
{
    (void)state;
    (void)tid;
    return false;
}

struct user_place user_state_place_of_stopped(pid_t tid)
{
    (void)tid;
    return (struct user_place){0};
}

void user_state_hide_stop(struct thread_id thread)
{
    (void)thread;
}

bool user_state_ended_call(pid_t tid, struct system_call *call)
{
    (void)tid;
    (void)call;
    return false;
}

bool user_state_complete_call(struct thread_id thread, struct system_call *call)
{
    return user_state_ended_call(thread.tid, call);
}

static void set_call(pid_t tid, const struct system_call *call, bool has_ended)
{
    (void)tid;
    (void)call;
    (void)has_ended;
}

int64_t user_state_result(pid_t tid)
{
    (void)tid;
    return 0;
}

#endif

void user_state_enter_call(pid_t tid, const struct system_call *call)
{
    set_call(tid, call, false);
}

void user_state_leave_call(pid_t tid, const struct system_call *call)
{
    set_call(tid, call, true);
}

void user_state_ask(struct perf_event_attr *attributes, uint64_t registers, uint32_t stack_size)
{
    attributes->sample_type |=
        (registers ? FIELD_USER_REGISTERS : 0U) | (stack_size ? FIELD_USER_STACK : 0U);
    attributes->sample_regs_user = registers;
    attributes->sample_stack_user = stack_size;
}

size_t user_state_add_blocked_event(struct sample_stream *stream)
{
    struct perf_event_attr attributes =
        stream_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
    user_state_ask(&attributes, BLOCKED_REGISTERS, OWN_STACK_COPY);
    return stream_add_event(stream, OWN_BLOCKED_EVENT, attributes);
}

void user_state_add_sample(const struct user_state *state, struct sample_stream *stream,
                           struct made_sample sample)
{
    sample.ip = state->ip;
    sample.registers = (struct span){(const char *)state->registers,
                                     state->register_count * sizeof *state->registers};
    sample.stack = (struct span){state->stack, state->stack_size};
    stream_add_sample(stream, sample);
}
