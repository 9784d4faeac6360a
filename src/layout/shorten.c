#include "layout/shorten.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/symbol.h"

/* Beyond this a name is only cut, so that drawing never depends on a name's length. */
enum {
    LONGEST_PARSED = 4096
};

static bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_operator_symbol(char c)
{
    return is_one_of(c, "<>=-!+*/%&|^~");
}

/* How many letters `text` starts with, before any "operator". */
static size_t count_plain_letters(struct span text)
{
    size_t count = 0;
    while (count < text.length && is_letter(text.data[count]) &&
           (text.data[count] != 'o' || !span_starts(span_from(text, count), "operator")))
        count++;
    return count;
}

/* The length of the bracketed group, operator name, word or byte that `text` starts with. */
static size_t token_length(struct span text)
{
    size_t depth = 0;
    size_t i = 0;
    do {
        struct span rest = span_from(text, i);
        size_t letters = count_plain_letters(rest);
        if (letters)
            i += letters;
        else if (span_drop_prefix(&rest, "operator"))
            i += 8 + (span_starts(rest, "()") ? 2 : span_count(rest, is_operator_symbol));
        else if (span_starts(rest, "->"))
            i += 2;
        else if (is_one_of(text.data[i++], "<([{"))
            depth++;
        else if (is_one_of(text.data[i - 1], ">)]}") && depth > 0)
            depth--;
    } while (depth > 0 && i < text.length);
    return i;
}

/* V8 writes "JS:*route /srv/app.js:10:3". */
static bool drop_script_tag(struct span *name)
{
    static const char *const tags[] = {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:"};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (span_drop_prefix(name, tags[i])) {
            *name = span_from(*name, name->length && is_one_of(name->data[0], "*~^+"));
            return true;
        }
    }
    return false;
}

static void drop_details(struct buffer *out, struct span name)
{
    if (drop_script_tag(&name)) {
        struct span place = span_take_last_word(&name);
        name = span_trim(name);
        buffer_append(out, name.length ? name : span_basename(place));
        return;
    }
    name = symbol_without_suffixes(name);
    span_drop_suffix(&name, " const");
    if (span_find_byte(name, '(') == NOT_FOUND) {
        buffer_append(out, span_trim_end(name));
        return;
    }
    for (size_t length; name.length; name = span_from(name, length)) {
        length = token_length(name);
        bool go_receiver = span_ends(buffer_span(out), ".") && length < name.length;
        if (span_starts(name, "(anonymous namespace)::"))
            length += 2;
        else if (name.data[0] != '(' || go_receiver || out->length == 0)
            buffer_append(out, span_head(name, length));
    }
    out->length = span_trim_end(buffer_span(out)).length;
}

static void drop_templates(struct buffer *out, struct span name)
{
    if (span_find_byte(name, '<') == NOT_FOUND && span_find_byte(name, '[') == NOT_FOUND) {
        buffer_append(out, name);
        return;
    }
    /* Rust's "<Type as Trait>::method" is known by its type. */
    struct buffer plain = {0};
    size_t as = span_find(span_head(name, token_length(name)), " as ");
    if (span_starts(name, "<") && as != NOT_FOUND) {
        buffer_append(&plain, span_from(span_head(name, as), 1));
        buffer_append(&plain, span_from(name, token_length(name)));
        name = buffer_span(&plain);
    }
    for (size_t length; name.length; name = span_from(name, length)) {
        length = token_length(name);
        bool follows_name = out->length && is_word_byte(out->data[out->length - 1]);
        if (follows_name && length > 3 && is_one_of(name.data[0], "<["))
            buffer_add(out, name.data[0] == '<' ? "<…>" : "[…]");
        else
            buffer_append(out, span_head(name, length));
    }
    buffer_free(&plain);
}

static bool starts_file_ending(struct span text)
{
    static const char *const endings[] = {"py", "js", "so", "rb", "php", "lua", "c", "map", "plt"};
    struct span word = span_head(text, span_count(text, is_word_byte));
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (span_is(word, endings[i]))
            return true;
    }
    return false;
}

static bool is_separator_byte(char c)
{
    return is_one_of(c, ":./`");
}

/* The length of the separator between two parts of a name that `text` starts with, or 0. */
static size_t separator_length(struct span text)
{
    size_t length = span_count(text, is_separator_byte);
    struct span next = span_from(text, length);
    if (length == 0 || next.length == 0 || is_digit(next.data[0]) || next.data[0] == ' ')
        return 0;
    return length == 1 && text.data[0] == '.' && starts_file_ending(next) ? 0 : length;
}

/* The last `parts` parts of a name; with none asked for, what follows its last slash. */
static struct span last_parts(struct span name, size_t parts)
{
    size_t starts[3] = {0}; /* after the last slash, the last separator and the one before */
    for (size_t i = 0; i < name.length;) {
        size_t separator = i ? separator_length(span_from(name, i)) : 0;
        i += separator ? separator : token_length(span_from(name, i));
        if (separator == 0)
            continue;
        starts[0] = name.data[i - 1] == '/' ? i : starts[0];
        starts[2] = starts[1];
        starts[1] = i;
    }
    return span_from(name, MAX(starts[parts], starts[0]));
}

/* Takes one step, from `name` to `out`. */
static void take_step(struct buffer *out, struct span name, enum shortening step)
{
    out->length = 0;
    if (step == SHORT_NO_DETAILS)
        drop_details(out, name);
    else if (step == SHORT_NO_TEMPLATES)
        drop_templates(out, name);
    else if (step == SHORT_NO_PATH)
        buffer_append(out, span_find_byte(name, '/') == NOT_FOUND ? name : last_parts(name, 0));
    else
        buffer_append(out, last_parts(name, step == SHORT_CLASS ? 2 : 1));
    if (step == SHORT_METHOD && span_ends(buffer_span(out), "<…>"))
        out->length -= strlen("<…>");
    if (out->length == 0)
        buffer_append(out, name);
}

void forms_begin(struct forms *forms, struct span name)
{
    name = symbol_unmarked(name);
    forms->text = name;
    forms->step = SHORT_WHOLE;
    forms->parsed = name.length && name.length <= LONGEST_PARSED && !span_starts(name, "RegExp:");
}

bool forms_next(struct forms *forms)
{
    if (!forms->parsed || forms->step == SHORT_METHOD)
        return false;
    struct buffer *next = &forms->buffers[++forms->step % 2];
    take_step(next, forms->text, forms->step);
    forms->text = buffer_span(next);
    return true;
}

void forms_free(struct forms *forms)
{
    buffer_free(&forms->buffers[0]);
    buffer_free(&forms->buffers[1]);
}

static bool fits(struct span text, int columns)
{
    return text_head(text, columns).length == text.length;
}

/* Appends the first form that fits, or else the form after `last` cut to fit. */
static enum shortening fit(struct buffer *out, struct span name, int columns, enum shortening last)
{
    struct forms forms = {0};
    forms_begin(&forms, name);
    while (forms.step < last && !fits(forms.text, columns) && forms_next(&forms))
        continue;
    bool cut = columns > 0 && !fits(forms.text, columns);
    if (cut)
        text_append_cut(out, forms.text, columns);
    else
        buffer_append(out, forms.text);
    forms_free(&forms);
    return cut ? SHORT_CUT : forms.step;
}

enum shortening shorten(struct buffer *out, struct span name, int columns)
{
    return columns > 0 ? fit(out, name, columns, SHORT_METHOD) : SHORT_CUT;
}

void shorten_to(struct buffer *out, struct span name, enum shortening last)
{
    fit(out, name, 0, last);
}
