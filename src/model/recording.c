#include "model/recording.h"

#include <inttypes.h>
#include <signal.h>

#include "base/memory.h"
#include "base/system/child.h"
#include "base/system/clock.h"

/* Leaves room for sums of times. */
#define LARGEST_TIME ((uint64_t)INT64_MAX / 2)

enum fact_type {
    FACT_TEXT,
    FACT_KEYWORD, /* an enum */
    FACT_FLAG,
    FACT_COUNT,
    FACT_TIME,
};

enum merging {
    KEEP_FIRST,
    KEEP_LARGEST,
    ADD_UP,
};

enum subject {
    OF_RUN,
    OF_FILE,
};

static const char *const profilers[PROFILERS + 1] = {
    "other", "perf", "jfr", "jfr-text", "ncflame", "ncflame-ptrace", "ncflame-heap"};
static const char *const scopes[SCOPES + 1] = {"unknown", "command", "process", "system"};
static const char *const callers[CALLERS_KINDS + 1] = {"given",    "marked",    "not-recorded",
                                                       "left-out", "unchecked", "unwound"};
static const char *const names[NAMES_KINDS + 1] = {"given", "exported", "from-files", "converted"};
static const char *const triggers[TRIGGER_KINDS + 1] = {"none", "end", "signal", "wait"};

#define AT(member) offsetof(struct recording, member)

static const struct fact {
    const char *key;
    size_t offset;
    enum fact_type type;
    enum merging merging;
    enum subject subject;
    const char *const *keywords; /* ended by NULL */
} table[] = {
    {"profiler", AT(profiler), FACT_KEYWORD, KEEP_FIRST, OF_FILE, profilers},
    {"profiler_version", AT(version), FACT_TEXT, KEEP_FIRST, OF_FILE, NULL},
    {"command", AT(command), FACT_TEXT, KEEP_FIRST, OF_FILE, NULL},
    {"program", AT(program), FACT_TEXT, KEEP_FIRST, OF_RUN, NULL},
    {"filters", AT(filters), FACT_TEXT, KEEP_FIRST, OF_FILE, NULL},
    {"scope", AT(scope), FACT_KEYWORD, KEEP_LARGEST, OF_RUN, scopes},
    {"modified", AT(modified), FACT_TIME, KEEP_LARGEST, OF_FILE, NULL},
    {"duration", AT(duration), FACT_TIME, ADD_UP, OF_FILE, NULL},
    {"wall_ns", AT(wall_ns), FACT_TIME, ADD_UP, OF_RUN, NULL},
    {"cpu_ns", AT(cpu_ns), FACT_TIME, ADD_UP, OF_RUN, NULL},
    {"peak_memory", AT(peak_memory), FACT_COUNT, KEEP_LARGEST, OF_RUN, NULL},
    {"wall_clock", AT(clock.wall), FACT_TIME, KEEP_FIRST, OF_RUN, NULL},
    {"sample_clock", AT(clock.samples), FACT_TIME, KEEP_FIRST, OF_RUN, NULL},
    {"trigger", AT(trigger.kind), FACT_KEYWORD, KEEP_FIRST, OF_RUN, triggers},
    {"trigger_time", AT(trigger.time), FACT_TIME, KEEP_FIRST, OF_RUN, NULL},
    {"trigger_tid", AT(trigger.tid), FACT_COUNT, KEEP_FIRST, OF_RUN, NULL},
    {"ended", AT(ending.is_known), FACT_FLAG, KEEP_LARGEST, OF_RUN, NULL},
    {"exit_status", AT(ending.status), FACT_COUNT, KEEP_FIRST, OF_RUN, NULL},
    {"frequency", AT(sampling.frequency), FACT_COUNT, KEEP_LARGEST, OF_RUN, NULL},
    {"period", AT(sampling.period), FACT_COUNT, KEEP_LARGEST, OF_RUN, NULL},
    {"chosen_buffer", AT(sampling.has_chosen_buffer), FACT_FLAG, KEEP_LARGEST, OF_RUN, NULL},
    {"user_only", AT(sampling.is_user_only), FACT_FLAG, KEEP_LARGEST, OF_RUN, NULL},
    {"shed_stacks", AT(losses.wait_stacks), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"lost_samples", AT(losses.records), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"kept_records", AT(losses.kept), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"throttles", AT(losses.throttles), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"callers", AT(stacks.callers), FACT_KEYWORD, KEEP_LARGEST, OF_RUN, callers},
    {"names", AT(stacks.names), FACT_KEYWORD, KEEP_LARGEST, OF_FILE, names},
    {"stack_copy", AT(stacks.copy_size), FACT_COUNT, KEEP_LARGEST, OF_RUN, NULL},
    {"stacks_outgrown", AT(stacks.outgrown), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"stacks_lost", AT(stacks.lost), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"python_obstacle", AT(stacks.python_obstacle), FACT_TEXT, KEEP_FIRST, OF_RUN, NULL},
    {"estimated", AT(stacks.estimated), FACT_FLAG, KEEP_LARGEST, OF_RUN, NULL},
    {"heap_period", AT(heap.period), FACT_COUNT, KEEP_LARGEST, OF_RUN, NULL},
    {"heap_resident", AT(heap.resident), FACT_COUNT, KEEP_LARGEST, OF_RUN, NULL},
    {"heap_lapses", AT(heap.lapses), FACT_COUNT, ADD_UP, OF_RUN, NULL},
    {"heap_peak_time", AT(heap.peak_time), FACT_TIME, KEEP_FIRST, OF_FILE, NULL},
    {"lines", AT(text.lines), FACT_COUNT, ADD_UP, OF_FILE, NULL},
    {"skipped_lines", AT(text.skipped), FACT_COUNT, ADD_UP, OF_FILE, NULL},
    {"first_skipped_line", AT(text.first_skipped), FACT_COUNT, KEEP_FIRST, OF_FILE, NULL},
};

