/* Whose a module is, and why. */
#ifndef NCFLAME_QUERY_LINES_OWN_MODULES_H
#define NCFLAME_QUERY_LINES_OWN_MODULES_H

#include "base/id_map.h"
#include "query/lines/own_rules.h"

/* Where modules share a name, the first of these that any of them has holds for all. */
enum module_origin {
    ORIGIN_OWN_OPTION,
    ORIGIN_PROGRAM, /* a process's executable */
    ORIGIN_BUNDLED, /* it lies in a folder that is a program's alone */
    ORIGIN_LOCAL,   /* nothing shows that it is another's */
    ORIGIN_JIT,     /* each function is judged by its name */
    ORIGIN_NOT_OWN_OPTION,
    ORIGIN_INSTALLED,
    ORIGIN_INTERPRETER,
    ORIGIN_RUNTIME,
    ORIGIN_KERNEL,
    ORIGINS,
};

struct module_verdict {
    enum module_origin origin;
    unsigned rule; /* that decided it; or NO_RULE */
};

/* The verdicts so far, by the names of the modules. */
struct own_modules {
    ARRAY(struct module_verdict) verdicts;
    struct id_map index;
};

void own_modules_init(struct own_modules *modules, const struct profile *profile,
                      struct own_matcher *matcher);
void own_modules_free(struct own_modules *modules);

/* `name` has no folder, and lies in an arena. */
struct module_verdict own_modules_judge(struct own_modules *modules, const struct profile *profile,
                                        struct own_matcher *matcher, struct span name);

static inline bool origin_is_system(enum module_origin origin)
{
    return origin >= ORIGIN_NOT_OWN_OPTION;
}

/* One word. */
const char *origin_name(enum module_origin origin);

/* Whether a module or source file lies where systems, toolchains and package managers install. */
bool is_installed_path(struct span path);

#endif
