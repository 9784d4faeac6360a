#include "formats/perf_text/line.h"

#include "base/number.h"
#include "model/profile.h"

enum {
    ADDRESS_COLUMNS = 16,
    PERIOD_COLUMNS = 10,
    MOST_LATE_COLUMNS = 80, /* two for each of 32 branches, and a few more */
};

static bool is_integer(struct span word)
{
    span_drop_prefix(&word, "-");
    return span_all(word, is_digit);
}

static bool is_id(struct span word)
{
    size_t slash = span_find_byte(word, '/');
    return is_integer(span_head(word, slash)) &&
           (slash == NOT_FOUND || is_integer(span_from(word, slash + 1)));
}

static bool is_cpu(struct span word)
{
    return span_drop_prefix(&word, "[") && span_drop_suffix(&word, "]") && is_integer(word);
}

static bool is_mode_letter(char c)
{
    return is_one_of(c, "KUHGgMESp");
}

/* Takes the last word off `text` if it passes `test`; otherwise returns the empty span. */
static struct span take_last_if(struct span *text, bool (*test)(struct span))
{
    struct span rest = *text;
    struct span word = span_take_last_word(&rest);
    if (!test(word))
        return SPAN("");
    *text = rest;
    return word;
}

/* Whether `word` has a digit wherever `form` has a 0, and is otherwise the same. */
static bool has_form(struct span word, struct span form)
{
    bool same = word.length == form.length;
    for (size_t i = 0; same && i < form.length; i++)
        same = form.data[i] == '0' ? is_digit(word.data[i]) : word.data[i] == form.data[i];
    return same;
}

/* "-F +tod" puts "2026-03-01 10:00:00.013177" after the subject. */
static struct span without_time_of_day(struct span text)
{
    struct span rest = text;
    struct span time = span_take_last_word(&rest);
    return has_form(span_head(time, 9), SPAN("00:00:00.")) &&
                   has_form(span_take_last_word(&rest), SPAN("0000-00-00"))
               ? rest
               : text;
}

/* Reads the mode, cpu, id and comm, from right to left. */
void perf_parse_subject(struct perf_header *header)
{
    struct span text = header->subject;
    struct span rest = text;
    if (span_all(span_take_last_word(&rest), is_mode_letter)) {
        struct span earlier = rest;
        struct span word = span_take_last_word(&earlier);
        if (is_cpu(word) || is_id(word))
            text = rest;
    }
    struct span cpu = take_last_if(&text, is_cpu);
    uint64_t number = 0;
    if (cpu.length && span_to_u64(span_from(span_head(cpu, cpu.length - 1), 1), &number))
        header->cpu = (uint16_t)MIN(number, NO_CPU);
    header->id = take_last_if(&text, is_id);
    header->comm = span_trim(text);
}

/*
 * Reads "5120.737519:", with six to nine decimals. simpleperf writes microseconds without their
 * leading zeros; that counts only after an id or a CPU, with which `before` must end.
 */
static bool parse_stamp(struct span word, struct span before, int64_t *time)
{
    struct span decimals = word;
    uint64_t seconds = 0;
    uint64_t fraction = 0;
    if (!span_drop_suffix(&decimals, ":") ||
        !span_to_u64(span_take_field(&decimals, '.'), &seconds) || decimals.length > 9 ||
        !span_to_u64(decimals, &fraction))
        return false;
    if (decimals.length < 6 && !take_last_if(&before, is_cpu).length &&
        !take_last_if(&before, is_id).length)
        return false;
    uint64_t latest = INT64_MAX / 1000000000 - 1;
    *time = (int64_t)(MIN(seconds, latest) * 1000000000 +
                      fraction * power_of_ten(9 - (unsigned)MAX(decimals.length, 6)));
    return true;
}

static bool is_event(struct span word)
{
    return word.length > 1 && word.data[word.length - 1] == ':';
}

/* A period too large to hold is kept as one that the profile refuses. */
static void set_period(struct perf_header *header, struct span digits)
{
    header->has_period = true;
    if (!span_to_u64(digits, &header->period))
        header->period = UINT64_MAX;
}

