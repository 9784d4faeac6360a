#include "cli/command_line.h"

#include "base/text.h"

static bool is_plain(char c)
{
    return is_letter(c) || is_digit(c) || is_one_of(c, "_-+./:,%@");
}

static bool is_printable(struct span text)
{
    while (text.length && !text_glyph(text).escaped)
        text = span_from(text, text_glyph(text).bytes);
    return text.length == 0;
}

static void append_quoted(struct buffer *out, struct span word)
{
    if (span_all(word, is_plain)) {
        buffer_append(out, word);
        return;
    }
    bool printable = is_printable(word);
    buffer_add(out, printable ? "'" : "$'");
    for (size_t i = 0; i < word.length; i++) {
        char c = word.data[i];
        if (!printable && (c < ' ' || c > '~' || c == '\\' || c == '\''))
            buffer_printf(out, "\\%03o", (uint8_t)c);
        else if (c == '\'')
            buffer_add(out, "'\\''");
        else
            buffer_add_byte(out, c);
    }
    buffer_add(out, "'");
}

static void append_flag(struct buffer *out, const char *name, bool given)
{
    if (given)
        buffer_printf(out, " --%s", name);
}

/* Nothing if `value` is NULL. */
static void append_option(struct buffer *out, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(out, " --%s ", name);
    append_quoted(out, span_of(value));
}

static void append_time(struct buffer *out, const char *name, struct time_range range)
{
    if (range.kind == TIME_ALL)
        return;
    buffer_printf(out, " --%s ", name);
    time_range_append(out, range);
}

static void append_reading(struct buffer *out, const struct read_options *read)
{
    append_option(out, "format", read->format ? read->format->name : NULL);
    append_option(out, "weights", read->weights_are_samples ? "samples" : NULL);
    append_flag(out, "pid", read->naming.pid);
    append_flag(out, "tid", read->naming.tid);
    append_flag(out, "kernel", read->naming.kernel);
    append_flag(out, "jit", read->naming.jit);
    append_flag(out, "addrs", read->naming.addrs);
    append_flag(out, "no-comm", read->naming.no_comm);
}

static void append_query(struct buffer *out, const struct query *query)
{
    append_option(out, "event", query->events);
    append_time(out, "time", query->time);
    append_option(out, "thread", query->thread);
    append_option(out, "cpu", query->cpus);
    append_flag(out, "idle", query->idle == IDLE_SHOWN);
    append_flag(out, "no-idle", query->idle == IDLE_HIDDEN);
    for (size_t i = 0; i < query->step_count; i++) {
        append_flag(out, step_name(query->steps[i].kind), !query->steps[i].pattern);
        append_option(out, step_name(query->steps[i].kind), query->steps[i].pattern);
    }
    append_time(out, "base-time", query->base_time);
    if (query->normalization != NORMALIZE_DEFAULT) {
        buffer_add(out, " --normalize ");
        normalization_append(out, query->normalization, query);
    }
    append_flag(out, "swap", query->swapped);
    append_flag(out, "strip-hex", query->strip_hex);
}

static void append_presentation(struct buffer *out, const struct presentation *show)
{
    append_option(out, "view", show->view ? view_name(show->view) : NULL);
    append_flag(out, "inverted", show->inverted);
    append_flag(out, "self", show->self);
    append_option(out, "chains", show->chains ? chains_name(show->chains) : NULL);
    append_option(out, "colors", show->colors ? scheme_name(show->colors) : NULL);
    append_option(out, "order", show->order ? order_name(show->order) : NULL);
    append_option(out, "layout", show->panes ? panes_name(show->panes) : NULL);
    append_option(out, "search", show->search);
    append_option(out, "zoom", show->zoom);
    append_option(out, "select", show->select);
}

static void append_inputs(struct buffer *out, const struct profile *profile,
                          const struct query *query)
{
    for (uint32_t i = 0; i < profile->inputs.count; i++) {
        const struct input *input = &profile->inputs.items[i];
        if (!query_uses_input(query, profile, i))
            continue;
        /* A bare word might be taken for a command, and a leading dash for an option. */
        struct span path = span_of(input->path);
        bool ambiguous = span_all(path, is_letter) || (path.length > 1 && path.data[0] == '-');
        buffer_printf(out, "%s %s", input->side == SIDE_BASE ? " --base" : "",
                      ambiguous ? "./" : "");
        append_quoted(out, path);
    }
}

void command_line_append(struct buffer *out, const struct profile *profile,
                         const struct read_options *read, const struct query *query,
                         const struct presentation *show)
{
    buffer_add(out, "ncflame");
    append_reading(out, read);
    append_query(out, query);
    append_presentation(out, show);
    append_inputs(out, profile, query);
}
