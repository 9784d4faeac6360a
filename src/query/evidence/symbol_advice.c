#include "query/evidence/symbol_advice.h"

#include "symbols/dwarf/package.h"

#define BUILD_REMEDY "build without -s or strip, and record again"
#define KALLSYMS_REMEDY "sudo cat /proc/kallsyms > kallsyms; then give --kallsyms kallsyms"

/* The facts that a remedy rests on. */
struct subject {
    struct evidence *evidence;
    struct span name;
    struct module module; /* empty and unsought if no input tells of it */
    const struct input *input;
    enum runtime runtime;
};

static bool is_named_from_files(const struct input *input)
{
    return input->recording.stacks.names == NAMES_FROM_FILES;
}

static struct subject find_subject(struct evidence *evidence, const struct selection *selection,
                                   const struct stack_quality *quality, struct span name)
{
    static const struct input no_input = {.name = ""};
    const struct profile *profile = selection->profile;
    uint32_t id = frames_find_text(&profile->frames, name);
    struct subject found = {
        .evidence = evidence,
        .name = name,
        .module = {.path = "", .build_id = ""},
        .input = selection->inputs.count ? selection_input(selection, 0) : &no_input,
        .runtime = quality->runtime_of[name.length && id < quality->name_count ? id : ROOT_NAME],
    };
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct module *module = &profile->modules.items[i];
        bool used = selection_uses(selection, module->input, SIDE_MAIN) ||
                    selection_uses(selection, module->input, SIDE_BASE);
        if (used && module->state >= found.module.state &&
            span_equal(span_basename(span_of(module->path)), name)) {
            found.module = *module;
            found.input = &profile->inputs.items[module->input];
        }
    }
    return found;
}

static struct symbol_advice advise(const char *cause, const char *remedy)
{
    return (struct symbol_advice){.cause = cause, .remedy = remedy};
}

/* What makes use of a file that has been put in place. */
static const char *read_again(const struct subject *subject)
{
    const struct input *input = subject->input;
    enum names names = input->recording.stacks.names;
    if (names == NAMES_GIVEN)
        return "record again";
    if (names == NAMES_CONVERTED)
        return "have perf script read the recording again";
    if (names == NAMES_EXPORTED)
        return "export the recording again";
    if (input->recording.modified)
        return evidence_text(subject->evidence, "open %s again", input->name);
    return "record again, or open the saved recording";
}

/* Where to put a file so that it is found. */
static const char *place_for_file(const struct subject *subject)
{
    if (subject->input->symfs && is_named_from_files(subject->input))
        return evidence_text(subject->evidence, "at %s%s", subject->input->symfs,
                             subject->module.path);
    return evidence_text(subject->evidence,
                         "at the same path under a folder, and %s with that as --symfs",
                         read_again(subject));
}

static bool lacks_file(const struct module *module)
{
    return module->state == MODULE_MISSING || module->state == MODULE_DIFFERENT ||
           module->state == MODULE_DOUBTFUL;
}

static struct symbol_advice advise_on_lacking_file(const struct subject *subject)
{
    if (subject->module.state == MODULE_DOUBTFUL)
        return advise(
            "The recording has no build id for it, and the file here is newer or another one.",
            is_named_from_files(subject->input) && !subject->input->symfs
                ? "record again; or, if it is the same build, give --symfs /"
                : "record again");
    bool missing = subject->module.state == MODULE_MISSING;
    return advise(missing ? "The file is not on this machine."
                          : "The file here is another build than the recorded one.",
                  evidence_text(subject->evidence, "%s %s",
                                missing ? "put the file from the recorded machine"
                                        : "record again, or put the recorded build",
                                place_for_file(subject)));
}

static bool is_generated(struct span module)
{
    return frame_kind_of_module(module) == KIND_JIT || span_contains(module, "anon");
}

/* Names */

