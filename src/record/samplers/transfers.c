#include "record/samplers/transfers.h"

#include <poll.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "base/system/remote.h"
#include "record/proc.h"

enum {
    PATIENCE_MS = 200,
    ERESTARTSYS = 512, /* the kernel's result for a call that a stop came before */
};

struct transfer {
    pid_t tid;
    struct system_call call; /* the program's, with the sum so far */
    bool has_entered;
    bool has_failed;
};

void transfers_init(struct transfers *self)
{
    *self = (struct transfers){.threads = PID_TABLE(struct transfer)};
}

bool transfers_take_stop(struct transfers *self, pid_t tid, int status)
{
    struct transfer *transfer = pid_table_find(&self->threads, tid);
    if (!transfer)
        return true;
    if (status == STOP_AT_CALL && !transfer->has_entered) {
        transfer->has_entered = true;
        ptrace(PTRACE_SYSCALL, tid, NULL, NULL);
        return false;
    }
    int64_t result = status == STOP_AT_CALL ? user_state_result(tid) : -ERESTARTSYS;
    transfer->call.result += MAX(result, 0);
    transfer->has_failed = result <= 0 && result != -ERESTARTSYS;
    if (status >> 8 != PTRACE_EVENT_EXEC) /* by which another thread takes this one's id */
        user_state_leave_call(tid, &transfer->call);
    if (!transfer->has_failed)
        pid_table_remove(&self->threads, tid);
    return true;
}

/* Turns a gathering call into a plain one, of the first part that is not done. */
static bool choose_part(struct system_call *call, pid_t tid, uint64_t parts, uint64_t count)
{
    struct iovec list[UIO_MAXIOV];
    if (count > COUNT_OF(list) || !remote_read(tid, parts, list, count * sizeof *list))
        return false;
    for (size_t i = 0; i < count; i++) {
        call->arguments[1] = (uintptr_t)list[i].iov_base;
        call->arguments[2] = list[i].iov_len;
        if ((uint64_t)call->result < list[i].iov_len)
            return true;
        call->result -= (int64_t)list[i].iov_len;
    }
    return false;
}

static bool choose_message_part(struct system_call *call, pid_t tid)
{
    struct msghdr message;
    call->number = SYS_sendto;
    call->arguments[3] = call->arguments[2];
    call->arguments[4] = call->arguments[5] = 0;
    return remote_read(tid, call->arguments[1], &message, sizeof message) &&
           choose_part(call, tid, (uintptr_t)message.msg_iov, message.msg_iovlen);
}

/* Changes it into a call for more of what it was to transfer. False if there is no more. */
static bool choose_rest(struct system_call *call, pid_t tid)
{
    bool is_transfer = call->number == SYS_write || call->number == SYS_sendto;
    if (call->number == SYS_writev) {
        call->number = SYS_write;
        is_transfer = choose_part(call, tid, call->arguments[1], call->arguments[2]);
    } else if (call->number == SYS_sendmsg) {
        is_transfer = choose_message_part(call, tid);
    }
    if (!is_transfer || (uint64_t)call->result >= call->arguments[2])
        return false;
    call->arguments[1] += (uint64_t)call->result;
    call->arguments[2] -= (uint64_t)call->result;
    return true;
}

/* A write to a file is short only for a reason of its own. */
static bool may_block(pid_t tid, uint64_t fd)
{
    char path[sizeof "/proc/2147483647/fd/4294967295"];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%u", tid, (unsigned)fd);
    return stat(path, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode));
}

bool transfers_hide_stop(struct transfers *self, struct thread_id thread)
{
    struct system_call call;
    if (transfers_has(self, thread.tid)) { /* it has failed, so the sum is the true result */
        pid_table_remove(&self->threads, thread.tid);
        return false;
    }
    if (!user_state_ended_call(thread.tid, &call) || call.result <= 0) {
        user_state_hide_stop(thread);
        return false;
    }
    struct system_call rest = call;
    if (self->is_ending || !choose_rest(&rest, thread.tid) ||
        !user_state_complete_call(thread, &call) || !may_block(thread.tid, call.arguments[0]))
        return false;
    rest.arguments[0] = call.arguments[0];
    *(struct transfer *)pid_table_add(&self->threads, thread.tid) =
        (struct transfer){.tid = thread.tid, .call = call};
    user_state_enter_call(thread.tid, &rest);
    ptrace(PTRACE_SYSCALL, thread.tid, NULL, NULL);
    return true;
}

static void forget_ended(struct transfers *self)
{
    for (size_t i = pid_table_count(&self->threads); i-- > 0;) {
        pid_t tid = ((const struct transfer *)pid_table_at(&self->threads, i))->tid;
        if (proc_stat(tid, tid).state == 'Z')
            pid_table_remove(&self->threads, tid);
    }
}

void transfers_end(struct transfers *self, pid_t command, stop_taker *take, void *context)
{
    for (int waited = 0; waited < 2 * PATIENCE_MS && pid_table_count(&self->threads); waited++) {
        for (size_t i = 0; waited >= PATIENCE_MS && i < pid_table_count(&self->threads); i++)
            ptrace(PTRACE_INTERRUPT,
                   ((const struct transfer *)pid_table_at(&self->threads, i))->tid, NULL, NULL);
        self->is_ending = waited >= PATIENCE_MS;
        poll(NULL, 0, 1);
        tracing_take_stops(command, take, context);
        forget_ended(self);
    }
}
