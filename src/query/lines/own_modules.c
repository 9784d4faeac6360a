#include "query/lines/own_modules.h"

#include <fnmatch.h>

/* The kernel keeps this much of an executable's name as the name of its process. */
#define LONGEST_COMM 15

#define NIX_STORE "/nix/store/"

/* These lists hold shell patterns. */

static const char *const installed_folders[] = {
    "/usr/lib*",       "/lib/*",           "/lib64/*",
    "/usr/include/*",  "/usr/local/lib*",  "/usr/local/include/*",
    "/usr/local/go/*", "/usr/local/cuda*", "/usr/local/Cellar/*",
    "/usr/share/go*",  "/opt/ros/*",       "/opt/homebrew/*",
    "/nix/store/*",    "/gnu/store/*",     "/snap/*",
    "/System/*",       "/Library/*",       "/rustc/*",
    "/apex/*",         "/system/*",        NULL,
};

/* Toolchains and packages, wherever they lie: plain texts that follow a slash, or come before one.
 */
static const char *const package_starts[] = {
    "include/c++/", "lib/gcc/",         "lib/clang/",
    "sysroot/",     "glibc-",           "lib/python",
    "miniforge3/",  "opt/conda/",       ".conda/",
    ".rustup/",     ".cargo/registry/", ".cargo/git/",
    "pkg/mod/",     "node_modules/",    "lib/ruby/",
    "gems/",        ".conan",           "vcpkg_installed/",
    NULL,
};
static const char *const package_ends[] = {"site-packages", "dist-packages", "conda3", NULL};

/* Where the programs and libraries of many packages lie together. */
static const char *const shared_folders[] = {
    "*/lib/", "*/lib32/", "*/lib64/", "*/libexec/", "*-linux-gnu*/", NULL,
};

static const char *const runtimes[] = {
    "libc.*",
    "libc-[0-9].*",
    "libm.*",
    "libm-[0-9].*",
    "libdl.*",
    "libdl-[0-9].*",
    "librt.*",
    "librt-[0-9].*",
    "libpthread[.-]*",
    "libstdc++*",
    "libc++*",
    "libgcc*",
    "ld.so*",
    "ld-[0-9].*",
    "ld-linux*",
    "ld-musl-*",
    "ld64.so*",
    "libsystem_*.dylib",
    "libdyld.*",
    "dyld",
    "java.*",
    "jdk.*",
    NULL,
};

static const char *const interpreters[] = {
    "python",      "python[23]",   "python[23].*", "libpython[23]*",
    "pypy",        "pypy3*",       "libpypy*",     "node",
    "nodejs",      "libnode.*",    "deno",         "bun",
    "java",        "libjvm.*",     "libjava.*",    "libjli.*",
    "dotnet",      "libcoreclr.*", "mono-sgen",    "ruby",
    "ruby[0-9].*", "libruby[.-]*", "perl",         "perl5.*",
    "libperl.*",   "php",          "php[0-9].*",   "php-fpm*",
    "lua",         "lua5.*",       "luajit",       "luajit-2*",
    "beam.smp",    "sh",           "bash",         "dash",
    "zsh",         NULL,
};

static bool matches_any(struct span text, const char *const *patterns)
{
    struct buffer copy = {0};
    buffer_append(&copy, text);
    while (*patterns && fnmatch(*patterns, buffer_string(&copy), 0) != 0)
        patterns++;
    buffer_free(&copy);
    return *patterns != NULL;
}

/* Every Java method has several slashes, so one character is tried first. */
static bool is_package_at(struct span before, struct span after)
{
    for (const char *const *start = package_starts; after.length && *start; start++) {
        if (**start == after.data[0] && span_starts(after, *start))
            return true;
    }
    for (const char *const *end = package_ends; *end; end++) {
        if (span_ends(before, *end))
            return true;
    }
    return false;
}

