#include "load/perf_program.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/*
 * Ubuntu's /usr/bin/perf is a script that insists on a package for the running kernel, and there is
 * none for a vendor's. The perf of any other kernel will do.
 */
#define WRAPPER_FOLDER "/usr/bin"
#define PACKAGED_PERFS "/usr/lib/linux-tools/*/perf"

static bool is_elsewhere_on_path(void)
{
    struct buffer path = {0};
    bool found = false;
    for (struct span rest = span_of(getenv("PATH")); rest.length && !found; path.length = 0) {
        struct span folder = span_take_field(&rest, ':');
        buffer_printf(&path, "%.*s/perf", SPAN_ARGS(folder));
        found = !span_is(folder, WRAPPER_FOLDER) && !span_is(folder, "/bin") &&
                access(buffer_string(&path), X_OK) == 0;
    }
    buffer_free(&path);
    return found;
}

const char *perf_program(struct arena *texts)
{
    glob_t packaged = {0};
    struct utsname own = {0};
    const char *best = NULL;
    uname(&own);
    if (!is_elsewhere_on_path())
        glob(PACKAGED_PERFS, 0, NULL, &packaged);
    for (size_t i = 0; i < packaged.gl_pathc; i++) {
        const char *path = packaged.gl_pathv[i];
        if (!best || strstr(path, own.release) ||
            (!strstr(best, own.release) && strverscmp(path, best) > 0))
            best = path;
    }
    best = best ? arena_copy(texts, span_of(best)).data : "perf";
    globfree(&packaged);
    return best;
}