static struct symbol_advice advise_on_kernel(struct module module)
{
    if (module.state == MODULE_MISSING)
        return advise("It was recorded under another kernel, or before the last boot.",
                      "on that machine, " KALLSYMS_REMEDY);
    if (module.state == MODULE_DIFFERENT)
        return advise("The file given as --kallsyms is of another build of the kernel.",
                      "under the recorded kernel, " KALLSYMS_REMEDY);
    if (module.state == MODULE_FOUND)
        return advise("The kernel's list of symbols lacks this code, which may have been unloaded.",
                      "while the code is loaded, " KALLSYMS_REMEDY);
    return advise("The kernel hides its addresses.",
                  "sudo sysctl kernel.kptr_restrict=0, and record again");
}

static struct symbol_advice advise_on_stripped_file(const struct subject *subject)
{
    const struct module *module = &subject->module;
    struct span path = span_of(module->path);
    bool is_library = frame_kind_of_module(subject->name) == KIND_LIBRARY;
    const char *install =
        evidence_text(subject->evidence, "install the debug symbols of its package; then %s",
                      read_again(subject));
    if (package_may_own(path))
        return (struct symbol_advice){"The distribution ships it without symbols.", install,
                                      module->path, read_again(subject)};
    if (module->is_go)
        return advise("The Go program is stripped.",
                      "build without -ldflags=-s or strip, and record again");
    if (is_library)
        return advise("The library is stripped of its symbols.",
                      path.length ? "use a build of it that is not stripped, and record again"
                                  : install);
    return advise(module->state == MODULE_FOUND
                      ? "The program is stripped."
                      : "The program is stripped, or was rebuilt after the recording.",
                  path.length ? BUILD_REMEDY
                              : "if it is yours, " BUILD_REMEDY
                                "; otherwise install its debug symbols");
}

static struct symbol_advice advise_on_vdso(const struct query *query)
{
    bool hidden = false;
    for (size_t i = 0; i < query->step_count; i++)
        hidden |= query->steps[i].kind == STEP_HIDE &&
                  span_contains(span_of(query->steps[i].pattern), "vdso");
    return advise("The kernel's code for reading the clock names only its entry points.",
                  hidden ? "none is needed, as its cost is given to the callers"
                         : "--hide '^\\[\\[vdso' gives its cost to the callers");
}

struct symbol_advice symbol_advice_for(struct evidence *evidence, const struct analysis *analysis,
                                       const struct stack_quality *quality, struct span module)
{
    struct subject subject = find_subject(evidence, &analysis->selection, quality, module);
    if (frame_kind_of_module(module) == KIND_KERNEL)
        return advise_on_kernel(subject.module);
    if (is_generated(module) || (module.length == 0 && subject.runtime != RUNTIME_NONE &&
                                 subject.runtime != RUNTIME_PYTHON))
        return advise("It is probably generated code, which no symbol map names.",
                      runtime_map_remedy(subject.runtime, &subject.input->recording));
    if (module.length == 0)
        return advise("It may be generated code, or of a file that has since gone.",
                      "keep the program's files in place, and have any JIT compiler write "
                      "/tmp/perf-PID.map");
    if (span_is(module, "[vdso]"))
        return advise_on_vdso(&analysis->query);
    if (lacks_file(&subject.module))
        return advise_on_lacking_file(&subject);
    if (runtime_named(module) == RUNTIME_PYTHON && !quality->names_python)
        return advise(
            "The interpreter is stripped, and its stacks would not name Python's functions anyway.",
            runtime_map_remedy(RUNTIME_PYTHON, &subject.input->recording));
    return advise_on_stripped_file(&subject);
}

/* Callers */

static struct symbol_advice advise_on_unwinding(const struct subject *subject)
{
    if (lacks_file(&subject->module))
        return advise_on_lacking_file(subject);
    if (subject->module.is_go)
        return advise("It is a Go program, which keeps frame pointers.",
                      "record with --call-graph fp");
    if (subject->name.length == 0 || is_generated(subject->name))
        return advise("That has no unwind tables, and no frame pointers were found.",
                      runtime_unwind_remedy(subject->runtime, &subject->input->recording));
    return advise("That code has neither unwind tables nor frame pointers.",
                  package_may_own(span_of(subject->module.path))
                      ? "install the debug symbols of its package, which may hold the tables"
                      : "build it with -fasynchronous-unwind-tables, and give assembly code .cfi "
                        "directives");
}

