#include "query/evidence/runtimes.h"

static const struct {
    const char *program;
    const char *library;    /* the start of its name */
    const char *map_option; /* makes it write a perf map */
    const char *map_remedy;
} runtimes[RUNTIME_COUNT] = {
    [RUNTIME_NONE] = {.map_remedy = "have its runtime write /tmp/perf-PID.map, as Node's "
                                    "--perf-basic-prof does"},
    [RUNTIME_PYTHON] = {"python", "libpython", "-X perf",
                        "record with " PYTHON_COMMAND ", whose own samplers name them"},
    [RUNTIME_JAVA] = {"java", "libjvm.", "+DumpPerfMapAtExit",
                      "record java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"},
    [RUNTIME_NODE] = {"node", "libnode.", "--perf-basic-prof", "record node --perf-basic-prof"},
    [RUNTIME_DOTNET] = {"dotnet", "libcoreclr.", "DOTNET_PerfMapEnabled",
                        "record with DOTNET_PerfMapEnabled=1 in the environment"},
};

/* "python3.12" is Python, but "node_exporter" is not Node. */
static bool is_program(struct span name, const char *program)
{
    return span_drop_prefix(&name, program) && (name.length == 0 || is_digit(name.data[0]));
}

static bool was_run_with(const struct recording *recording, const char *option)
{
    return span_contains(span_of(recording->program), option);
}

enum runtime runtime_named(struct span name)
{
    for (enum runtime runtime = RUNTIME_NONE + 1; runtime < RUNTIME_COUNT; runtime++) {
        if (is_program(name, runtimes[runtime].program) ||
            span_starts(name, runtimes[runtime].library))
            return runtime;
    }
    return RUNTIME_NONE;
}

const char *runtime_map_remedy(enum runtime runtime, const struct recording *recording)
{
    if (runtime == RUNTIME_PYTHON && recording->stacks.python_obstacle)
        return recording->stacks.python_obstacle;
    if (runtime == RUNTIME_PYTHON && recording_reads_python(recording))
        return "a thread's first milliseconds, its short waits and wakers cannot be read; record "
               "for longer, or use Python 3.10 or older";
    if (runtime == RUNTIME_NONE || !was_run_with(recording, runtimes[runtime].map_option))
        return runtimes[runtime].map_remedy;
    return "its map was asked for; let the program end by itself, and open the recording where "
           "/tmp/perf-PID.map is";
}

const char *runtime_unwind_remedy(enum runtime runtime, const struct recording *recording)
{
    if (runtime == RUNTIME_JAVA && !was_run_with(recording, "+PreserveFramePointer"))
        return "record java -XX:+PreserveFramePointer";
    if (runtime == RUNTIME_JAVA)
        return "record with async-profiler or JFR, which know the JVM's frames";
    if (runtime == RUNTIME_PYTHON && recording_reads_python(recording))
        return "leave out -X perf, which ncflame does not need";
    if (runtime == RUNTIME_PYTHON)
        return "record with " PYTHON_COMMAND;
    return "have its runtime keep frame pointers, or use that runtime's own profiler";
}
