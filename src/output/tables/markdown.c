#include "output/tables/markdown.h"

#include "base/text.h"

static bool is_alphanumeric(struct span text, size_t at)
{
    return at < text.length && (is_letter(text.data[at]) || is_digit(text.data[at]));
}

/* Mentions, links and references to issues count too. */
static bool is_markup(struct span word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (is_one_of(word.data[i], "\\`*[]<>|&~@#$") ||
            (word.data[i] == '_' &&
             !(is_alphanumeric(word, i - 1) && is_alphanumeric(word, i + 1))))
            return true;
    }
    return span_contains(word, "://");
}

static void append_code(struct buffer *out, struct span code, bool is_cell)
{
    size_t ticks = 1;
    for (size_t i = 0; i < code.length; i++)
        ticks += code.data[i] == '`';
    for (size_t i = 0; i < ticks; i++)
        buffer_add_byte(out, '`');
    buffer_add(out, ticks > 1 ? " " : "");
    for (size_t i = 0; i < code.length; i++) {
        buffer_add(out, is_cell && code.data[i] == '|' ? "\\" : "");
        buffer_add_byte(out, code.data[i]);
    }
    buffer_add(out, ticks > 1 ? " " : "");
    for (size_t i = 0; i < ticks; i++)
        buffer_add_byte(out, '`');
}

/* Makes `text` safe where it is. Neighbouring words share their marks. */
static void quote(struct buffer *text, const struct sink *sink, bool is_cell)
{
    struct buffer safe = {0};
    text_append_safe(&safe, buffer_span(text));
    text->length = 0;
    for (struct span rest = buffer_span(&safe); rest.length;) {
        struct span ahead = rest;
        size_t length = 0;
        for (struct span word; !sink->terminal && is_markup(word = span_take_field(&ahead, ' '));)
            length = (size_t)(word.data - rest.data) + word.length;
        if (length) {
            append_code(text, span_head(rest, length), is_cell);
        } else {
            length = MIN(span_find_byte(rest, ' '), rest.length - 1) + 1;
            buffer_append(text, span_head(rest, length));
        }
        rest = span_from(rest, length);
    }
    buffer_free(&safe);
}

void markdown_line(struct sink *sink, struct span line)
{
    struct buffer text = {0};
    buffer_append(&text, line);
    quote(&text, sink, false);
    sink_line(sink, buffer_span(&text));
    buffer_free(&text);
}

void markdown_add_cell(struct markdown_table *table, struct span text)
{
    ARRAY_PUSH(table->cells, (struct buffer){0});
    buffer_append(&ARRAY_LAST(table->cells), text);
}

static void write_rule(struct sink *sink, const int *widths, size_t columns)
{
    for (size_t column = 0; column < columns; column++) {
        sink_write(sink, SPAN("|"));
        for (int i = 0; i <= widths[column]; i++)
            sink_write(sink, SPAN("-"));
        sink_write(sink, column ? SPAN(":") : SPAN("-"));
    }
    sink_write(sink, SPAN("|\n"));
}

void markdown_write_table(struct sink *sink, struct markdown_table *table)
{
    int *widths = allocate(table->columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        quote(&table->cells.items[i], sink, true);
        widths[i % table->columns] =
            MAX(widths[i % table->columns], text_width(buffer_span(&table->cells.items[i])));
    }
    sink_write(sink, SPAN("\n"));
    for (size_t i = 0; i < table->cells.count; i++) {
        struct buffer *cell = &table->cells.items[i];
        size_t column = i % table->columns;
        int padding = widths[column] - text_width(buffer_span(cell));
        sink_printf(sink, "| %*s%s%*s %s", column ? padding : 0, "", buffer_string(cell),
                    column ? 0 : padding, "", column + 1 == table->columns ? "|\n" : "");
        if (i + 1 == table->columns)
            write_rule(sink, widths, table->columns);
        buffer_free(cell);
    }
    free(widths);
    ARRAY_FREE(table->cells);
}
