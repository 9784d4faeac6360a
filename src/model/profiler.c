#include "model/profiler.h"

#define JFR_DEPTH_OPTION "-XX:FlightRecorderOptions:stackdepth=2048"

static const struct profiler profilers[PROFILERS] = {
    [PROFILER_OTHER] = {.version_prefix = "", .faster = "at a higher rate"},
    [PROFILER_PERF] = {.version_prefix = "perf ",
                       .faster = "faster with perf record -F 999",
                       .larger_buffer = "with a larger buffer: perf record -m 16M",
                       .with_processes = "'perf script -F +pid' would tell their processes",
                       .samples_events_apart = true,
                       .samples_only_running = true,
                       .runs_commands = true},
    [PROFILER_JFR] = {.version_prefix = "",
                      .faster = "at a higher rate",
                      .deeper_stacks = "record with java " JFR_DEPTH_OPTION
                                       ", or with a larger -j for async-profiler"},
    [PROFILER_JFR_TEXT] = {.version_prefix = "",
                           .faster = "at a higher rate",
                           .deeper_stacks = "open the .jfr file itself; if its stacks are cut too, "
                                            "record with " JFR_DEPTH_OPTION},
    [PROFILER_EVENTS] = {.version_prefix = "",
                         .faster = "faster with -F 997",
                         .samples_events_apart = true,
                         .samples_only_running = true},
    [PROFILER_STOPS] = {.version_prefix = "",
                        .faster = "where perf events are allowed",
                        .method = "It was sampled by brief ptrace stops, 99 times a second at "
                                  "most: short processes are missed, and waits are known to 10 ms.",
                        .samples_only_running = true},
    [PROFILER_HEAP] = {.version_prefix = "", .faster = "with a smaller --heap=BYTES"},
};

const struct profiler *profiler_at(enum profiler_id id)
{
    return &profilers[id];
}
