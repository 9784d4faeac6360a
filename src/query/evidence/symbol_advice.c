#include "query/evidence/symbol_advice.h"

#include "symbols/package.h"

#define BUILD_REMEDY "build with cc -g, without -s or strip, and record again"
#define KALLSYMS_REMEDY "sudo cat /proc/kallsyms > kallsyms; then give --kallsyms kallsyms"
#define PACKAGE_REMEDY "install the debug symbols of its package, and open perf.data again"

/* What the inputs say of a module; only its name if they say nothing. */
static struct module find_module(const struct selection *selection, struct span name)
{
    const struct profile *profile = selection->profile;
    struct module found = {.path = "", .build_id = ""};
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct module *module = &profile->modules.items[i];
        bool used = selection_uses(selection, module->input, SIDE_MAIN) ||
                    selection_uses(selection, module->input, SIDE_BASE);
        if (used && module->state >= found.state &&
            span_equal(span_basename(span_of(module->path)), name))
            found = *module;
    }
    return found;
}

static struct symbol_advice advise(const char *cause, const char *remedy)
{
    return (struct symbol_advice){cause, remedy, NULL};
}

static struct symbol_advice advise_on_kernel(struct module module)
{
    if (module.state == MODULE_MISSING)
        return advise("It was recorded under another kernel, or before the last boot.",
                      "on that machine, " KALLSYMS_REMEDY);
    if (module.state == MODULE_DIFFERENT)
        return advise("The file given as --kallsyms is of another build of the kernel.",
                      "under the recorded kernel, " KALLSYMS_REMEDY);
    return advise("The kernel hides its addresses.",
                  "sudo sysctl kernel.kptr_restrict=0, and record again");
}

static struct symbol_advice advise_on_file(struct module module, struct span name)
{
    struct span path = span_of(module.path);
    switch (module.state) {
    case MODULE_MISSING:
        return advise("The file is not on this machine.",
                      "copy it from the recorded machine to the same path under a folder, and give "
                      "that as --symfs");
    case MODULE_DIFFERENT:
        return advise(
            "The file here is another build than the recorded one.",
            "record again, or put the recorded build in a folder and give that as --symfs");
    case MODULE_DOUBTFUL:
        return advise(
            "The recording has no build id for it, and the file here is newer or another one.",
            "record again; or, if it is the same build, give --symfs /");
    default:
        break;
    }
    if (span_starts(name, "python") || span_starts(name, "libpython"))
        return advise(
            "The interpreter is stripped, and its stacks would not name Python's functions anyway.",
            PYTHON_REMEDY);
    if (package_may_own(path))
        return (struct symbol_advice){"The distribution ships it without symbols.", PACKAGE_REMEDY,
                                      module.path};
    if (frame_kind_of_module(name) == KIND_LIBRARY)
        return advise("The library is stripped of its symbols.",
                      path.length ? "use a build of it that is not stripped, and record again"
                                  : PACKAGE_REMEDY);
    return advise(module.state == MODULE_FOUND
                      ? "The program is stripped."
                      : "The program is stripped, or was rebuilt after the recording.",
                  path.length ? BUILD_REMEDY
                              : "if it is yours, " BUILD_REMEDY
                                "; otherwise install its debug symbols");
}

struct symbol_advice symbol_advice_for(const struct selection *selection, struct span module)
{
    enum frame_kind kind = frame_kind_of_module(module);
    if (kind == KIND_KERNEL)
        return advise_on_kernel(find_module(selection, module));
    if (module.length == 0 || kind == KIND_JIT || span_contains(module, "anon"))
        return advise("Probably JIT code without a symbol map, or a file that has since gone.",
                      "node --perf-basic-prof, or java -XX:+UnlockDiagnosticVMOptions "
                      "-XX:+DumpPerfMapAtExit");
    if (span_is(module, "[vdso]"))
        return advise("The kernel's code for reading the clock names only its entry points.",
                      "--hide '^\\[\\[vdso' gives its cost to the callers");
    return advise_on_file(find_module(selection, module), module);
}

static const char *line_remedy_for_program(const struct analysis *analysis, uint32_t module)
{
    const struct profile *profile = analysis->profile;
    enum module_state state =
        module == NO_ID ? MODULE_UNSOUGHT : profile->modules.items[module].state;
    if (state == MODULE_MISSING)
        return "the program is not here; copy it under a folder, and give that as --symfs";
    if (state == MODULE_DIFFERENT || state == MODULE_DOUBTFUL)
        return "the program has changed since; record again, or give the recorded build with "
               "--symfs";
    enum line_obstacle obstacle = line_table_obstacle(analysis->lines, profile, module);
    if (obstacle == OBSTACLE_CHANGED_FILE)
        return "the program has changed while the profile was open; record --save keeps a copy";
    if (obstacle == OBSTACLE_COMPRESSION)
        return "this elfutils cannot read the compression of the debug sections; build with "
               "-gz=zlib, and record again";
    return "build with -g (Cargo: debug = true; Go: without -s and -w), or install the debug "
           "symbols of its package";
}

/* For NO_ID, the side's first input; NULL if it has none. */
static const struct input *input_of(const struct analysis *analysis, enum side side,
                                    uint32_t module)
{
    const struct profile *profile = analysis->profile;
    if (module != NO_ID)
        return &profile->inputs.items[profile->modules.items[module].input];
    for (uint32_t input = 0; input < profile->inputs.count; input++) {
        if (selection_uses(&analysis->selection, input, side))
            return &profile->inputs.items[input];
    }
    return NULL;
}

const char *line_remedy(const struct analysis *analysis, enum side side, uint32_t module)
{
    const struct input *input = input_of(analysis, side, module);
    if (input && input->from_perf && input->lines == 0)
        return line_remedy_for_program(analysis, module);
    if (input && input->from_perf)
        return "open perf.data itself, or give perf script -F +srcline --full-source-path";
    return "they come from perf.data of a build with -g, pprof, Callgrind, JFR, jstack, and the "
           "profilers of Python and Node";
}
