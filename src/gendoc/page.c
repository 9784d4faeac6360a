/* The content of the manual page and the reference. */
#include "cli/help.h"
#include "gendoc/manual.h"
#include "tui/keymap.h"

struct entry {
    const char *term;
    const char *text;
};

static const char *const description[] = {
    "ncflame opens a profile where it was recorded: in an SSH window, in a tmux pane or on a "
    "headless board. It shows what is hot, who calls it, when, what changed, and whether the "
    "recording can be trusted. When standard output is not a terminal, browsing prints the graph "
    "as text instead.",
    "FILE is a perf.data, or a profile in one of the formats that `--format` lists. The format is "
    "found from the content, and gzip and zstd are decompressed. "
    "`-` is standard input. With no FILE, a pipe or file on standard input is read, and otherwise "
    "`./perf.data`. Output goes to standard output, and messages to standard error.",
    "Samples are selected first. The options that reshape stacks can be repeated, and apply in "
    "the order given. RE is a PCRE2 regular expression.",
    NULL,
};

static const char *const option_syntax[] = {
    "Options can come before or after the command and the files. `--` ends them, and so does the "
    "program that `record` runs. A value follows as `--title x` or `--title=x`, and letters can be "
    "grouped, as in `-aF99`.",
    "As in flamegraph.pl, a long option can have one dash, and can be abbreviated to any prefix "
    "that is unique among the options of the command: `-title x`, `--count=us`. Scripts should "
    "spell options out, because a new option can make an abbreviation ambiguous.",
    "A letter that takes a value has priority over a long name, so `-order` means `-o rder`. Use "
    "two dashes for names that start with o, and under `record` also with e or p.",
    NULL,
};

static const struct entry statuses[] = {
    {"`0`", "success"},
    {"`1`", "failure, such as input that cannot be read, a limit that was reached or a full disk"},
    {"`2`", "wrong usage"},
    {"`3`", "the `--fail-above` threshold was exceeded, or a compared run had failed"},
    {"any", "under `record`, the status of a command that ended by itself"},
    {NULL, NULL},
};

static const struct entry files[] = {
    {"`$XDG_CONFIG_HOME/ncflame/config`",
     "presentation options, one per line, such as `--inverted`; only the browser takes those, but "
     "every command takes its `--own` and `--not-own`. The command line overrides it"},
    {"`./perf.data`", "the profile that is read when no other is given"},
    {"`./palette.map`", "the colours that `ncflame svg --cp` keeps"},
    {"`~/.debug`", "perf's cache of programs by build id, to which `record --save` adds"},
    {"`/tmp/perf-PID.map`", "the names of a process's JIT code"},
    {NULL, NULL},
};

static const struct entry variables[] = {
    {"`TERM`", "the kind of terminal; for one that terminfo lacks, a built-in entry is used"},
    {"`NO_COLOR`", "if it is not empty, the terminal gets no colour"},
    {"`LC_ALL`, `LC_CTYPE`, `LANG`", "unless the locale is UTF-8, drawing uses ASCII only"},
    {"`LINES`, `COLUMNS`", "the size of a terminal that reports none, as on a serial line"},
    {"`TMUX`", "if it is set, what is copied also goes to a tmux buffer"},
    {"`VISUAL`, `EDITOR`", "the editor that `E` starts; by default `vi`"},
    {"`TMPDIR`", "where temporary files go"},
    {"`PATH`", "where perf is looked for"},
    {"`PERF_BUILDID_DIR`", "where perf's cache of programs is; by default `~/.debug`"},
    {"`XDG_CONFIG_HOME`", "where the configuration is; by default `~/.config`"},
    {NULL, NULL},
};

/* Writes a row, and leaves both buffers empty. */
static void flush_row(const struct markup *markup, struct buffer *term, struct buffer *text)
{
    markup->row(buffer_string(term), buffer_string(text));
    buffer_free(term);
    buffer_free(text);
}

static void write_paragraphs(const struct markup *markup, const char *const *paragraphs)
{
    for (; *paragraphs; paragraphs++)
        markup->paragraph(*paragraphs);
}

static void write_commands(const struct markup *markup)
{
    markup->section("Synopsis");
    markup->table("Command", "Purpose");
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++) {
        struct buffer term = {0};
        struct buffer text = {0};
        buffer_add(&term, "`");
        help_append_usage(&term, command);
        buffer_add(&term, "`");
        buffer_add(&text, command_at(command)->summary);
        flush_row(markup, &term, &text);
    }
}

