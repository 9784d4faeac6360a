#include "record/samplers/unsampled.h"

#include "base/system/clock.h"
#include "record/proc.h"

/* A thread may be this far into a period that will yet end in a sample. */
#define SLACK_PERIODS 2

struct balance {
    pid_t pid;
    int64_t own_before; /* the recording */
    int64_t children_before;
    int64_t own;
    int64_t shown;
};

void cpu_account_init(struct cpu_account *account)
{
    *account = (struct cpu_account){0};
    account->processes = PID_TABLE(struct balance);
}

void cpu_account_open(struct cpu_account *account, pid_t pid, bool is_new)
{
    *(struct balance *)pid_table_add(&account->processes, pid) = (struct balance){
        .pid = pid,
        .own_before = is_new ? 0 : proc_cpu_ns(pid),
        .children_before = is_new ? 0 : proc_stat(pid, 0).children_cpu_ns,
    };
    account->first = account->first ? account->first : pid;
}

void cpu_account_charge(struct cpu_account *account, pid_t pid, uint64_t sampled)
{
    struct balance *balance = pid_table_find(&account->processes, pid);
    if (balance)
        balance->shown += (int64_t)sampled;
    account->shown += (int64_t)sampled;
}

/* A parent is read before its child, which then cannot count in both by ending meanwhile. */
void cpu_account_read(struct cpu_account *account)
{
    int64_t counted = 0;
    for (size_t i = 0; i < pid_table_count(&account->processes);) {
        struct balance *balance = pid_table_at(&account->processes, i);
        int64_t children = proc_stat(balance->pid, 0).children_cpu_ns - balance->children_before;
        int64_t own = proc_cpu_ns(balance->pid);
        if (own < 0) {
            pid_table_remove(&account->processes, balance->pid);
            continue;
        }
        balance->own = own - balance->own_before;
        counted += balance->own + MAX(children, 0);
        i++;
    }
    account->counted = MAX(account->counted, counted);
}

static void add_missing(struct cpu_account *account, struct sample_stream *stream, pid_t pid,
                        int64_t missing)
{
    struct made_sample sample = {.thread = {pid, pid},
                                 .time = clock_ns(CLOCK_MONOTONIC),
                                 .period = account->period,
                                 .mark = MARK_UNSAMPLED};
    int64_t periods = missing / (int64_t)account->period;
    for (int64_t i = 0; i < periods && periods > SLACK_PERIODS; i++) {
        stream_add_sample(stream, sample);
        account->shown += (int64_t)account->period;
    }
}

void cpu_account_settle(struct cpu_account *account, struct sample_stream *stream, int64_t counted)
{
    if (account->period == 0)
        return;
    for (size_t i = 0; i < pid_table_count(&account->processes); i++) {
        struct balance *balance = pid_table_at(&account->processes, i);
        int64_t shown = account->shown;
        /* Short processes pass the rest of a period on to each other, so the sum has the last word.
         */
        add_missing(account, stream, balance->pid,
                    MIN(balance->own - balance->shown, account->counted - shown));
        balance->shown += account->shown - shown;
    }
    add_missing(account, stream, account->first, counted - account->shown);
}

void cpu_account_leave_a_sample(const struct cpu_account *account, struct sample_stream *stream)
{
    if (account->shown == 0)
        stream_add_sample(stream, (struct made_sample){.thread = {account->first, account->first},
                                                       .time = clock_ns(CLOCK_MONOTONIC),
                                                       .period = (uint64_t)MAX(account->counted, 1),
                                                       .mark = MARK_UNSAMPLED});
}
