#include "cli/options.h"

#include "cli/values.h"

#define SETS(how, member) .apply = (how), .field = offsetof(struct request, member)
#define FLAG(member) SETS(set_flag, member)
#define CHOICE(member, list) SETS(set_choice, member), .choice = (list)
#define STEP(kind) .apply = add_step, .parameter = (kind)

static const struct option options[] = {
    {.heading = "Output",
     .name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write to FILE instead of standard output",
     SETS(set_text, output)},
    {.name = "width",
     .value = "N",
     .help = "the width in columns",
     .commands = FOR(COMMAND_BROWSE) | FOR(COMMAND_PRINT),
     SETS(set_integer, width),
     .parameter = 20},

    {.heading = "Input",
     .name = "format",
     .value = "NAME",
     .help = "read this format instead of finding it from the content",
     .apply = set_format,
     .choice = format_choice},
    {.name = "strict", .help = "an unrecognised line is an error", FLAG(read.strict)},
    {.name = "weights",
     .value = "samples",
     .help = "the weights of folded stacks are sample counts",
     .apply = set_weights,
     .choice = weights_choice},

    {.heading = "Naming, as in stackcollapse-perf.pl",
     .name = "pid",
     .help = "add the pid to the process name",
     FLAG(read.naming.pid)},
    {.name = "tid", .help = "add the pid and tid to the process name", FLAG(read.naming.tid)},
    {.name = "kernel", .help = "mark kernel functions with _[k]", FLAG(read.naming.kernel)},
    {.name = "jit", .help = "mark JIT-compiled functions with _[j]", FLAG(read.naming.jit)},
    {.name = "all", .help = "both --kernel and --jit", SETS(set_all_marks, read.naming.kernel)},
    {.name = "addrs", .help = "name unknown symbols by address", FLAG(read.naming.addrs)},
    {.name = "no-comm", .help = "leave out the process frame", FLAG(read.naming.no_comm)},

    {.heading = "Select samples",
     .name = "event",
     .value = "NAME[,NAME]",
     .help = "take this event instead of the first; several are added",
     SETS(set_text, query.events)},
    {.name = "event-filter", .value = "NAME[,NAME]", SETS(set_text, query.events)},
    {.name = "no-idle",
     .help = "drop the idle task, as the browser does by default",
     SETS(set_constant, query.idle),
     .parameter = IDLE_HIDDEN},
    {.name = "idle",
     .help = "keep the idle task",
     SETS(set_constant, query.idle),
     .parameter = IDLE_SHOWN},

    {.heading = "Reshape stacks, in the order given",
     .name = "reverse",
     .help = "bottom-up: start each stack at its leaf",
     STEP(STEP_REVERSE)},

    {.heading = "Present",
     .name = "inverted",
     .help = "an icicle graph, with the root at the top",
     FLAG(show.inverted)},
    {.name = "self", .help = "show self weight instead of inclusive", FLAG(show.self)},
    {.name = "chains",
     .value = "WHEN",
     .help = "fold chains and recursion into one row",
     CHOICE(show.chains, chains_choice)},
    {.name = "search",
     .value = "RE",
     .help = "highlight the frames that match",
     SETS(set_pattern, show.search)},
    {.name = "zoom",
     .value = "'A;B;C'",
     .help = "zoom in on this stack",
     SETS(set_text, show.zoom)},
    {.name = "colors",
     .value = "NAME",
     .help = "what colour stands for",
     CHOICE(show.colors, colors_choice)},
    {.name = "order",
     .value = "KEY",
     .help = "the order of siblings",
     CHOICE(show.order, order_choice)},
    {.name = "ascii", .help = "draw with ASCII characters only", FLAG(show.ascii)},
    {.name = "no-mouse", .help = "leave the mouse to the terminal", FLAG(show.no_mouse)},

    {.heading = "Other", .name = "help", .letter = 'h', .help = "show this help", FLAG(help)},
    {.name = "version", .letter = 'V', .help = "show the version", FLAG(version)},
};

const struct option *option_at(size_t index)
{
    return index < COUNT_OF(options) ? &options[index] : NULL;
}
