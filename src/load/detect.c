#include "load/detect.h"

#include "formats/json/keys.h"

#define LONG_JSON ((size_t)1024 * 1024)
#define OTHER_JSON                                                                                 \
    "JSON, but neither a whole .cpuprofile nor a speedscope profile; have the profiler write one " \
    "of those, or folded (collapsed) stacks"

static bool is_binary(struct span head)
{
    size_t controls = 0;
    head = span_head(head, 1024);
    for (size_t i = 0; i < head.length; i++)
        controls += (uint8_t)head.data[i] < ' ' && !is_one_of(head.data[i], "\t\n\r\033");
    /* A name may hold a stray control byte or two. */
    return controls > 3 + head.length / 20;
}

bool detect_perf_data(struct span head)
{
    return span_starts(head, "PERFILE2") || span_starts(head, "2ELIFREP") ||
           span_starts(head, "PERFFILE");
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

/* Files that are not read */

static bool is_bzip2(struct span head)
{
    return span_starts(span_from(head, 4), "1AY&SY");
}

static bool is_tar(struct span head)
{
    return span_starts(span_from(head, 257), "ustar") && is_binary(span_head(head, 257));
}

/* "v 10400 3", and then lines that each start with one letter. */
static bool is_heaptrack(struct span head)
{
    struct span line = span_take_line(&head);
    return span_is(span_take_word(&line), "v") && span_all(span_take_word(&line), is_hex_digit) &&
           (span_starts(head, "X ") || span_starts(head, "x ") || span_starts(head, "I "));
}

static bool is_xctrace(struct span head)
{
    return span_contains(span_head(head, 200), "<trace-");
}

static bool is_jfr_xml(struct span head)
{
    return span_contains(span_head(head, 200), "<recording");
}

/* The words 0, 3 and 0, of 64 or of 32 bits. */
static bool is_gperftools(struct span head)
{
    static const char wide[24] = {[8] = 3};
    static const char narrow[12] = {[4] = 3};
    return span_equal(span_head(head, sizeof wide), (struct span){wide, sizeof wide}) ||
           span_equal(span_head(head, sizeof narrow), (struct span){narrow, sizeof narrow});
}

static bool is_gperftools_heap(struct span head)
{
    return span_contains(span_take_line(&head), "] @ ");
}

/* After a magic number of letters, this tells a version from the rest of a name. */
static bool has_small_version(struct span head, size_t at)
{
    return head.length > at && (uint8_t)head.data[at] < '\t';
}

static bool is_gmon(struct span head)
{
    return has_small_version(head, strlen("gmon"));
}

static bool is_mojo(struct span head)
{
    return has_small_version(head, strlen("MOJ"));
}

static bool is_gprof_text(struct span head)
{
    struct span title = span_trim(span_take_line(&head));
    return span_is(title, "Flat profile:") ||
           (span_starts(title, "Call graph") &&
            span_contains(span_head(head, 100), "granularity: "));
}

/* Its rows start with a share. With -q there is no heading. */
static bool is_perf_report(struct span head)
{
    bool has_heading = false;
    while (head.length) {
        struct span line = span_take_line(&head);
        has_heading |= span_starts(line, "# Samples: ");
        if (is_comment(line) || span_trim(line).length == 0)
            continue;
        struct span word = span_take_word(&line);
        double share = 0;
        return span_drop_suffix(&word, "%") && span_contains(word, ".") &&
               parse_real(word, &share) &&
               (has_heading || span_contains(line, " [.] ") || span_contains(line, " [k] "));
    }
    return false;
}

/* As samply and the Firefox Profiler save it, as Firefox gives it, and as its old tool saved it. */
static bool is_firefox(struct span head)
{
    return (json_has_key(head, 1, "meta") &&
            (json_has_key(head, 2, "preprocessedProfileVersion") ||
             json_has_key(head, 2, "stackwalk") || json_has_key(head, 1, "libs"))) ||
           (json_has_key(head, 1, "label") && json_has_key(head, 1, "markers"));
}

static bool is_trace_events(struct span head)
{
    return json_has_key(head, 1, "traceEvents") ||
           (json_has_key(head, 2, "ph") && json_has_key(head, 2, "pid"));
}

static bool is_v8_heap(struct span head)
{
    return json_has_key(head, 1, "head") && json_has_key(head, 2, "selfSize");
}

/* JSON is often one line, which would be read on until it passed the limit. */
static bool is_other_long_json(struct span head)
{
    return head.length >= LONG_JSON && json_starts(head) && !detect_format(head, CONFIDENCE_LOW);
}

#define PICTURE                                                                                 \
    "an SVG or a web page, not a profile; open it in a browser, or give ncflame the recording " \
    "that it was drawn from"
#define PPROF_REMEDY "run 'google-pprof --collapsed PROGRAM FILE > out.folded', and open that"
#define GPROF_REMEDY "which has no stacks; build without -pg, and run 'ncflame record -- PROGRAM'"

/* A file is the first of these whose start it has, and whose test, if any, it passes. */
static const struct {
    const char *start;
    bool (*test)(struct span head);
    const char *advice;
} mistakes[] = {
    {"\177ELF", NULL, "an executable, not a profile; profile it with 'ncflame record -- PROGRAM'"},
    {"\3757zXZ", NULL, "an xz file; decompress it with 'xz -dc FILE | ncflame'"},
    {"\004\"M\030", NULL, "an lz4 file; decompress it with 'lz4 -dc FILE | ncflame'"},
    {"PK\003\004", NULL, "a zip archive; extract it and open the profile inside"},
    {"\211PNG", NULL, "a picture, not a profile; open the recording that it was drawn from"},
    {"2ELIFREP", NULL,
     "a perf.data of the other byte order; run 'perf script' on it and open that"},
    {"BZh", is_bzip2, "a bzip2 file; decompress it with 'bzip2 -dc FILE | ncflame'"},
    {"", is_tar, "a tar archive; extract it and open the profile inside"},
    {"", is_heaptrack,
     "heaptrack's own format; for the bytes at the peak, run 'heaptrack_print "
     "--flamegraph-cost-type peak -F out.folded FILE', and open that"},
    {"", is_gperftools, "a CPU profile of gperftools; " PPROF_REMEDY},
    {"heap profile: ", is_gperftools_heap, "a heap profile of gperftools; " PPROF_REMEDY},
    {"gmon", is_gmon, "gprof's gmon.out, " GPROF_REMEDY},
    {"", is_gprof_text, "a report of gprof, " GPROF_REMEDY},
    {"MOJ", is_mojo,
     "Austin's binary form, MOJO; run 'mojo2austin FILE out.txt', of the Python package "
     "austin-python, and open that"},
    {"", is_perf_report,
     "the text of 'perf report', a summary; open the perf.data itself, or the text of 'perf "
     "script'"},
    {"", is_firefox,
     "the JSON of samply or the Firefox Profiler; view it at profiler.firefox.com or with "
     "'samply load FILE', or record again with 'ncflame record -- PROGRAM'"},
    {"", is_trace_events,
     "Trace Event JSON, a timeline; view it at ui.perfetto.dev, or record a profile, as with "
     "'node --cpu-prof' or 'py-spy record -f speedscope'"},
    {"", is_v8_heap,
     "a heap profile of V8; view it in Chrome's DevTools, or record time with 'node --cpu-prof'"},
    {"", is_other_long_json, OTHER_JSON},
    {"<?xml", is_xctrace,
     "the XML of xctrace; export its time-profile table and convert that with "
     "inferno-collapse-xctrace, or record with 'sample PID'"},
    {"<?xml", is_jfr_xml, "the XML of 'jfr print'; open the .jfr file itself"},
    {"<?xml", NULL, PICTURE},
    {"<svg ", NULL, PICTURE},
    {"<!DOCTYPE", NULL, PICTURE},
};

static const char *mistake_of(struct span head)
{
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (span_starts(head, mistakes[i].start) && (!mistakes[i].test || mistakes[i].test(head)))
            return mistakes[i].advice;
    }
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
    else if (json_starts(head))
        error_set(error, "this is " OTHER_JSON);
    else
        error_set(error, "line %zu: not a known profile format; name one with --format: %s", line,
                  buffer_string(&names));
    buffer_free(&names);
}
