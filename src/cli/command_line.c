#include "cli/command_line.h"

#include "base/text.h"
#include "cli/options.h"
#include "cli/values.h"

/* The option that sets this member of a request. */
#define OPTION(member) option_by_field(REQUEST_FIELD(member))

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

static void append_name(struct buffer *out, const struct option_entry *option)
{
    buffer_printf(out, " --%s%s", option->name, option->value ? " " : "");
}

static void append_flag(struct buffer *out, const struct option_entry *option, bool given)
{
    if (given)
        append_name(out, option);
}

/* Appends nothing if `value` is NULL. */
static void append_text(struct buffer *out, const struct option_entry *option, const char *value)
{
    if (!value)
        return;
    append_name(out, option);
    append_quoted(out, span_of(value));
}

/* Appends nothing for the first choice, which is the default. */
static void append_choice(struct buffer *out, const struct option_entry *option, size_t index)
{
    append_text(out, option, index ? option->choice(index) : NULL);
}

static void append_time(struct buffer *out, const struct option_entry *option,
                        struct time_range range)
{
    if (range.kind == TIME_ALL)
        return;
    append_name(out, option);
    time_range_append(out, range);
}

static void append_step(struct buffer *out, struct step step)
{
    append_name(out, option_by_parameter(REQUEST_FIELD(query.steps), (int)step.kind));
    if (step.pattern)
        append_quoted(out, span_of(step.pattern));
}

static void append_reading(struct buffer *out, const struct read_options *read)
{
    const struct option_entry *weights = OPTION(read.weights_are_samples);
    append_text(out, OPTION(read.format), read->format ? read->format->name : NULL);
    append_text(out, weights, read->weights_are_samples ? weights->choice(0) : NULL);
    append_flag(out, OPTION(read.naming.pid), read->naming.pid);
    append_flag(out, OPTION(read.naming.tid), read->naming.tid);
    append_flag(out, OPTION(read.naming.kernel), read->naming.kernel);
    append_flag(out, OPTION(read.naming.jit), read->naming.jit);
    append_flag(out, OPTION(read.naming.addrs), read->naming.addrs);
    append_flag(out, OPTION(read.naming.no_comm), read->naming.no_comm);
    if (read->inlining != INLINE_UNWOUND)
        append_name(out, option_by_parameter(REQUEST_FIELD(read.inlining), (int)read->inlining));
    if (read->naming.unknown == UNKNOWN_BY_MODULE) /* the browser's default is the other */
        append_text(out, OPTION(read.naming.unknown), unknown_choice(0));
    append_text(out, OPTION(read.symbols.symfs), read->symbols.symfs);
    append_text(out, OPTION(read.symbols.kallsyms), read->symbols.kallsyms);
    append_flag(out, OPTION(read.via_perf), read->via_perf);
}

static void append_query(struct buffer *out, const struct query *query)
{
    append_text(out, OPTION(query.events), query->events);
    append_time(out, OPTION(query.time), query->time);
    append_text(out, OPTION(query.thread), query->thread);
    append_text(out, OPTION(query.cpus), query->cpus);
    if (query->idle != IDLE_DEFAULT)
        append_name(out, option_by_parameter(REQUEST_FIELD(query.idle), (int)query->idle));
    for (size_t i = 0; i < query->step_count; i++)
        append_step(out, query->steps[i]);
    for (size_t i = 0; i < query->own.count; i++) {
        struct own_rule rule = query->own.items[i];
        append_text(out, option_by_parameter(REQUEST_FIELD(query.own), rule.is_own), rule.pattern);
    }
    append_time(out, OPTION(query.base_time), query->base_time);
    if (query->normalization != NORMALIZE_DEFAULT) {
        append_name(out, OPTION(query.normalization));
        normalization_append(out, query->normalization, query);
    }
    append_flag(out, OPTION(query.swapped), query->swapped);
    append_flag(out, OPTION(query.strip_hex), query->strip_hex);
}

static void append_presentation(struct buffer *out, const struct presentation *show)
{
    append_choice(out, OPTION(show.view), show->view);
    append_flag(out, OPTION(show.inverted), show->inverted);
    append_flag(out, OPTION(show.self), show->self);
    append_flag(out, OPTION(show.by_total), show->by_total);
    append_choice(out, OPTION(show.chains), show->chains);
    append_choice(out, OPTION(show.colors), show->colors);
    append_choice(out, OPTION(show.order), show->order);
    append_choice(out, OPTION(show.panes), show->panes);
    for (size_t i = 0; i < show->source_maps.count; i++)
        append_text(out, OPTION(show.source_maps), show->source_maps.items[i]);
    append_flag(out, OPTION(show.instructions), show->instructions);
    append_text(out, OPTION(show.objdump), show->objdump);
    append_text(out, OPTION(show.search), show->search);
    append_text(out, OPTION(show.zoom), show->zoom);
    append_text(out, OPTION(show.select), show->select);
}

static void append_inputs(struct buffer *out, const struct profile *profile,
                          const struct query *query)
{
    for (uint32_t i = 0; i < profile->inputs.count; i++) {
        const struct input *input = &profile->inputs.items[i];
        if (!query_uses_input(query, profile, i))
            continue;
        if (input->pair && !query->added_base) {
            struct span folder = span_of(input->path);
            buffer_add(out, *input->path == '/' ? " " : " ./");
            append_quoted(out, span_head(folder, span_find_last_byte(folder, '/')));
            return;
        }
        /* A bare word might be taken for a command, and a leading dash for an option. */
        struct span path = span_of(input->path);
        bool ambiguous = span_all(path, is_letter) || (path.length > 1 && path.data[0] == '-');
        if (input->side == SIDE_BASE)
            append_name(out, OPTION(files));
        else
            buffer_add(out, " ");
        buffer_add(out, ambiguous ? "./" : "");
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