struct symbol_advice unwind_advice_for(struct evidence *evidence, const struct selection *selection,
                                       const struct stack_quality *quality)
{
    uint32_t worst = ROOT_NAME;
    for (uint32_t name = 0; name < quality->name_count; name++)
        worst = quality->cut_in[name] > quality->cut_in[worst] ? name : worst;
    struct span name =
        worst == ROOT_NAME ? SPAN("") : frames_text(&selection->profile->frames, worst);
    struct subject subject = find_subject(evidence, selection, quality, name);
    struct symbol_advice advice = advise_on_unwinding(&subject);
    struct span place = name.length == 0     ? SPAN("code outside any file")
                        : is_generated(name) ? SPAN("generated code")
                                             : name;
    advice.cause = evidence_text(evidence, "Unwinding stopped mostly in %.*s. %s", SPAN_ARGS(place),
                                 advice.cause);
    return advice;
}

/* Lines */

static const char *line_remedy_for_build(const struct module *module)
{
    if (!module)
        return "build with -g (Cargo: debug = true; Go: without -s and -w), or install the debug "
               "symbols of its package";
    if (package_may_own(span_of(module->path)))
        return "install the debug symbols of its package";
    return module->is_go ? "build without -s and -w in -ldflags, and record again"
                         : "build with -g (Cargo: debug = true), and record again";
}

static const char *line_remedy_for_file(const struct module *module, const struct input *input)
{
    if (!is_named_from_files(input))
        return "the recorded build was not found for the export; export again with --symfs";
    if (input->symfs)
        return "the recorded build is not under the folder given as --symfs; copy it there";
    return module->state == MODULE_MISSING
               ? "the program is not here; copy it under a folder, and give that as --symfs"
               : "the program has changed since; record again, or give the recorded build with "
                 "--symfs";
}

static const char *line_remedy_for_program(const struct analysis *analysis,
                                           const struct input *input, uint32_t module)
{
    const struct profile *profile = analysis->profile;
    const struct module *known = module == NO_ID ? NULL : &profile->modules.items[module];
    if (known && lacks_file(known))
        return line_remedy_for_file(known, input);
    enum line_obstacle obstacle = line_table_obstacle(analysis->lines, profile, module);
    if (obstacle == OBSTACLE_CHANGED_FILE)
        return "the program has changed while the profile was open; record --save keeps a copy";
    if (obstacle == OBSTACLE_COMPRESSION)
        return "this elfutils cannot read the compression of the debug sections; build with "
               "-gz=zlib, and record again";
    return line_remedy_for_build(known);
}

/* For NO_ID, the side's first input; NULL if it has none. */
static const struct input *input_of(const struct selection *selection, enum side side,
                                    uint32_t module)
{
    const struct profile *profile = selection->profile;
    if (module != NO_ID)
        return &profile->inputs.items[profile->modules.items[module].input];
    for (uint32_t input = 0; input < profile->inputs.count; input++) {
        if (selection_uses(selection, input, side))
            return &profile->inputs.items[input];
    }
    return NULL;
}

const char *line_remedy(const struct analysis *analysis, enum side side, uint32_t module)
{
    const struct input *input = input_of(&analysis->selection, side, module);
    enum names names = input ? input->recording.stacks.names : NAMES_GIVEN;
    if (names == NAMES_FROM_FILES || names == NAMES_EXPORTED)
        return line_remedy_for_program(analysis, input, module);
    if (names == NAMES_CONVERTED)
        return "open the recording itself, without --via-perf, or give perf script -F +srcline "
               "--full-source-path";
    return "they come from perf.data of a build with -g, pprof, Callgrind, JFR, jstack, and the "
           "profilers of Python and Node";
}
