#include "query/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/memory.h"
#include "base/system/clock.h"
#include "base/text.h"

enum {
    MATCH_LIMIT = 2000000,
    HEAP_LIMIT_KIB = 32 * 1024,
    SEARCH_PATIENCE_MS = 250,
    FILTER_PATIENCE_MS = 2000,
    SUBJECTS_PER_MS = 100, /* a large profile earns more time */
    LONG_SUBJECT = 1024,
};

/*
 * A pattern is compiled in up to four ways, as they are needed. Subjects that are not UTF-8 are
 * matched as bytes. The match limit does not bound time, so long subjects use a slower form that
 * looks at the clock as it goes.
 */
enum variant {
    AS_BYTES = 1,
    WATCHED = 2,
    VARIANTS = 4,
};

struct pattern {
    struct buffer text;
    uint32_t options;
    pcre2_code *codes[VARIANTS];
    pcre2_match_data *match;
    pcre2_match_context *context;
    int64_t patience; /* in milliseconds */
    int64_t deadline;
    uint64_t subjects;
    uint64_t callouts;
    const char *trouble;
};

static bool is_late(const struct pattern *pattern)
{
    return clock_ms() > pattern->deadline + (int64_t)(pattern->subjects / SUBJECTS_PER_MS);
}

static int watch_clock(pcre2_callout_block *block, void *data)
{
    (void)block;
    struct pattern *pattern = data;
    return ++pattern->callouts % 64 == 0 && is_late(pattern) ? PCRE2_ERROR_CALLOUT : 0;
}

static pcre2_code *compile(struct pattern *pattern, unsigned variant, struct error *error)
{
    if (pattern->codes[variant])
        return pattern->codes[variant];
    uint32_t options = pattern->options | (variant & AS_BYTES ? 0 : PCRE2_UTF) |
                       (variant & WATCHED ? PCRE2_AUTO_CALLOUT : 0);
    int code = 0;
    PCRE2_SIZE offset = 0;
    pattern->codes[variant] = pcre2_compile((PCRE2_SPTR)buffer_string(&pattern->text),
                                            pattern->text.length, options, &code, &offset, NULL);
    if (pattern->codes[variant]) {
        pcre2_jit_compile(pattern->codes[variant], PCRE2_JIT_COMPLETE);
    } else {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(code, message, sizeof message);
        error_set(error, "%s at position %zu", (const char *)message, (size_t)offset);
    }
    return pattern->codes[variant];
}

static bool is_utf8(struct span text)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (uint8_t)text.data[i];
    for (uint32_t code; bits >= 0x80 && text.length;) {
        size_t length = utf8_decode(text, &code);
        if (length == 0)
            return false;
        text = span_from(text, length);
    }
    return true;
}

bool pattern_is_lower_case(const char *text)
{
    for (; *text; text++) {
        if (*text == '\\' && text[1])
            text++; /* \W and \S are no capitals */
        else if (*text >= 'A' && *text <= 'Z')
            return false;
    }
    return true;
}

struct pattern *pattern_compile(const char *text, enum pattern_use use, struct error *error)
{
    struct pattern *pattern = allocate(1, sizeof *pattern);
    buffer_add(&pattern->text, text);
    if (use == PATTERN_SEARCH && pattern_is_lower_case(text))
        pattern->options = PCRE2_CASELESS;
    if (!compile(pattern, is_utf8(span_of(text)) ? 0 : AS_BYTES, error)) {
        pattern_free(pattern);
        return NULL;
    }
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->context)
        memory_exhausted();
    pcre2_set_match_limit(pattern->context, MATCH_LIMIT);
    pcre2_set_heap_limit(pattern->context, HEAP_LIMIT_KIB);
    pcre2_set_callout(pattern->context, watch_clock, pattern);
    pattern->patience = use == PATTERN_SEARCH ? SEARCH_PATIENCE_MS : FILTER_PATIENCE_MS;
    pattern_restart(pattern);
    return pattern;
}

void pattern_restart(struct pattern *pattern)
{
    pattern->deadline = clock_ms() + pattern->patience;
}

static int run(const struct pattern *pattern, const pcre2_code *code, struct span subject,
               uint32_t options)
{
    return pcre2_match(code, (PCRE2_SPTR)subject.data, subject.length, 0,
                       options | PCRE2_NO_UTF_CHECK, pattern->match, pattern->context);
}

bool pattern_matches(struct pattern *pattern, struct span subject)
{
    if (pattern->trouble)
        return false;
    unsigned variant = (pattern->codes[0] && is_utf8(subject) ? 0U : AS_BYTES) |
                       (subject.length > LONG_SUBJECT ? WATCHED : 0U);
    struct error error;
    const pcre2_code *code = compile(pattern, variant, &error);
    if (!code && (variant & WATCHED))
        code = compile(pattern, variant & AS_BYTES, &error); /* too large with its callouts */
    if (!code)
        return false; /* it names a character that bytes cannot hold */

    int result = run(pattern, code, subject, 0);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = run(pattern, code, subject, PCRE2_NO_JIT);
    pattern->subjects++;
    if (result == PCRE2_ERROR_CALLOUT || (pattern->subjects % 4 == 0 && is_late(pattern)))
        pattern->trouble = "the pattern ran past its time limit; simplify it";
    else if (result < PCRE2_ERROR_NOMATCH)
        pattern->trouble = "the pattern backtracks past the match limit; simplify it";
    return result >= 0 && !pattern->trouble;
}

bool pattern_gave_up(const struct pattern *pattern, struct error *error)
{
    if (pattern->trouble)
        error_set(error, "%s", pattern->trouble);
    return pattern->trouble != NULL;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    for (size_t i = 0; i < VARIANTS; i++)
        pcre2_code_free(pattern->codes[i]);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->context);
    buffer_free(&pattern->text);
    free(pattern);
}

void pattern_quote(struct buffer *out, struct span text)
{
    bool as_bytes = !is_utf8(text);
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte < ' ' || byte == 0x7f || (as_bytes && byte >= 0x80))
            buffer_printf(out, "\\x%02x", byte);
        else if (is_one_of((char)byte, "\\^$.|?*+()[]{}"))
            buffer_printf(out, "\\%c", byte);
        else
            buffer_add_byte(out, (char)byte);
    }
}

void pattern_exactly(struct buffer *out, struct span text)
{
    buffer_add(out, "^");
    pattern_quote(out, text);
    buffer_add(out, "$");
}
