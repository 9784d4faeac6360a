#include "record/perf_failure.h"

#include <unistd.h>

#include "base/memory.h"

#define MOST_QUOTED 160U

/* Leaves out the warnings before it. That on hidden kernel symbols names perf_event_paranoid. */
static struct span complaint_in(struct span said)
{
    static const char *const starts[] = {"Workload failed", "Failed to collect '",
                                         "Permission error", "Error:", "failed to mmap"};
    said = span_head(said, span_find(said, " Usage: "));
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        for (struct span rest = said; rest.length; span_take_line(&rest)) {
            if (span_starts(rest, starts[i]))
                return rest;
        }
    }
    return said;
}

bool perf_failure_is_commands(struct span said)
{
    struct span complaint = complaint_in(said);
    struct span line = span_take_line(&complaint);
    return span_starts(line, "Workload failed") ||
           (span_starts(line, "Failed to collect '") && span_contains(line, "' workload: "));
}

static const char *remedy_for(struct span said)
{
    static const struct {
        const char *sign;
        const char *remedy;
    } remedies[] = {
        {"perf_event_paranoid", "this user may not record: run 'sudo sysctl "
                                "kernel.perf_event_paranoid=1' (0 for -a), or use sudo"},
        {"No permission", "this user may not record that; use sudo"},
        {"not found for kernel", "install the perf package for this kernel"},
        {"Workload failed", "the command cannot be run; check its name"},
        {"' workload: ", "the command cannot be run; check its name"},
        {"No such process", "there is no such process; check the pid"},
        {"create thread/CPU maps", "there is no such process; check the pid"},
        {"not supported", "the event is not supported here; try -e cpu-clock, or see 'perf list'"},
        {"doesn't support",
         "the event is not supported here; try -e cpu-clock, or see 'perf list'"},
        {"event syntax error", "there is no such event; try -e cpu-clock, or see 'perf list'"},
        {"call-graph", "--call-graph takes auto, fp, dwarf or lbr"},
        {"mmap", "perf may not lock enough memory; raise kernel.perf_event_mlock_kb"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (span_contains(said, remedies[i].sign))
            return remedies[i].remedy;
    }
    return NULL;
}

static bool asks_for_cpu_clock(const struct record_options *options)
{
    for (size_t i = 0; i < options->events.count; i++) {
        if (span_starts(span_of(options->events.items[i]), "cpu-clock"))
            return true;
    }
    return false;
}

/* In place of one that asks for what has been done. */
static const char *fit_remedy(const char *remedy, const struct record_options *options)
{
    bool refused = span_starts(span_of(remedy), "this user may not");
    if (refused && geteuid() == 0)
        return "even root may not record here: a container needs CAP_PERFMON, or "
               "kernel.perf_event_paranoid=1 on its host and a seccomp profile that allows "
               "perf_event_open";
    if (refused && options->off_cpu)
        return "--off-cpu needs root or CAP_PERFMON: use sudo, or give perf's program the "
               "capability with 'sudo setcap cap_perfmon+ep'";
    if (span_contains(span_of(remedy), "-e cpu-clock") && asks_for_cpu_clock(options))
        return "an event is unknown or not supported here; see 'perf list'";
    return remedy;
}

void perf_failure_explain(struct span said, const struct record_options *options,
                          struct error *error)
{
    struct buffer words = {0};
    for (struct span rest = complaint_in(said); rest.length;) {
        struct span line = span_take_line(&rest);
        for (struct span word; (word = span_take_word(&line)).length;) {
            buffer_separate(&words, " ");
            buffer_append(&words, word);
        }
    }
    const char *remedy = fit_remedy(remedy_for(buffer_span(&words)), options);
    error_set(error, "%s; perf said: %.*s%s", remedy ? remedy : "the recording failed",
              SPAN_ARGS(span_head(buffer_span(&words), MOST_QUOTED)),
              words.length > MOST_QUOTED ? "..." : "");
    buffer_free(&words);
}