/* Appends " (only for top, info)", or " (not for record)" where that is shorter. */
static void append_commands(struct buffer *out, const struct option_entry *option)
{
    int count = 0;
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++)
        count += option_applies_to(option, command);
    if (count == COMMANDS)
        return;
    bool most = count * 2 > COMMANDS;
    const char *separator = most ? " (not for " : " (only for ";
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++) {
        if (option_applies_to(option, command) == most)
            continue;
        if (command == COMMAND_BROWSE)
            buffer_printf(out, "%sbrowsing", separator);
        else
            buffer_printf(out, "%s`%s`", separator, command_at(command)->name);
        separator = ", ";
    }
    buffer_add(out, ")");
}

/* Whether the same commands take every option of the group that starts at `first`. */
static bool is_uniform(size_t first)
{
    for (size_t i = first + 1; option_at(i) && !option_at(i)->heading; i++) {
        if (option_at(i)->commands != option_at(first)->commands)
            return false;
    }
    return true;
}

static void write_heading(const struct markup *markup, size_t first)
{
    struct buffer title = {0};
    buffer_add(&title, option_at(first)->heading);
    if (is_uniform(first))
        append_commands(&title, option_at(first));
    markup->subsection(buffer_string(&title));
    markup->table("Option", "Effect");
    buffer_free(&title);
}

static void write_options(const struct markup *markup)
{
    markup->section("Options");
    write_paragraphs(markup, option_syntax);
    bool uniform = false;
    for (size_t i = 0; option_at(i); i++) {
        if (option_at(i)->heading) {
            write_heading(markup, i);
            uniform = is_uniform(i);
        }
        if (option_is_alias(option_at(i)))
            continue;
        struct buffer term = {0};
        struct buffer text = {0};
        buffer_add(&term, "`");
        help_append_option(&term, &text, i);
        buffer_add(&term, "`");
        if (!uniform)
            append_commands(&text, option_at(i));
        flush_row(markup, &term, &text);
    }
}

static void write_key(const struct markup *markup, const struct action_entry *action)
{
    struct buffer term = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < MAX_ACTION_KEYS && action->keys[i]; i++) {
        buffer_add(&term, i ? " `" : "`");
        key_append_name(&term, action->keys[i]);
        buffer_add(&term, "`");
    }
    buffer_add(&text, action->help);
    flush_row(markup, &term, &text);
}

static void write_keys(const struct markup *markup)
{
    markup->section("Keys");
    markup->paragraph("The mouse selects with a click, zooms with a double click and scrolls with "
                      "the wheel.");
    for (enum action action = ACTION_NONE; action < ACTIONS; action++) {
        const struct action_entry *entry = action_at(action);
        if (entry->heading) {
            markup->subsection(entry->heading);
            markup->table("Keys", "Action");
        }
        if (entry->help)
            write_key(markup, entry);
    }
}

static void write_examples(const struct markup *markup)
{
    markup->section("Examples");
    markup->table("Command", "Purpose");
    for (enum command command = COMMAND_BROWSE; command < COMMANDS; command++) {
        for (struct span rest = span_of(command_at(command)->examples); rest.length;) {
            struct span purpose = span_take_line(&rest);
            struct span example = span_take_field(&purpose, '\t');
            struct buffer term = {0};
            struct buffer text = {0};
            buffer_printf(&term, "`%.*s`", SPAN_ARGS(example));
            buffer_append(&text, purpose);
            flush_row(markup, &term, &text);
        }
    }
}

static void write_list(const struct markup *markup, const char *title, const char *term_title,
                       const struct entry *entries)
{
    markup->section(title);
    markup->table(term_title, "Meaning");
    for (; entries->term; entries++)
        markup->row(entries->term, entries->text);
}

void write_page(const struct markup *markup)
{
    markup->begin();
    write_commands(markup);
    markup->section("Description");
    write_paragraphs(markup, description);
    write_options(markup);
    write_keys(markup);
    write_list(markup, "Exit status", "Status", statuses);
    write_list(markup, "Environment", "Variable", variables);
    write_list(markup, "Files", "File", files);
    write_examples(markup);
    markup->section("See also");
    markup->paragraph("`perf-record`(1), `perf-script`(1), `pcre2pattern`(3), and the guides that "
                      "are installed in `share/doc/ncflame`.");
}
