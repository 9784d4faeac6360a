#include "model/frame_flags.h"

#include "base/memory.h"
#include "model/symbol.h"

/* A final '*' stands for any text. A leading '~' stands for any number of underscores. */
static const struct {
    const char *pattern;
    enum frame_flag flag;
} table[] = {
    {UNKNOWN_NAME, FRAME_UNKNOWN},
    {"[lib*", FRAME_NAMELESS_LIBRARY},
    {TRUNCATED_NAME, FRAME_TRUNCATED},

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

    {"~pthread_mutex_lock*", FRAME_LOCK},
    {"~pthread_rwlock_*", FRAME_LOCK},
    {"~lll_lock_wait*", FRAME_LOCK},

    {"_PyEval_EvalFrameDefault", FRAME_INTERPRETER},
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
    return pattern[at] == '*' || (at == name.length && !pattern[at]);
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

unsigned frame_flags_of_name(struct span name)
{
    /* glibc's symbols have versions, and its debug information has internal aliases. */
    name = symbol_unmarked(name);
    if (!span_ends(name, "@plt"))
        name = span_head(name, span_find_byte(name, '@'));
    span_drop_prefix(&name, "__GI_");
    struct span bare = span_from(name, span_count(name, is_underscore));

    unsigned flags = is_idle_task(name) ? FRAME_IDLE_TASK : 0;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *pattern = table[i].pattern;
        if (*pattern == '~' ? matches(pattern + 1, bare) : matches(pattern, name))
            flags |= table[i].flag;
    }
    return flags;
}
