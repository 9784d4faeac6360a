#include "load/detect.h"

static bool is_binary(struct span head)
{
    size_t controls = 0;
    head = span_head(head, 1024);
    for (size_t i = 0; i < head.length; i++)
        controls += (uint8_t)head.data[i] < ' ' && !is_one_of(head.data[i], "\t\n\r\033");
    /* A name may hold a stray control byte or two. */
    return controls > 3 + head.length / 20;
}

const struct format *detect_format(struct span head, enum confidence least)
{
    size_t last_end = span_find_last_byte(head, '\n');
    bool has_lines = last_end != NOT_FOUND && !is_binary(head);
    const struct format *best = NULL;
    enum confidence best_confidence = CONFIDENCE_NONE;
    for (size_t i = 0; format_at(i) && best_confidence != CONFIDENCE_HIGH; i++) {
        const struct format *format = format_at(i);
        if (!format->detect || !(format_is_binary(format) || has_lines))
            continue;
        enum confidence confidence =
            format->detect(format_is_binary(format) ? head : span_head(head, last_end + 1));
        if (confidence > best_confidence) {
            best = format;
            best_confidence = confidence;
        }
    }
    return best_confidence >= least ? best : NULL;
}

/* "v 10400 3", and then lines that each start with one letter. */
static bool is_heaptrack(struct span head)
{
    struct span line = span_take_line(&head);
    return span_is(span_take_word(&line), "v") && span_all(span_take_word(&line), is_hex_digit) &&
           (span_starts(head, "X ") || span_starts(head, "x ") || span_starts(head, "I "));
}

static const char *mistake_of(struct span head)
{
    static const struct {
        const char *magic;
        const char *advice;
    } magics[] = {
        {"\177ELF", "an executable, not a profile; profile it with 'ncflame record -- PROGRAM'"},
        {"\3757zXZ", "an xz file; decompress it with 'xz -dc FILE | ncflame'"},
        {"\004\"M\030", "an lz4 file; decompress it with 'lz4 -dc FILE | ncflame'"},
        {"PK\003\004", "a zip archive; extract it and open the profile inside"},
        {"\211PNG", "a picture, not a profile; open the recording that it was drawn from"},
        {"2ELIFREP", "a perf.data of the other byte order; run 'perf script' on it and open that"},
    };
    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        if (span_starts(head, magics[i].magic))
            return magics[i].advice;
    }
    if (span_starts(head, "BZh") && span_starts(span_from(head, 4), "1AY&SY"))
        return "a bzip2 file; decompress it with 'bzip2 -dc FILE | ncflame'";
    if (span_starts(span_from(head, 257), "ustar") && is_binary(span_head(head, 257)))
        return "a tar archive; extract it and open the profile inside";
    if (is_heaptrack(head))
        return "heaptrack's own format; run 'heaptrack_print -F out.folded FILE', and open that";
    if (span_starts(head, "<?xml") && span_contains(span_head(head, 200), "<trace-"))
        return "the XML of xctrace; convert it with inferno-collapse-xctrace, or record with "
               "'sample PID'";
    if (span_starts(head, "<?xml") && span_contains(span_head(head, 200), "<recording"))
        return "the XML of 'jfr print'; open the .jfr file itself";
    if (span_starts(head, "<?xml") || span_starts(head, "<svg ") || span_starts(head, "<!DOCTYPE"))
        return "an SVG or a web page, not a profile; open it in a browser, or give ncflame the "
               "recording that it was drawn from";
    return NULL;
}

bool detect_mistake(struct span head, struct error *error)
{
    const char *advice = mistake_of(head);
    if (advice)
        error_set(error, "this is %s", advice);
    return advice != NULL;
}

bool detect_cr_lines(struct span input)
{
    span_drop_suffix(&input, "\r");
    return span_contains(input, "\r") && !is_binary(input);
}

static bool is_json_filler(char c)
{
    return is_one_of(c, "[{ \t\r\n");
}

static bool is_json(struct span head)
{
    size_t filler = span_count(head, is_json_filler);
    return span_contains(span_head(head, filler), "{") &&
           span_starts(span_from(head, filler), "\"");
}

/* The number of the first line that is neither blank nor a comment, or 0. */
static size_t first_content(struct span head)
{
    for (size_t number = 1; head.length; number++) {
        struct span line = span_take_line(&head);
        if (span_trim(line).length && !is_comment(line))
            return number;
    }
    return 0;
}

void detect_explain_failure(struct span head, struct error *error)
{
    struct buffer names = {0};
    format_list(&names);
    size_t line = first_content(head);
    if (is_binary(head))
        error_set(error, "binary data in no known format; ncflame reads perf.data and: %s",
                  buffer_string(&names));
    else if (line == 0)
        error_set(error, "empty: there are no samples; check the command that wrote it");
    else if (is_json(head))
        error_set(error, "this is JSON, which ncflame does not read; have the profiler write "
                         "folded (collapsed) stacks instead");
    else
        error_set(error, "line %zu: not a known profile format; name one with --format: %s", line,
                  buffer_string(&names));
    buffer_free(&names);
}