bool is_installed_path(struct span path)
{
    size_t slash = 0;
    for (struct span rest = path; (slash = span_find_byte(rest, '/')) != NOT_FOUND;) {
        struct span before = span_head(rest, slash);
        rest = span_from(rest, slash + 1);
        if (is_package_at(before, rest))
            return true;
    }
    return span_starts(path, "/") && matches_any(path, installed_folders);
}

/* What a module's name alone shows. */
static enum module_origin origin_by_name(struct span name)
{
    if (frame_kind_of_module(name) == KIND_JIT)
        return ORIGIN_JIT;
    if (span_starts(name, "[") || frame_kind_of_module(name) == KIND_KERNEL)
        return ORIGIN_KERNEL;
    if (matches_any(name, runtimes))
        return ORIGIN_RUNTIME;
    return matches_any(name, interpreters) ? ORIGIN_INTERPRETER : ORIGIN_LOCAL;
}

/* By name, the modules that hold the start of a program. The caller frees it. */
static bool *find_entry_points(const struct frames *frames)
{
    bool *has_entry = allocate(frames_name_count(frames), sizeof *has_entry);
    for (uint32_t id = ROOT_FRAME + 1; id < frames_count(frames); id++) {
        const struct frame *frame = frames_at(frames, id);
        if (frame->module != NO_ID && frame->flags & (FRAME_MAIN | FRAME_STARTUP))
            has_entry[frame->module] = true;
    }
    return has_entry;
}

/* Text has no mapping records, but its stacks, its command and its processes show the same. */
static bool is_executable(const struct profile *profile, const struct module *module,
                          const bool *has_entry, const struct strings *comms)
{
    struct span name = span_basename(span_of(module->path));
    if (frame_kind_of_module(name) != KIND_PROGRAM || origin_by_name(name) != ORIGIN_LOCAL)
        return false;
    uint32_t id = frames_find_text(&profile->frames, name);
    struct span command = span_of(profile->inputs.items[module->input].recording.program);
    return module->is_executable || (id != NO_ID && has_entry[id]) ||
           span_equal(span_basename(span_take_word(&command)), name) ||
           strings_find(comms, span_head(name, LONGEST_COMM)) != NO_ID;
}

/* With its last slash. All of a package in Nix's store counts as one folder. */
static struct span folder_of(struct span path)
{
    struct span rest = path;
    if (span_drop_prefix(&rest, NIX_STORE))
        return span_head(path, strlen(NIX_STORE) + span_find_byte(rest, '/') + 1);
    return span_head(path, path.length - span_basename(path).length);
}

static struct module_verdict overrule(const struct own_matcher *matcher, unsigned rule,
                                      enum module_origin origin)
{
    if (rule != NO_RULE)
        origin = own_matcher_is_own(matcher, rule) ? ORIGIN_OWN_OPTION : ORIGIN_NOT_OWN_OPTION;
    return (struct module_verdict){origin, rule};
}

static void add_verdict(struct own_modules *modules, uint32_t name, struct module_verdict verdict)
{
    uint32_t index = id_map_get(&modules->index, 0, name);
    if (index == NO_ID) {
        id_map_set(&modules->index, 0, name, (uint32_t)modules->verdicts.count);
        ARRAY_PUSH(modules->verdicts, verdict);
        return;
    }
    struct module_verdict *known = &modules->verdicts.items[index];
    if (verdict.rule != known->rule ? verdict.rule > known->rule : verdict.origin < known->origin)
        *known = verdict;
}

/* What the recorded programs show about the files around them. */
struct places {
    struct strings executables;
    struct strings bundles; /* the folders that are theirs alone */
    struct strings
        environments; /* PREFIX/lib/ for each interpreter in PREFIX/bin/, as with Conda */
};

