#include "symbols/dwarf/package.h"

#include <glob.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system/file.h"

#define LARGEST_LIST ((size_t)64 * 1024 * 1024)

bool package_may_own(struct span path)
{
    return (span_starts(path, "/usr/") && !span_starts(path, "/usr/local/") &&
            !span_starts(path, "/usr/src/")) ||
           span_starts(path, "/lib") || span_starts(path, "/bin/") || span_starts(path, "/sbin/") ||
           span_starts(path, "/opt/ros/");
}

/* A list may have a file under /lib that is mapped from /usr/lib, which is the same folder. */
static bool list_has(struct buffer *list, struct span path)
{
    struct buffer line = {0};
    bool found = false;
    do {
        line.length = 0;
        buffer_printf(&line, "\n%.*s\n", SPAN_ARGS(path));
        found = span_contains(buffer_span(list), buffer_string(&line));
    } while (!found && span_drop_prefix(&path, "/usr"));
    buffer_free(&line);
    return found;
}

/* Sets `out` to the package that has the file, or leaves it empty. */
static void find_owner(struct buffer *out, struct span path)
{
    const char *folder = getenv("DPKG_ADMINDIR");
    struct buffer text = {0};
    glob_t lists = {0};
    buffer_printf(&text, "%s/info/*.list", folder ? folder : "/var/lib/dpkg");
    glob(buffer_string(&text), 0, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc && out->length == 0; i++) {
        struct span name = span_basename(span_of(lists.gl_pathv[i]));
        span_drop_suffix(&name, ".list");
        if (file_read(lists.gl_pathv[i], &text, LARGEST_LIST) && list_has(&text, path))
            buffer_set(out, span_take_field(&name, ':'));
    }
    globfree(&lists);
    buffer_free(&text);
}

/* A few packages have their symbols in the main archive, under a name of their own. */
static bool append_main_package(struct buffer *out, struct span owner)
{
    if (span_starts(owner, "openjdk-"))
        owner = span_head(owner, span_find(owner, "-jre"));
    else if (!span_starts(owner, "python3.") && !span_starts(owner, "libpython3.") &&
             !span_is(owner, "libc6"))
        return false;
    owner = span_head(owner, span_find(owner, "-jdk"));
    span_drop_suffix(&owner, "-minimal");
    span_drop_suffix(&owner, "-stdlib");
    buffer_printf(out, "sudo apt install %.*s-dbg", SPAN_ARGS(owner));
    return true;
}

static struct span value_of(struct span settings, const char *key)
{
    while (settings.length) {
        struct span line = span_take_line(&settings);
        if (span_drop_prefix(&line, key)) {
            span_drop_prefix(&line, "\"");
            span_drop_suffix(&line, "\"");
            return line;
        }
    }
    return SPAN("");
}

static void append_archive(struct buffer *out, struct span owner)
{
    struct buffer text = {0};
    file_read("/etc/os-release", &text, LARGEST_LIST);
    struct span ubuntu = value_of(buffer_span(&text), "UBUNTU_CODENAME=");
    struct span debian = value_of(buffer_span(&text), "VERSION_CODENAME=");
    if (span_starts(owner, "ros-"))
        buffer_add(out, ", from the same source as ROS itself");
    else if (ubuntu.length)
        buffer_printf(out,
                      ", with ubuntu-dbgsym-keyring and the apt source 'deb "
                      "http://ddebs.ubuntu.com %.*s main universe' (also %.*s-updates)",
                      SPAN_ARGS(ubuntu), SPAN_ARGS(ubuntu));
    else if (debian.length)
        buffer_printf(
            out, ", with the apt source 'deb http://deb.debian.org/debian-debug %.*s-debug main'",
            SPAN_ARGS(debian));
    buffer_free(&text);
}

bool package_append_install(struct buffer *out, struct span path)
{
    struct buffer owner = {0};
    find_owner(&owner, path);
    bool found = owner.length > 0;
    if (found && !append_main_package(out, buffer_span(&owner))) {
        buffer_printf(out, "sudo apt install %s-dbgsym", buffer_string(&owner));
        append_archive(out, buffer_span(&owner));
    }
    buffer_free(&owner);
    return found;
}
