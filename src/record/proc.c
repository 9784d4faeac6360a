#include "record/proc.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/system/file.h"

enum {
    LONGEST_PATH = 96,
    LARGEST_FILE = 64 * 1024 * 1024,
};

/* The fields of "stat", as proc(5) numbers them. */
enum {
    STAT_PARENT = 4,
    STAT_SESSION = 6,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME,
    STAT_CHILDREN_USER_TIME,
    STAT_CHILDREN_SYSTEM_TIME,
    STAT_THREADS = 20,
    STAT_STARTED = 22,
    STAT_MAPPED,
    STAT_STACK_START = 28,
    STAT_ARGUMENTS = 48,
    STAT_FIELDS,
};

bool proc_read(struct buffer *out, pid_t pid, pid_t tid, const char *file)
{
    char path[LONGEST_PATH];
    if (tid)
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, file);
    else
        snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    return file_read(path, out, LARGEST_FILE) && out->length;
}

/* "PID (NAME) STATE PARENT GROUP SESSION ..." */
static struct proc_stat parse_stat(struct span text)
{
    size_t end = span_find_last_byte(text, ')');
    struct span name = span_from(span_head(text, end), span_find_byte(text, '(') + 1);
    struct span rest = span_from(text, end + 1);
    struct span state = span_take_word(&rest);
    uint64_t fields[STAT_FIELDS] = {0};
    for (size_t i = STAT_PARENT; i < STAT_FIELDS; i++)
        span_to_u64(span_take_word(&rest), &fields[i]);

    int64_t tick = 1000000000 / sysconf(_SC_CLK_TCK);
    struct proc_stat stat = {
        .state = (char)(state.length && state.data[0] != 'X' ? state.data[0] : 'Z'),
        .parent = (pid_t)fields[STAT_PARENT],
        .session = (pid_t)fields[STAT_SESSION],
        .cpu_ns = (int64_t)(fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME]) * tick,
        .system_ns = (int64_t)fields[STAT_SYSTEM_TIME] * tick,
        .children_cpu_ns =
            (int64_t)(fields[STAT_CHILDREN_USER_TIME] + fields[STAT_CHILDREN_SYSTEM_TIME]) * tick,
        .started_ns = (int64_t)fields[STAT_STARTED] * tick,
        .threads = fields[STAT_THREADS],
        .mapped_bytes = fields[STAT_MAPPED],
        .stack_start = fields[STAT_STACK_START],
        .arguments = fields[STAT_ARGUMENTS],
    };
    snprintf(stat.name, sizeof stat.name, "%.*s", SPAN_ARGS(name));
    return stat;
}

struct proc_stat proc_stat(pid_t pid, pid_t tid)
{
    struct buffer text = {0};
    struct proc_stat stat = {.state = 'Z'};
    if (proc_read(&text, pid, tid, "stat"))
        stat = parse_stat(buffer_span(&text));
    buffer_free(&text);
    return stat;
}

/* What follows the key, within `text`. */
static struct span status_line(struct buffer *text, pid_t pid, pid_t tid, const char *key)
{
    proc_read(text, pid, tid, "status");
    for (struct span rest = buffer_span(text); rest.length;) {
        struct span line = span_take_line(&rest);
        if (span_is(span_take_field(&line, ':'), key))
            return line;
    }
    return SPAN("");
}

int64_t proc_status(pid_t pid, pid_t tid, const char *key)
{
    struct buffer text = {0};
    uint64_t value = 0;
    struct span line = status_line(&text, pid, tid, key);
    bool found = span_to_u64(span_take_word(&line), &value);
    buffer_free(&text);
    return found ? (int64_t)value : -1;
}

/* "RUN_NS QUEUED_NS TURNS" */
struct proc_turns proc_turns(pid_t pid, pid_t tid)
{
    struct buffer text = {0};
    struct proc_turns turns = {0};
    proc_read(&text, pid, tid, "schedstat");
    struct span rest = buffer_span(&text);
    struct span line = span_take_line(&rest);
    span_to_u64(span_take_word(&line), &turns.ran_ns);
    span_to_u64(span_take_last_word(&line), &turns.count);
    buffer_free(&text);
    return turns;
}

pid_t proc_own_tid(pid_t pid, pid_t tid)
{
    struct buffer text = {0};
    uint64_t value = (uint64_t)tid;
    struct span line = status_line(&text, pid, tid, "NSpid");
    span_to_u64(span_take_last_word(&line), &value);
    buffer_free(&text);
    return (pid_t)value;
}

static bool lists_signal(pid_t pid, pid_t tid, const char *key, int number)
{
    struct buffer text = {0};
    uint64_t mask = 0;
    span_hex_to_u64(span_trim(status_line(&text, pid, tid, key)), &mask);
    buffer_free(&text);
    return mask >> (number - 1) & 1;
}

bool proc_blocks_signal(pid_t pid, pid_t tid, int number)
{
    return lists_signal(pid, tid, "SigBlk", number);
}

bool proc_ignores_signal(pid_t tid, int number)
{
    if (number == SIGCHLD || number == SIGURG || number == SIGWINCH)
        return !lists_signal(tid, tid, "SigCgt", number);
    /* A fault's signal cannot be ignored: the kernel has reset it by now. */
    return number != SIGCONT && lists_signal(tid, tid, "SigIgn", number);
}

static int compare_pids(const void *left, const void *right)
{
    return COMPARE(*(const pid_t *)left, *(const pid_t *)right);
}

void proc_list(struct pid_list *out, pid_t pid)
{
    char path[LONGEST_PATH] = "/proc";
    if (pid)
        snprintf(path, sizeof path, "/proc/%d/task", pid);
    out->count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        uint64_t id = 0;
        if (span_to_u64(span_of(entry->d_name), &id))
            ARRAY_PUSH(*out, (pid_t)id);
    }
    closedir(folder);
    ARRAY_SORT(*out, compare_pids);
}

bool proc_signal_session(pid_t leader, int number, bool spare_children)
{
    struct pid_list all = {0};
    bool any = false;
    proc_list(&all, 0);
    for (size_t i = 0; i < all.count; i++) {
        struct proc_stat process = proc_stat(all.items[i], 0);
        if (process.session != leader || all.items[i] == leader || process.state == 'Z')
            continue;
        any = true;
        if (!spare_children || process.parent != leader)
            kill(all.items[i], number);
    }
    ARRAY_FREE(all);
    return any;
}

int64_t proc_cpu_ns(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;
    return clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0
               ? nanoseconds_of(used)
               : -1;
}

int64_t proc_setting(const char *name, int64_t otherwise)
{
    char path[LONGEST_PATH];
    struct buffer text = {0};
    snprintf(path, sizeof path, "/proc/sys/kernel/%s", name);
    bool found = file_read(path, &text, LONGEST_PATH) && text.length;
    int64_t value = found ? strtoll(buffer_string(&text), NULL, 10) : otherwise;
    buffer_free(&text);
    return value;
}
