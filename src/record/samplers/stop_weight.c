#include "record/samplers/stop_weight.h"

#include "record/samplers/user_state.h"

/* Time that has waited longer for a sample is given up. */
#define MOST_PERIODS 4

void stop_weight_start(struct stop_weight *self, const struct proc_stat *stat)
{
    self->claimed_ns = self->stopped_ns = stat->cpu_ns;
    self->in_calls_ns = stat->system_ns;
}

bool stop_weight_look(struct stop_weight *self, struct thread_id thread)
{
    struct proc_turns before = self->turns;
    self->turns = proc_turns(thread.pid, thread.tid);
    return !before.count || self->turns.count != before.count ||
           self->turns.ran_ns != before.ran_ns;
}

void stop_weight_pass(struct stop_weight *self, struct thread_id thread)
{
    self->preemptions = proc_status(thread.pid, thread.tid, "nonvoluntary_ctxt_switches");
}

/*
 * One that was given a CPU only to stop, and has not been preempted, had just slept: it stands in a
 * call that did not use the time.
 */
static bool was_at_work(struct stop_weight *self, struct thread_id thread)
{
    int64_t before = self->preemptions;
    stop_weight_pass(self, thread);
    return self->preemptions != before ||
           proc_turns(thread.pid, thread.tid).count == self->turns.count;
}

/*
 * One that has slept since its last stop may have done other work in between, unseen. It is found
 * at work as often as it works, so each such find stands for one period.
 */
static int64_t fair_share(struct stop_weight *self, struct thread_id thread, int64_t cpu_ns,
                          int64_t period)
{
    int64_t sleeps = proc_status(thread.pid, thread.tid, "voluntary_ctxt_switches");
    int64_t share = sleeps > self->sleeps + 1 ? period : cpu_ns - self->stopped_ns;
    self->sleeps = sleeps;
    self->stopped_ns = cpu_ns;
    return share;
}

int64_t stop_weight_claim(struct stop_weight *self, struct thread_id thread,
                          const struct proc_stat *stat, int64_t period)
{
    int64_t share = fair_share(self, thread, stat->cpu_ns, period);
    if (!was_at_work(self, thread))
        return 0;
    int64_t start = MAX(self->claimed_ns, stat->cpu_ns - MOST_PERIODS * period);
    int64_t weight = MIN(share, stat->cpu_ns - start);
    /* A thread that makes many calls often reaches the end of one before the request to stop does.
     */
    if (user_state_ended_call(thread.tid, &(struct system_call){0})) {
        weight = MIN(weight, MAX(stat->system_ns - self->in_calls_ns, 0));
        self->in_calls_ns += weight;
    }
    self->claimed_ns = start + weight;
    return weight;
}
