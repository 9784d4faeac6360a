#include "render/scheme.h"

const char *scheme_name(enum scheme scheme)
{
    static const char *const names[SCHEMES] = {
        "heat",   "kind",  "module", "hot",   "java", "js",   "perl",   "mem",    "io",
        "wakeup", "chain", "red",    "green", "blue", "aqua", "yellow", "purple", "orange",
    };
    return names[scheme];
}