_Static_assert(sizeof(enum recording_scope) == sizeof(unsigned),
               "keywords are accessed as unsigned");

const char *scope_name(enum recording_scope scope)
{
    return scope == SCOPE_UNKNOWN ? NULL : scopes[scope];
}

const char *trigger_name(enum trigger_kind kind)
{
    return kind == TRIGGER_NONE ? NULL : triggers[kind];
}

struct clock_reading clock_reading_now(void)
{
    enum {
        MOST_TRIES = 3,
        LONGEST_READING_NS = 100000, /* unless the thread was preempted */
    };
    struct clock_reading reading = {0};
    for (int i = 0; i < MOST_TRIES; i++) {
        reading.samples = clock_ns(CLOCK_MONOTONIC);
        reading.wall = clock_ns(CLOCK_REALTIME);
        if (clock_ns(CLOCK_MONOTONIC) - reading.samples < LONGEST_READING_NS)
            break;
    }
    return reading;
}

void recording_append_ending(struct buffer *out, const struct recording *recording)
{
    uint64_t status = recording->ending.status;
    buffer_printf(out, "ended with status %" PRIu64, status);
    if (status > SIGNAL_STATUS && status < SIGNAL_STATUS + NSIG)
        buffer_printf(out, " (%s)", strsignal((int)(status - SIGNAL_STATUS)));
}

static const char *text_of(const struct recording *recording, const struct fact *fact)
{
    const void *member = (const char *)recording + fact->offset;
    return *(const char *const *)member;
}

static void set_text(struct recording *recording, const struct fact *fact, const char *text)
{
    void *member = (char *)recording + fact->offset;
    *(const char **)member = text;
}

static uint64_t number_of(const struct recording *recording, const struct fact *fact)
{
    const void *member = (const char *)recording + fact->offset;
    if (fact->type == FACT_KEYWORD)
        return *(const unsigned *)member;
    if (fact->type == FACT_FLAG)
        return *(const bool *)member;
    return fact->type == FACT_TIME ? (uint64_t)MAX(*(const int64_t *)member, 0)
                                   : *(const uint64_t *)member;
}

static void set_number(struct recording *recording, const struct fact *fact, uint64_t number)
{
    void *member = (char *)recording + fact->offset;
    if (fact->type == FACT_KEYWORD)
        *(unsigned *)member = (unsigned)number;
    else if (fact->type == FACT_FLAG)
        *(bool *)member = number != 0;
    else if (fact->type == FACT_TIME)
        *(int64_t *)member = (int64_t)MIN(number, LARGEST_TIME);
    else
        *(uint64_t *)member = number;
}

static uint64_t merged(enum merging merging, uint64_t first, uint64_t second)
{
    if (merging == ADD_UP)
        return first + MIN(second, UINT64_MAX - first);
    return merging == KEEP_FIRST && first ? first : MAX(first, second);
}

void recording_merge(struct recording *sum, const struct recording *part, struct arena *texts)
{
    for (const struct fact *fact = table; fact < table + COUNT_OF(table); fact++) {
        if (fact->type != FACT_TEXT) {
            set_number(sum, fact,
                       merged(fact->merging, number_of(sum, fact), number_of(part, fact)));
            continue;
        }
        const char *text = text_of(part, fact);
        if (text && !text_of(sum, fact))
            set_text(sum, fact, texts ? arena_copy(texts, span_of(text)).data : text);
    }
}

static bool is_known(const struct recording *recording, const struct fact *fact)
{
    return fact->type == FACT_TEXT ? text_of(recording, fact) != NULL
                                   : number_of(recording, fact) != 0;
}

bool recording_next_fact(const struct recording *recording, struct stated_fact *stated)
{
    while (stated->next < COUNT_OF(table) && !is_known(recording, &table[stated->next]))
        stated->next++;
    if (stated->next == COUNT_OF(table)) {
        buffer_free(&stated->value);
        return false;
    }
    const struct fact *fact = &table[stated->next++];
    stated->key = fact->key;
    stated->is_text = fact->type == FACT_TEXT;
    stated->is_of_run = fact->subject == OF_RUN;
    stated->value.length = 0;
    if (fact->type == FACT_TEXT)
        buffer_add(&stated->value, text_of(recording, fact));
    else if (fact->type == FACT_KEYWORD)
        buffer_add(&stated->value, fact->keywords[number_of(recording, fact)]);
    else
        buffer_printf(&stated->value, "%" PRIu64, number_of(recording, fact));
    return true;
}

static bool parse_number(const struct fact *fact, struct span value, uint64_t *number)
{
    if (fact->type != FACT_KEYWORD)
        return span_to_u64(value, number);
    for (*number = 0; fact->keywords[*number]; ++*number) {
        if (span_is(value, fact->keywords[*number]))
            return true;
    }
    return false;
}

void recording_set_fact(struct recording *recording, struct span key, struct span value,
                        struct arena *texts)
{
    for (const struct fact *fact = table; fact < table + COUNT_OF(table); fact++) {
        uint64_t number = 0;
        if (!span_is(key, fact->key))
            continue;
        if (fact->type == FACT_TEXT)
            set_text(recording, fact, arena_copy(texts, value).data);
        else if (parse_number(fact, value, &number))
            set_number(recording, fact, number);
    }
}
