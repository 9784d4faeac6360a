/* Takes the registers and the stack of a thread from outside, where the kernel does not. */
#ifndef NCFLAME_RECORD_SAMPLERS_USER_STATE_H
#define NCFLAME_RECORD_SAMPLERS_USER_STATE_H

#include "record/samplers/sample_stream.h"

/* The registers by perf's numbers: all that unwinding may need, and what /proc tells. */
#if defined(__x86_64__)
#define ALL_REGISTERS UINT64_C(0xff0fff)
#define BLOCKED_REGISTERS UINT64_C(0x180)
#define CHAIN_REGISTERS UINT64_C(0)
#define RESTART_DISTANCE 0U
#elif defined(__aarch64__)
#define ALL_REGISTERS ((UINT64_C(1) << 33) - 1)
#define BLOCKED_REGISTERS (UINT64_C(3) << 31)
#define CHAIN_REGISTERS (UINT64_C(1) << 30) /* a leaf's caller is only in the link register */
#define RESTART_DISTANCE 4U /* by which a stop finds a thread set back, to make a call again */
#else
#define ALL_REGISTERS UINT64_C(0) /* ncflame cannot unwind here */
#define BLOCKED_REGISTERS UINT64_C(0)
#define CHAIN_REGISTERS UINT64_C(0)
#define RESTART_DISTANCE 0U
#endif

enum {
    MOST_REGISTERS = 33,
    OWN_STACK_COPY = 60 * 1024, /* a record has less than 64 KiB */
};

struct user_state {
    uint64_t registers[MOST_REGISTERS];
    size_t register_count;
    uint64_t ip;
    char stack[OWN_STACK_COPY];
    size_t stack_size;
};

struct user_place {
    uint64_t stack_pointer;
    uint64_t ip;
};

/* These are all zeros if it is not known. */
struct user_place user_state_place_of(const struct perf_sample *sample, uint64_t register_mask);
struct user_place user_state_place_of_stopped(pid_t tid);

/* Whether this user may look into a process, which takes the right to trace it. Sets errno. */
bool user_state_is_readable(pid_t pid);

/* Of a thread that is blocked, and without stopping it. On failure errno is 0 if it runs. */
bool user_state_of_blocked(struct user_state *state, struct thread_id thread);

/* Of a thread that ptrace has stopped. */
bool user_state_of_stopped(struct user_state *state, pid_t tid);

/* Calls such as epoll_wait() fail with EINTR after a stop. This has the thread call again instead.
 */
void user_state_hide_stop(struct thread_id thread);

struct system_call {
    int64_t number;
    uint64_t arguments[6];
    int64_t result;
    uint64_t end; /* of its instruction */
};

/* The call that a stopped thread seems to have just returned from. It may lack its first argument.
 */
bool user_state_ended_call(pid_t tid, struct system_call *call);

/* Adds that argument. False if it was no such call after all. */
bool user_state_complete_call(struct thread_id thread, struct system_call *call);

/* Set a stopped thread to make a call, or to have made it. */
void user_state_enter_call(pid_t tid, const struct system_call *call);
void user_state_leave_call(pid_t tid, const struct system_call *call);

/* Of the call at whose end a thread has stopped. */
int64_t user_state_result(pid_t tid);

/* Makes an event take such a state. */
void user_state_ask(struct perf_event_attr *attributes, uint64_t registers, uint32_t stack_size);

/* The event of the stacks of blocked threads. Returns its index. */
size_t user_state_add_blocked_event(struct sample_stream *stream);

void user_state_add_sample(const struct user_state *state, struct sample_stream *stream,
                           struct made_sample sample);

#endif