/* Reads the period, event and payload. */
static void parse_predicate(struct span text, struct perf_header *header)
{
    struct span rest = text;
    struct span word = span_take_word(&rest);
    if (span_all(word, is_digit)) {
        struct span later = rest;
        struct span next = span_take_word(&later);
        /* With neither period nor event, this may be an address that happens to be decimal. */
        if (is_event(next) || text.length - rest.length <= ADDRESS_COLUMNS) {
            set_period(header, word);
            text = rest;
            rest = later;
            word = next;
        }
    }
    header->side_band = span_starts(word, "PERF_RECORD_");
    if (header->side_band || is_event(word)) {
        header->event = word;
        span_drop_suffix(&header->event, ":");
        text = rest;
    }
    header->payload = text;
}

static struct perf_header empty_header(void)
{
    return (struct perf_header){
        .subject = SPAN(""),
        .comm = SPAN(""),
        .id = SPAN(""),
        .event = SPAN(""),
        .payload = SPAN(""),
        .time = NO_TIME,
        .cpu = NO_CPU,
    };
}

bool perf_split_header(struct span line, struct perf_header *header)
{
    *header = empty_header();
    for (size_t end = 0;;) {
        size_t colon = span_find_byte(span_from(line, end), ':');
        if (colon == NOT_FOUND)
            return false;
        end += colon + 1;
        if (end < line.length && !is_blank(line.data[end]))
            continue;
        struct span before = span_head(line, end);
        struct span word = span_take_last_word(&before);
        if (parse_stamp(word, before, &header->time)) {
            header->subject = without_time_of_day(before);
            parse_predicate(span_from(line, end), header);
            return true;
        }
    }
}

bool perf_parse_header(struct span line, struct perf_header *header)
{
    bool stamped = perf_split_header(line, header);
    perf_parse_subject(header);
    return stamped;
}

/* Takes a last number off `text` as the period if, with its padding, it fills the column. */
static void take_padded_period(struct span *text, struct perf_header *header)
{
    struct span rest = *text;
    struct span word = span_take_last_word(&rest);
    size_t padding = rest.length - span_trim_end(rest).length;
    size_t separator = padding < rest.length;
    if (span_all(word, is_digit) && padding + word.length >= PERIOD_COLUMNS + separator) {
        set_period(header, word);
        *text = rest;
    }
}

bool perf_parse_stampless_header(struct span line, struct perf_header *header)
{
    *header = empty_header();
    struct span before = line;
    struct span previous = SPAN("");
    bool after_number = false;
    for (struct span rest = line, word; (word = span_take_word(&rest)).length; previous = word) {
        header->side_band = span_starts(word, "PERF_RECORD_");
        /* A comm may end in a colon too, so a later word that follows a number is preferred. */
        bool follows_number = is_id(previous) || is_cpu(previous) ||
                              has_form(span_head(previous, 9), SPAN("00:00:00."));
        if (!header->side_band && !(is_event(word) && (follows_number || !header->event.length)))
            continue;
        before = span_head(line, (size_t)(word.data - line.data));
        header->event = word;
        header->payload = rest;
        after_number = follows_number;
        if (header->side_band || follows_number)
            break;
    }
    if (!after_number && header->payload.length <= ADDRESS_COLUMNS &&
        is_id(span_trim(header->payload))) {
        /* "worker: 4107" is a comm and an id. */
        before = line;
        header->event = header->payload = SPAN("");
    }
    span_drop_suffix(&header->event, ":");
    take_padded_period(&before, header);
    header->subject = without_time_of_day(before);
    perf_parse_subject(header);
    return header->id.length && header->event.length;
}

static struct span without_offset(struct span text)
{
    size_t end = text.length;
    while (end > 0 && is_hex_digit(text.data[end - 1]))
        end--;
    struct span head = span_head(text, end);
    return end < text.length && span_drop_suffix(&head, "+0x") ? head : text;
}

/* Where the balanced group that ends `text` opens, or NOT_FOUND. */
static size_t final_group(struct span text)
{
    if (!span_ends(text, ")"))
        return NOT_FOUND;
    size_t last_open = span_find_last_byte(text, '(');
    if (span_find_byte(span_from(span_head(text, text.length - 1), last_open), ')') == NOT_FOUND)
        return last_open; /* nothing is nested in it, as usual */
    size_t depth = 0;
    for (size_t i = text.length; i-- > 0;) {
        if (text.data[i] == ')')
            depth++;
        else if (text.data[i] == '(' && --depth == 0)
            return i;
    }
    return NOT_FOUND;
}

