#include "cli/options.h"

#include "cli/values.h"

#define SETS(how, member) .apply = (how), .field = REQUEST_FIELD(member)
#define FLAG(member) SETS(set_flag, member)
#define CHOICE(member, list) SETS(set_choice, member), .choice = (list)
#define SVG(how, member) .commands = FOR(COMMAND_SVG), SETS(how, member)
#define RECORD(how, member) .commands = FOR(COMMAND_RECORD), SETS(how, member)
#define STEP(kind) SETS(add_step, query.steps), .parameter = (kind)

static const struct option_entry options[] = {
    {.heading = "Record",
     .name = "all-cpus",
     .letter = 'a',
     .help = "record the whole system",
     RECORD(set_flag, record.all_cpus)},
    {.name = "attach",
     .letter = 'p',
     .value = "PID",
     .help = "record a running process, which keeps running afterwards",
     RECORD(set_text, record.pids)},
    {.name = "freq",
     .letter = 'F',
     .value = "HZ",
     .help = "samples a second (997; with -a, 99)",
     RECORD(set_text, record.frequency)},
    {.name = "sample-event",
     .letter = 'e',
     .value = "EVENT",
     .help = "the event to sample, as 'perf list' names it",
     RECORD(set_text, record.event)},
    {.name = "call-graph",
     .value = "HOW",
     .help = "how perf finds the callers: fp (the default), dwarf or lbr",
     RECORD(set_text, record.call_graph)},
    {.name = "duration",
     .value = "SECONDS",
     .help = "stop recording after this long",
     RECORD(set_positive, record.duration)},
    {.name = "save",
     .value = "FILE",
     .help = "keep the recording, in perf's own format",
     RECORD(set_text, save)},

    {.heading = "Output",
     .name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write to FILE instead of standard output",
     SETS(set_text, output)},
    {.name = "width",
     .value = "N",
     .help = "the width in columns",
     .commands = FOR(COMMAND_BROWSE) | FOR(COMMAND_DIFF) | FOR(COMMAND_PRINT) | FOR(COMMAND_RECORD),
     SETS(set_integer, width),
     .parameter = 20},

    {.name = "json",
     .help = "write JSON",
     .commands = FOR(COMMAND_TOP) | FOR(COMMAND_INFO),
     FLAG(json)},
    {.name = "sort",
     .value = "KEY",
     .help = "the order of the rows",
     .commands = FOR(COMMAND_TOP),
     CHOICE(sort, sort_choice)},
    {.name = "limit",
     .value = "N",
     .help = "the number of rows; 0 for all (20; in JSON all)",
     .commands = FOR(COMMAND_TOP),
     SETS(set_integer, limit)},
    {.name = "fail-above",
     .value = "PCT",
     .help = "exit with 3 if a function or the total grew, beyond noise, by more than PCT percent "
             "of the total before",
     .commands = FOR(COMMAND_TOP),
     .apply = set_fail_above},

    {.heading = "Input",
     .name = "format",
     .value = "NAME",
     .help = "read this format instead of detecting it",
     SETS(set_format, read.format),
     .choice = format_choice},
    {.name = "strict", .help = "an unrecognised line is an error", FLAG(read.strict)},
    {.name = "weights",
     .value = "samples",
     .help = "the weights of folded stacks are sample counts",
     SETS(set_weights, read.weights_are_samples),
     .choice = weights_choice},

    {.name = "window",
     .value = "SECONDS",
     .help = "keep only the most recent samples",
     SETS(set_positive, read.window)},
    {.name = "jobs",
     .value = "N",
     .help = "read a large file with at most N threads (the number of cores)",
     SETS(set_integer, read.jobs),
     .parameter = 1},
    {.name = "max-memory",
     .value = "SIZE",
     .help = "stop rather than use more, such as 512M (three quarters of what is available)",
     .apply = set_memory},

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
    {.name = "time",
     .value = "FROM-TO",
     .help = "seconds from the first sample, or percentages: 1.5-3, 10%-50%, 2-",
     SETS(set_time, query.time)},
    {.name = "thread",
     .value = "RE",
     .help = "the threads whose \"comm pid/tid\" matches",
     SETS(set_pattern, query.thread)},
    {.name = "cpu",
     .value = "LIST",
     .help = "these CPUs, such as 0,2-3",
     SETS(set_cpus, query.cpus)},
    {.name = "no-idle",
     .help = "drop the idle task, as the browser does by default",
     SETS(set_constant, query.idle),
     .parameter = IDLE_HIDDEN},
    {.name = "idle",
     .help = "keep the idle task",
     SETS(set_constant, query.idle),
     .parameter = IDLE_SHOWN},

    {.heading = "Reshape stacks, in the order given",
     .name = "focus",
     .value = "RE",
     .help = "keep the stacks that contain a match",
     STEP(STEP_FOCUS)},
    {.name = "ignore",
     .value = "RE",
     .help = "drop the stacks that contain a match",
     STEP(STEP_IGNORE)},
    {.name = "hide",
     .value = "RE",
     .help = "remove matching frames; their cost goes to the caller",
     STEP(STEP_HIDE)},
    {.name = "show-from",
     .value = "RE",
     .help = "start each stack at its outermost match",
     STEP(STEP_SHOW_FROM)},
    {.name = "collapse-recursion",
     .help = "make one frame of a function that calls itself",
     STEP(STEP_COLLAPSE_RECURSION)},
    {.name = "by-module", .help = "replace functions with their modules", STEP(STEP_BY_MODULE)},
    {.name = "reverse", .help = "bottom-up: start each stack at its leaf", STEP(STEP_REVERSE)},

    {.heading = "Compare",
     .name = "base",
     .value = "FILE",
     .help = "compare with FILE as 'before'; repeat it for several runs",
     SETS(add_base, files)},
    {.name = "base-time",
     .value = "RANGE",
     .help = "take FROM-TO, or 'rest' for all but --time, as 'before'",
     SETS(set_time, query.base_time),
     .parameter = true},
    {.name = "normalize",
     .value = "HOW",
     .help = "scale 'before' to 'after': none, total, duration, or ops=A:B for A operations before "
             "and B after",
     SETS(set_normalization, query.normalization)},
    {.name = "layout",
     .value = "NAME",
     .help = "how the two sides share the screen",
     CHOICE(show.panes, panes_name)},
    {.name = "swap", .help = "swap before and after", FLAG(query.swapped)},
    {.name = "strip-hex",
     .help = "ignore hexadecimal addresses when matching names",
     FLAG(query.strip_hex)},

    {.heading = "Present",
     .name = "view",
     .value = "NAME",
     .help = "the view to start in",
     CHOICE(show.view, view_name)},
    {.name = "select",
     .value = "NAME",
     .help = "the function to start on",
     SETS(set_text, show.select)},
    {.name = "inverted", .help = "an icicle graph, with the root at the top", FLAG(show.inverted)},
    {.name = "self", .help = "show self weight instead of inclusive", FLAG(show.self)},
    {.name = "chains",
     .value = "WHEN",
     .help = "fold chains and recursion into one row",
     CHOICE(show.chains, chains_name)},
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
     SETS(set_colors, show.colors),
     .choice = colors_choice},
    {.name = "color", .value = "NAME", SETS(set_colors, show.colors), .choice = colors_choice},
    {.name = "order",
     .value = "KEY",
     .help = "the order of siblings",
     SETS(set_order, show.order),
     .choice = order_name},
    {.name = "ascii", .help = "draw with ASCII characters only", FLAG(show.ascii)},
    {.name = "no-mouse", .help = "leave the mouse to the terminal", FLAG(show.no_mouse)},

    {.heading = "The picture, as in flamegraph.pl",
     .name = "title",
     .value = "TEXT",
     .help = "the title",
     SVG(set_text, svg.title)},
    {.name = "subtitle", .value = "TEXT", .help = "a second title", SVG(set_text, svg.subtitle)},
    {.name = "notes",
     .value = "TEXT",
     .help = "text to embed without showing it",
     SVG(set_text, svg.notes)},
    {.name = "width",
     .value = "PIXELS",
     .help = "the width of the picture (1200)",
     SVG(set_integer, svg.width),
     .parameter = 40},
    {.name = "height",
     .value = "PIXELS",
     .help = "the height of a frame (16)",
     SVG(set_integer, svg.frame_height),
     .parameter = 1},
    {.name = "minwidth",
     .value = "PIXELS[%]",
     .help = "leave out narrower frames (0.1)",
     SVG(set_min_width, svg.min_width)},
    {.name = "fonttype", .value = "FONT", .help = "the font (Verdana)", SVG(set_text, svg.font)},
    {.name = "fontsize",
     .value = "PIXELS",
     .help = "its size (12)",
     SVG(set_positive, svg.font_size),
     .parameter = 1000},
    {.name = "fontwidth",
     .value = "RATIO",
     .help = "its average width, relative to the size (0.59)",
     SVG(set_positive, svg.font_width),
     .parameter = 10},
    {.name = "countname",
     .value = "TEXT",
     .help = "show plain weights, with this as their unit",
     SVG(set_text, svg.count_name)},
    {.name = "nametype",
     .value = "TEXT",
     .help = "what names are (Function:)",
     SVG(set_text, svg.name_type)},
    {.name = "bgcolors",
     .value = "COLOUR",
     .help = "the background: yellow, blue, green, grey or #rrggbb",
     SVG(set_background, svg.background)},
    {.name = "bgcolor", .value = "COLOUR", SVG(set_background, svg.background)},
    {.name = "hash", .help = "shade the classic palettes by name", SVG(set_flag, svg_hash)},
    {.name = "random", .help = "shade the classic palettes at random", SVG(set_flag, svg.random)},
    {.name = "cp",
     .help = "take colours from ./palette.map, and add new ones to it",
     SVG(set_flag, svg_keep_colors)},
    {.name = "flamechart",
     .help = "keep the input's order, merging only neighbours",
     SVG(set_flag, svg.flame_chart)},
    {.name = "negate", .help = "swap red and blue in a comparison", SVG(set_flag, svg.negate)},
    {.name = "total",
     .value = "WEIGHT",
     .help = "the weight that fills the width, to compare pictures",
     SVG(set_positive, svg.total)},
    {.name = "factor",
     .value = "N",
     .help = "multiply the weights that are shown",
     SVG(set_positive, svg.factor)},

    {.heading = "Other", .name = "help", .letter = 'h', .help = "show this help", FLAG(help)},
    {.name = "version", .letter = 'V', .help = "show the version", FLAG(version)},
};

const struct option_entry *option_at(size_t index)
{
    return index < COUNT_OF(options) ? &options[index] : NULL;
}

const struct option_entry *option_by_name(struct span name, enum command command)
{
    const struct option_entry *found = NULL;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (span_is(name, options[i].name) && (!found || option_applies_to(&options[i], command)))
            found = &options[i];
    }
    return found;
}

const struct option_entry *option_by_letter(char letter)
{
    for (size_t i = 0; letter && i < COUNT_OF(options); i++) {
        if (options[i].letter == letter)
            return &options[i];
    }
    return NULL;
}

const struct option_entry *option_by_field(size_t field)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].field == field)
            return &options[i];
    }
    return NULL;
}

const struct option_entry *option_by_parameter(size_t field, int parameter)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].field == field && options[i].parameter == parameter)
            return &options[i];
    }
    return NULL;
}