static void add_executables(struct places *places, const struct profile *profile)
{
    struct strings comms = {0};
    bool *has_entry = find_entry_points(&profile->frames);
    for (size_t i = 0; i < profile->threads.count; i++)
        strings_intern(&comms, profile->threads.items[i].comm);
    for (size_t i = 0; i < profile->modules.count; i++) {
        struct span path = span_of(profile->modules.items[i].path);
        if (!is_executable(profile, &profile->modules.items[i], has_entry, &comms))
            continue;
        strings_intern(&places->executables, path);
        if (!matches_any(folder_of(path), shared_folders))
            strings_intern(&places->bundles, folder_of(path));
    }
    free(has_entry);
    strings_free(&comms);
}

static void add_environments(struct places *places, const struct profile *profile)
{
    struct buffer folder = {0};
    for (size_t i = 0; i < profile->modules.count; i++) {
        struct span path = span_of(profile->modules.items[i].path);
        struct span prefix = folder_of(path);
        if (!span_drop_suffix(&prefix, "/bin/") || !matches_any(span_basename(path), interpreters))
            continue;
        buffer_set(&folder, prefix);
        buffer_add(&folder, "/lib/");
        strings_intern(&places->environments, buffer_span(&folder));
    }
    buffer_free(&folder);
}

static enum module_origin origin_by_path(struct span path, const struct places *places)
{
    enum module_origin origin = origin_by_name(span_basename(path));
    struct span folder = folder_of(path);
    if (origin != ORIGIN_LOCAL)
        return origin;
    if (strings_find(&places->executables, path) != NO_ID)
        return ORIGIN_PROGRAM;
    if (!is_installed_path(path) && strings_find(&places->environments, folder) == NO_ID)
        return ORIGIN_LOCAL;
    return strings_find(&places->bundles, folder) != NO_ID ? ORIGIN_BUNDLED : ORIGIN_INSTALLED;
}

void own_modules_init(struct own_modules *modules, const struct profile *profile,
                      struct own_matcher *matcher)
{
    *modules = (struct own_modules){0};
    struct places places = {0};
    add_executables(&places, profile);
    add_environments(&places, profile);
    for (size_t i = 0; i < profile->modules.count; i++) {
        struct span path = span_of(profile->modules.items[i].path);
        uint32_t name = frames_find_text(&profile->frames, span_basename(path));
        unsigned by_path = own_matcher_find(matcher, path);
        unsigned by_name = own_matcher_find(matcher, span_basename(path));
        if (name != NO_ID)
            add_verdict(modules, name,
                        overrule(matcher, MAX(by_path, by_name), origin_by_path(path, &places)));
    }
    strings_free(&places.executables);
    strings_free(&places.bundles);
    strings_free(&places.environments);
}

void own_modules_free(struct own_modules *modules)
{
    ARRAY_FREE(modules->verdicts);
    id_map_free(&modules->index);
}

struct module_verdict own_modules_judge(struct own_modules *modules, const struct profile *profile,
                                        struct own_matcher *matcher, struct span name)
{
    if (name.length == 0 && matcher->rules.count == 0)
        return (struct module_verdict){ORIGIN_LOCAL, NO_RULE}; /* as all frames of folded stacks */
    uint32_t id = frames_find_text(&profile->frames, name);
    uint32_t index = id_map_get(&modules->index, 0, id);
    if (index != NO_ID)
        return modules->verdicts.items[index];
    struct module_verdict verdict =
        overrule(matcher, own_matcher_find(matcher, name), origin_by_name(name));
    if (id != NO_ID)
        add_verdict(modules, id, verdict);
    return verdict;
}

const char *origin_name(enum module_origin origin)
{
    static const char *const names[ORIGINS] = {
        [ORIGIN_OWN_OPTION] = "--own",
        [ORIGIN_PROGRAM] = "program",
        [ORIGIN_BUNDLED] = "bundled",
        [ORIGIN_LOCAL] = "local",
        [ORIGIN_JIT] = "JIT",
        [ORIGIN_NOT_OWN_OPTION] = "--not-own",
        [ORIGIN_INSTALLED] = "installed",
        [ORIGIN_INTERPRETER] = "interpreter",
        [ORIGIN_RUNTIME] = "runtime",
        [ORIGIN_KERNEL] = "kernel",
    };
    return names[origin];
}