/* Registers, instructions, branches and physical addresses follow the module, if there is one. */
static struct span without_late_columns(struct span payload)
{
    static const char *const labels[] = {" ABI:", " ilen: ", " insn: "};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        payload = span_head(payload, span_find(payload, labels[i]));
    struct span text = span_trim_end(payload);
    for (int column = 0; column < MOST_LATE_COLUMNS; column++, text = span_trim_end(text)) {
        size_t open = final_group(text);
        if (open != NOT_FOUND && open > 0 && is_blank(text.data[open - 1]) &&
            is_one_of(text.data[open + 1], "/["))
            return text;
        span_take_last_word(&text);
    }
    return payload;
}

struct span perf_payload_frame(struct span payload)
{
    struct span frame = SPAN("");
    for (struct span rest = payload.length > ADDRESS_COLUMNS ? without_late_columns(payload)
                                                             : SPAN("");
         rest.length;) {
        size_t length = rest.length;
        struct span word = span_take_word(&rest);
        if (length - rest.length > ADDRESS_COLUMNS && word.length <= ADDRESS_COLUMNS &&
            span_all(word, is_hex_digit))
            frame = (struct span){word.data, word.length + rest.length};
    }
    return frame;
}

bool perf_parse_frame(struct span line, struct perf_frame *frame)
{
    struct span rest = span_trim_end(line);
    *frame = (struct perf_frame){.address = span_take_word(&rest), .module = SPAN("")};
    if (!span_all(frame->address, is_hex_digit) || frame->address.length > ADDRESS_COLUMNS)
        return false;
    size_t open = final_group(rest);
    if (open != NOT_FOUND && open > 0 && is_blank(rest.data[open - 1])) {
        frame->has_module = true;
        frame->module = without_offset(span_from(span_head(rest, rest.length - 1), open + 1));
        if (span_drop_suffix(&frame->module, " (deleted)"))
            frame->module = without_offset(frame->module);
        rest = span_head(rest, open);
    }
    frame->symbol = without_offset(span_trim(rest));
    return true;
}

bool perf_is_untabbed_frame(struct span line)
{
    struct perf_frame frame;
    if (!perf_parse_frame(line, &frame))
        return false;
    size_t columns = (size_t)(frame.address.data - line.data) + frame.address.length;
    return columns >= ADDRESS_COLUMNS || frame.has_module;
}

bool perf_is_source_line(struct span line)
{
    if (span_starts(line, "|"))
        return true;
    if (!span_starts(line, "  "))
        return false;
    line = span_trim_end(line);
    span_drop_suffix(&line, " (inlined)");
    size_t colon = span_find_last_byte(line, ':');
    struct span number = colon == NOT_FOUND ? SPAN("") : span_from(line, colon + 1);
    return span_ends(line, "]") || span_count(number, is_digit) > 0 || span_is(number, "?");
}

struct span perf_source_file(struct span line, uint64_t *number)
{
    if (!span_starts(line, "  "))
        return SPAN("");
    line = span_trim(line);
    span_drop_suffix(&line, " (inlined)");
    line = span_head(line, span_find(line, " (discriminator "));
    size_t colon = span_find_last_byte(line, ':');
    bool known = colon != NOT_FOUND && !span_starts(line, "??") &&
                 span_to_u64(span_from(line, colon + 1), number);
    return span_head(line, known ? colon : 0);
}

/* "4K", "2M", or "N/A" where the kernel could not tell. */
static bool is_page_size(struct span word)
{
    size_t digits = span_count(word, is_digit);
    return span_is(word, "N/A") ||
           (digits && digits + 1 == word.length && is_one_of(word.data[digits], "BKMG"));
}

/* A physical address, which unlike a frame's has no tab before it, and sizes of pages. */
static bool is_memory_line(struct span line)
{
    struct span rest = line;
    if (span_all(span_take_word(&rest), is_hex_digit) &&
        line.length - rest.length == ADDRESS_COLUMNS)
        line = rest;
    else if (!span_starts(line, " "))
        return false;
    while (take_last_if(&line, is_page_size).length)
        continue;
    return span_trim(line).length == 0;
}

bool perf_is_late_line(struct span line)
{
    bool has_branches =
        span_starts(line, " ") && !span_starts(line, "  ") && span_contains(line, "/-/");
    return span_starts(line, " ABI:") || span_starts(line, " ilen: ") ||
           span_starts(line, " insn: ") || has_branches || is_memory_line(line);
}
