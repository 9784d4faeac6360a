#include "layout/shorten.h"

#include "base/memory.h"
#include "base/text.h"
#include "layout/rust_names.h"
#include "model/symbol.h"

/* Beyond this a name is only cut, so that drawing never depends on a name's length. */
enum {
    LONGEST_PARSED = 4096
};

static bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

/* The length of the symbol that follows "operator". Template arguments may follow it at once. */
static size_t operator_length(struct span text)
{
    static const char *const longer[] = {"<=>", "<<=", ">>=", "->*", "()", "[]", "<<",
                                         ">>",  "->",  "++",  "--",  "&&", "||"};
    if (text.length == 0 || !is_one_of(text.data[0], "([<>=-!+*/%&|^~,"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(longer); i++) {
        if (span_starts(text, longer[i]))
            return strlen(longer[i]);
    }
    if (is_one_of(text.data[0], "(["))
        return 0;
    return span_starts(span_from(text, 1), "=") ? 2 : 1;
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
            i += 8 + operator_length(rest);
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

static bool is_version_byte(char c)
{
    return is_word_byte(c) || c == '.';
}

/* Without "@@GLIBC_2.34" or "@GLIBC_2.2.5", but with "@plt". */
static struct span without_version(struct span name)
{
    size_t at = span_find_last_byte(name, '@');
    if (at == NOT_FOUND || !span_all(span_from(name, at + 1), is_version_byte))
        return name;
    struct span bare = span_head(name, at);
    bool is_version = span_drop_suffix(&bare, "@") ||
                      (is_letter(name.data[at + 1]) && is_digit(name.data[name.length - 1]) &&
                       span_contains(span_from(name, at), "_"));
    return is_version ? bare : name;
}

/* Of "[libm.so.6+0x1f0]", "+0x1f0]"; or empty. */
static struct span offset_in_module(struct span name)
{
    return span_starts(name, "[") && span_ends(name, "]") ? span_from(name, span_find(name, "+0x"))
                                                          : SPAN("");
}

static void drop_details(struct buffer *out, struct span name)
{
    struct span offset = offset_in_module(name);
    if (offset.length) {
        size_t end = MIN(span_find(name, ".so"), span_find(name, ".cpython-"));
        buffer_append(out, span_head(name, MIN(end, name.length - offset.length)));
        buffer_append(out, offset);
        return;
    }
    /* A function without a name is known by its place. */
    if (span_ends(name, ")") && span_drop_prefix(&name, ANONYMOUS_NAME " (")) {
        buffer_append(out, span_head(name, name.length - 1));
        return;
    }
    if (span_drop_prefix(&name, "py::")) { /* and then "f:/a.py" */
        buffer_append(out, span_take_field(&name, ':'));
        return;
    }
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
    bool follows_name = false;
    for (size_t length; name.length; name = span_from(name, length)) {
        length = token_length(name);
        if (follows_name && length > 3 && is_one_of(name.data[0], "<["))
            buffer_add(out, name.data[0] == '<' ? "<…>" : "[…]");
        else
            buffer_append(out, span_head(name, length));
        /* A space parts "operator<" from its arguments. */
        follows_name = (out->length && is_word_byte(out->data[out->length - 1])) ||
                       span_starts(name, "operator") || (follows_name && span_starts(name, " <"));
    }
    buffer_free(&plain);
}

/* GCC's "{lambda#1}", Clang's "$_0", and Rust's "{{closure}}" or "{closure#0}". */
static bool starts_lambda(struct span text)
{
    return span_starts(text, "{") || span_starts(text, "$_");
}

/* "f::{lambda(int)#1}::operator()<…> const" says no more than "f::{lambda#1}". */
static void drop_lambda_calls(struct buffer *out, struct span name)
{
    while (name.length) {
        bool is_lambda = starts_lambda(name);
        size_t length = span_starts(name, "$_") ? 1 + span_count(span_from(name, 1), is_word_byte)
                                                : token_length(name);
        struct span token = span_head(name, length);
        size_t number = span_find_last_byte(token, '#');
        if (span_starts(token, "{lambda") && number != NOT_FOUND) {
            buffer_add(out, "{lambda");
            token = span_from(token, number);
        }
        buffer_append(out, token);
        name = span_from(name, length);
        if (is_lambda && span_drop_prefix(&name, "::operator()")) {
            name = span_from(name, span_starts(name, "<") ? token_length(name) : 0);
            span_drop_prefix(&name, " const");
        }
    }
}

static bool starts_file_ending(struct span text)
{
    static const char *const endings[] = {"py",  "js",  "so",  "rb",  "php", "lua", "c",
                                          "map", "plt", "mjs", "cjs", "ts",  "jsx", "tsx"};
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

/*
 * The last `parts` parts of a name; with none asked for, what follows its last slash. A lambda is
 * one part with the function that holds it.
 */
static struct span last_parts(struct span name, size_t parts)
{
    size_t starts[3] = {0}; /* after the last slash, the last separator and the one before */
    for (size_t i = 0; i < name.length;) {
        struct span rest = span_from(name, i);
        size_t separator = i ? separator_length(rest) : 0;
        i += separator ? separator : token_length(rest);
        if (separator == 0 || starts_lambda(span_from(name, i)))
            continue;
        starts[0] = span_ends(span_head(rest, separator), "/") ? i : starts[0];
        starts[2] = starts[1];
        starts[1] = i;
    }
    return span_from(name, MAX(starts[parts], starts[0]));
}

static void drop_path(struct buffer *out, struct span name)
{
    name = span_find_byte(name, '/') == NOT_FOUND ? name : last_parts(name, 0);
    if (span_contains(name, "{lambda") || span_contains(name, "$_"))
        drop_lambda_calls(out, name);
    else
        buffer_append(out, name);
}

/* Takes one step, from `name` to `out`. */
static void take_step(struct buffer *out, struct span name, enum shortening step)
{
    out->length = 0;
    if (step == SHORT_NO_DETAILS)
        drop_details(out, name);
    else if (step == SHORT_METHOD && offset_in_module(name).length)
        buffer_printf(out, "[…%.*s", SPAN_ARGS(offset_in_module(name)));
    else if (step == SHORT_NO_TEMPLATES)
        drop_templates(out, name);
    else if (step == SHORT_NO_PATH)
        drop_path(out, name);
    else
        buffer_append(out, last_parts(name, step == SHORT_CLASS ? 2 : 1));
    if (step == SHORT_METHOD && span_ends(buffer_span(out), "<…>"))
        out->length =
            span_trim_end(span_head(buffer_span(out), out->length - strlen("<…>"))).length;
    if (out->length == 0)
        buffer_append(out, name);
}

void forms_begin(struct forms *forms, struct span name)
{
    name = symbol_unmarked(name);
    forms->text = name;
    forms->step = SHORT_WHOLE;
    forms->parsed = name.length && name.length <= LONGEST_PARSED && !span_starts(name, "RegExp:");
    forms->buffers[0].length = 0;
    forms->tidied = forms->parsed && rust_name_tidy(&forms->buffers[0], name);
    if (forms->tidied)
        forms->text = buffer_span(&forms->buffers[0]);
    if (forms->tidied || !forms->parsed)
        return;
    struct span plain = without_version(name);
    span_drop_prefix(&plain, "__GI_");
    forms->text = plain.length ? plain : name;
    forms->tidied = forms->text.length < name.length;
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

/* The offset tells such functions apart, so it is the module that is cut. */
static void append_cut_module(struct buffer *out, struct span name, struct span offset, int columns)
{
    text_append_cut(out, span_head(name, name.length - offset.length),
                    columns - (int)offset.length);
    buffer_append(out, offset);
}

/* Appends the first form that fits, or else the form after `last` cut to fit. */
static enum shortening fit(struct buffer *out, struct span name, int columns, enum shortening last)
{
    struct forms forms = {0};
    forms_begin(&forms, name);
    while (forms.step < last && !fits(forms.text, columns) && forms_next(&forms))
        continue;
    bool cut = columns > 0 && !fits(forms.text, columns);
    struct span offset = forms.step == SHORT_METHOD ? offset_in_module(name) : SPAN("");
    if (cut)
        text_append_cut(out, forms.text, columns);
    else if (offset.length && columns > (int)offset.length + 1)
        append_cut_module(out, name, offset, columns);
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
