#include "cli/commands.h"

static const struct command_entry commands[COMMANDS] = {
    [COMMAND_BROWSE] =
        {"", "[FILE...]", "browse a profile; several files are merged",
         "perf record --call-graph dwarf ./prog && ncflame\trecord, then open ./perf.data\n"
         "perf script | ncflame\tread a pipe\n"
         "ncflame --search alloc app.folded.gz\topen with matches highlighted\n",
         run_browse},
    [COMMAND_DIFF] = {"diff", "BEFORE AFTER", "browse a comparison",
                      "ncflame diff old.data new.data\tthen ] goes to the largest change\n"
                      "ncflame diff --normalize total a b\tcompare shares, not amounts\n",
                      run_browse},
    [COMMAND_SVG] = {"svg", "[FILE...]", "write an interactive SVG, as flamegraph.pl does",
                     "ncflame svg -o out.svg perf.data\tin place of the whole Perl pipeline\n"
                     "ncflame svg --colors java app.folded\twith a classic palette\n",
                     run_svg},
    [COMMAND_FOLD] = {"fold", "[FILE...]", "write folded stacks, as stackcollapse-perf.pl does",
                      "perf script | ncflame fold > out.folded\tin place of the Perl script\n"
                      "ncflame fold --all --pid perf.data\twith marks and process ids\n",
                      run_fold},
    [COMMAND_TOP] = {"top", "[FILE...]", "list the functions, or the changes",
                     "ncflame top --limit 10 perf.data\tthe ten hottest functions\n"
                     "ncflame top --base a --fail-above 5 b\tfail a build that got slower\n",
                     run_top},
    [COMMAND_INFO] = {"info", "[FILE...]", "describe a profile and its problems",
                      "ncflame info perf.data\tcheck a recording\n"
                      "ncflame info --json perf.data\tthe same for a script\n",
                      run_info},
    [COMMAND_EXPORT] =
        {"export", "[FILE...] -o OUT", "write pprof or perf text, to hand on",
         "ncflame export perf.data -o app.pb.gz\topens without perf or the programs\n"
         "ncflame export --time 2-3 -o a.perf.gz\tone second, for the Firefox Profiler\n",
         run_export},
    [COMMAND_RECORD] = {"record", "[-p PID | -a | -- COMMAND...]",
                        "record, and browse while it runs",
                        "ncflame record -- ./prog input\twatch a program\n"
                        "sudo ncflame record -a --window 60\twatch the system's last minute\n"
                        "ncflame record -p 123 --save app.data\tattach, and keep the recording\n"
                        "ncflame record -o app.svg -- ./prog\tor .data, .pb.gz, .perf, .folded\n",
                        run_record},
    [COMMAND_BENCH] =
        {"bench", "BEFORE [AFTER]", "run two commands in turn, and say what changed",
         "ncflame bench './old input' './new input'\tis it slower, by how much, and where?\n"
         "ncflame bench --fail-above 2 ./old ./new\tfail a build that got slower\n"
         "ncflame bench --save runs ./old ./new\tthen 'ncflame diff runs' opens them\n",
         run_bench},
    [COMMAND_PRINT] = {"print", "[FILE...]", "write the flame graph as text",
                       "ncflame print --width 120 perf.data\tfor a log or a ticket\n", run_print},
};

const struct command_entry *command_at(enum command command)
{
    return &commands[command];
}

bool command_browses(enum command command)
{
    return commands[command].run == run_browse || command == COMMAND_RECORD ||
           command == COMMAND_BENCH;
}
