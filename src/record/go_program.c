#include "record/go_program.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"

#ifdef HAVE_ELFUTILS
#include "symbols/go_table.h"
#endif

enum {
    LONGEST_SCRIPT = 64 * 1024,
    MOST_SCRIPTS = 8,
};

static bool is_go(const char *path)
{
    bool found = false;
#ifdef HAVE_ELFUTILS
    struct elf_file file;
    found = elf_file_open(&file, path) && go_table_may_be_in(&file);
    elf_file_close(&file);
#else
    (void)path;
#endif
    return found;
}

static bool is_listed(struct span path, const char *names)
{
    for (struct span rest = span_of(names); rest.length;) {
        if (span_equal(span_take_word(&rest), span_basename(path)))
            return true;
    }
    return false;
}

static bool is_shell(struct span path)
{
    return is_listed(path, "sh ash bash dash fish ksh zsh");
}

static bool is_wrapper(struct span path)
{
    return is_listed(path, "chrt doas env flock ionice nice nohup numactl prlimit runuser setarch "
                           "setpriv setsid stdbuf su sudo taskset time timeout unshare xargs");
}

/* Shell text is not parsed: any word may be a program, and a wrong yes costs only some samples. */
struct search {
    struct buffer text;    /* that is left to search, to which scripts are appended */
    struct buffer folders; /* that it has named, each after a colon */
    unsigned scripts;
    bool in_shell;
};

static bool has_shell_line(struct span text)
{
    struct span line = span_take_line(&text);
    for (bool is_script = span_drop_prefix(&line, "#!"); is_script && line.length;) {
        if (is_shell(span_take_word(&line)))
            return true;
    }
    return false;
}

static void add_script(struct search *search, const char *path)
{
    struct buffer text = {0};
    bool is_named = search->in_shell && span_ends(span_of(path), "sh");
    if (search->scripts < MOST_SCRIPTS && file_read(path, &text, LONGEST_SCRIPT) &&
        span_find_byte(buffer_span(&text), '\0') == NOT_FOUND &&
        (is_named || has_shell_line(buffer_span(&text)))) {
        struct span folder = span_head(span_of(path), span_find_last_byte(span_of(path), '/'));
        buffer_printf(&search->folders, ":%.*s", SPAN_ARGS(folder));
        buffer_printf(&search->text, "\n%s", buffer_string(&text));
        search->scripts++;
    }
    buffer_free(&text);
}

/* The first file that a word may name, or else a folder; false if there is none. */
static bool resolve(struct search *search, struct span word, struct buffer *path,
                    struct stat *status)
{
    struct buffer folders = {0};
    const char *programs = span_contains(word, "/") ? NULL : getenv("PATH");
    buffer_printf(&folders, "%s:%s:.%s", span_starts(word, "/") ? "/" : "",
                  programs ? programs : "", buffer_string(&search->folders));
    bool found = false;
    for (struct span rest = buffer_span(&folders); rest.length && !found;) {
        struct span folder = span_take_field(&rest, ':');
        path->length = 0;
        buffer_printf(path, "%.*s/%.*s", SPAN_ARGS(folder), SPAN_ARGS(word));
        found = folder.length && stat(buffer_string(path), status) == 0;
    }
    buffer_free(&folders);
    return found;
}

static bool try_word(struct search *search, struct span word)
{
    struct buffer path = {0};
    struct stat status;
    bool exists = word.length && resolve(search, word, &path, &status);
    bool found = exists && is_go(buffer_string(&path));
    search->in_shell |= is_shell(word);
    if (exists && S_ISDIR(status.st_mode))
        buffer_printf(&search->folders, ":%s", buffer_string(&path));
    else if (exists && !found)
        add_script(search, buffer_string(&path));
    buffer_free(&path);
    return found;
}

static bool try_text(struct search *search)
{
    bool found = false;
    for (size_t at = 0; at < search->text.length && !found;) {
        const char *rest = buffer_string(&search->text) + at;
        size_t length = strcspn(rest, *rest == '#' ? "\n" : " \t\n;&|()<>{}`'\"=");
        struct buffer word = {0}; /* as the text may move */
        buffer_append(&word, (struct span){rest, *rest == '#' ? 0 : length});
        /* What follows a variable is looked for in the folders that are known. */
        struct span name = buffer_span(&word);
        bool follows_variable =
            *rest == '$' || (at > 0 && *rest == '/' && is_one_of(rest[-1], ")}\""));
        found = try_word(search, follows_variable ? span_basename(name) : name);
        buffer_free(&word);
        at += length + 1;
    }
    return found;
}

bool go_program_in_command(const char *const *command)
{
    struct search search = {0};
    struct span program = span_of(command[0]);
    bool found = try_word(&search, program);
    bool launches = is_shell(program) || is_wrapper(program) || search.scripts > 0;
    for (size_t i = 1; launches && !found && command[i]; i++) {
        found = try_word(&search, span_of(command[i]));
        buffer_printf(&search.text, "\n%s", command[i]);
    }
    found = found || try_text(&search);
    buffer_free(&search.text);
    buffer_free(&search.folders);
    return found;
}

bool go_program_in_processes(const char *pids)
{
    struct buffer path = {0};
    bool found = false;
    for (struct span rest = span_of(pids); rest.length && !found;) {
        struct span pid = span_take_field(&rest, ',');
        path.length = 0;
        buffer_printf(&path, "/proc/%.*s/exe", SPAN_ARGS(pid));
        found = is_go(buffer_string(&path));
    }
    buffer_free(&path);
    return found;
}
