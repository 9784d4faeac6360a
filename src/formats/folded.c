/* Folded stacks: "main;walk;leaf 3", or with two weights, before and after, a comparison. */
#include "base/memo.h"
#include "base/number.h"
#include "formats/format.h"

enum {
    BATCH = 32
};

struct decimal {
    uint64_t whole;
    uint32_t billionths;
    bool too_large;
};

/* The stack up to a frame of the previous line, and where the text of the next frame starts. */
struct step {
    size_t next;
    uint32_t stack;
};

/* A line that was read as a comparison, in case a later line shows that the file is none. */
struct guess {
    struct decimal weight;
    uint32_t stack;
    uint32_t tail; /* the text from the last name to the end of the first number */
};

enum columns {
    COLUMNS_ONE,
    COLUMNS_TWO,
    COLUMNS_TWO_SO_FAR,
};

struct folded {
    struct reader_context *context;
    enum columns columns;
    bool has_series;
    uint16_t series[SIDES];
    struct buffer previous; /* neighbouring lines mostly start alike */
    ARRAY(struct step) steps;
    struct memo frames; /* by name */
    struct fingerprint_secret secret;
    ARRAY(struct guess) guesses;
    struct strings tails;
    uint64_t overflow_line; /* where the first column became too large, if it is one */
};

/* Takes "e+06" off a number. An exponent that no weight could have is none. */
static int take_exponent(struct span *word)
{
    size_t mark = MIN(span_find_byte(*word, 'e'), span_find_byte(*word, 'E'));
    struct span digits = mark == NOT_FOUND ? SPAN("") : span_from(*word, mark + 1);
    bool negative = span_drop_prefix(&digits, "-");
    uint64_t exponent = 0;
    if (!negative)
        span_drop_prefix(&digits, "+");
    if (digits.length > 3 || !span_to_u64(digits, &exponent))
        return 0;
    word->length = mark;
    return negative ? -(int)exponent : (int)exponent;
}

/* The digit at `index` of the two runs together; 0 outside them. */
static uint32_t digit_at(struct span whole, struct span fraction, ptrdiff_t index)
{
    struct span rest = (size_t)index < whole.length
                           ? span_from(whole, (size_t)index)
                           : span_from(fraction, (size_t)index - whole.length);
    return index >= 0 && rest.length ? (uint32_t)(rest.data[0] - '0') : 0;
}

static bool parse_decimal(struct span word, struct decimal *number)
{
    *number = (struct decimal){0};
    if (span_to_u64(word, &number->whole))
        return true;
    int exponent = take_exponent(&word);
    struct span fraction = word;
    struct span whole = span_take_field(&fraction, '.');
    if (whole.length + fraction.length == 0 || span_count(whole, is_digit) != whole.length ||
        span_count(fraction, is_digit) != fraction.length)
        return false;

    ptrdiff_t point = (ptrdiff_t)whole.length + exponent;
    number->whole = 0;
    for (ptrdiff_t i = 0; i < point && !number->too_large; i++)
        number->too_large =
            __builtin_mul_overflow(number->whole, 10, &number->whole) ||
            __builtin_add_overflow(number->whole, digit_at(whole, fraction, i), &number->whole);
    for (ptrdiff_t i = point; i < point + 9; i++)
        number->billionths = number->billionths * 10 + digit_at(whole, fraction, i);
    return true;
}

/* Takes a final number, and the blanks around it, off `line`. */
static bool take_number(struct span *line, struct decimal *number)
{
    struct span rest = *line;
    struct span word = span_take_last_word(&rest);
    if (rest.length == 0 || !parse_decimal(word, number))
        return false;
    *line = span_trim_end(rest);
    return true;
}

static size_t shared_prefix(struct span a, struct span b)
{
    size_t limit = MIN(a.length, b.length);
    size_t same = 0;
    while (same + 256 <= limit && memcmp(a.data + same, b.data + same, 256) == 0)
        same += 256;
    while (same + 8 <= limit && memcmp(a.data + same, b.data + same, 8) == 0)
        same += 8;
    while (same < limit && a.data[same] == b.data[same])
        same++;
    return same;
}

static struct step last_step(const struct folded *folded)
{
    return folded->steps.count ? ARRAY_LAST(folded->steps) : (struct step){0, ROOT_STACK};
}

/* Adds the steps for the next few frames of `text`, together so that their waits overlap. */
static void add_steps(struct folded *folded, struct span text)
{
    struct profile *profile = &folded->context->builder->profile;
    struct step step = last_step(folded);
    struct span names[BATCH];
    struct memo_key keys[BATCH];
    size_t count = 0;
    for (size_t start = step.next; count < BATCH && start <= text.length; count++) {
        struct span rest = span_from(text, start);
        names[count] = span_head(rest, span_find_byte(rest, ';'));
        start += names[count].length + 1;
        keys[count] = memo_key(fingerprint(&folded->secret, names[count], 0));
        memo_prefetch(&folded->frames, keys[count]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t frame = memo_find(&folded->frames, keys[i]);
        if (!frame) {
            frame = frames_intern_name(&profile->frames, names[i]);
            memo_add(&folded->frames, keys[i], frame);
        }
        step.next += names[i].length + 1;
        step.stack = stacks_child(&profile->stacks, step.stack, frame);
        ARRAY_PUSH(folded->steps, step);
    }
}

static bool find_stack(struct folded *folded, struct span text, uint32_t *stack)
{
    size_t same = shared_prefix(text, buffer_span(&folded->previous));
    while (last_step(folded).next > same)
        folded->steps.count--;
    folded->previous.length = same;
    buffer_append(&folded->previous, span_from(text, same));

    while (text.length && last_step(folded).next <= text.length) {
        add_steps(folded, text);
        if (!reader_check_depth(folded->context, folded->steps.count))
            return false;
    }
    *stack = last_step(folded).stack;
    return true;
}

static bool add_series(struct folded *folded)
{
    struct reader_context *context = folded->context;
    struct span unit =
        span_of(context->options->weights_are_samples ? UNIT_SAMPLES : UNIT_UNSTATED);
    folded->has_series = true;
    if (folded->columns == COLUMNS_ONE)
        return reader_series(context, event_type_by_unit(SPAN(""), unit),
                             &folded->series[SIDE_MAIN]);
    reader_input(context)->format = diff_format.name;
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        if (!builder_series(context->builder, context->input, side,
                            event_type_by_unit(SPAN(""), unit), &folded->series[side],
                            &context->error))
            return false;
    }
    return true;
}

static bool add(struct folded *folded, enum side column, uint32_t stack, struct decimal weight)
{
    struct reader_context *context = folded->context;
    if (weight.too_large)
        return FAIL(&context->error, "a weight passes the limit of 2^63");
    bool counted = context->options->weights_are_samples;
    uint32_t count = counted ? (uint32_t)MIN(weight.whole, UINT32_MAX) : 0;
    struct sample sample = plain_sample(folded->series[column], stack, weight.whole, count);
    return builder_add(context->builder, sample, weight.billionths, &context->error);
}

/* While the file may yet be no comparison, the first number may be part of a name, of any size. */
static bool add_before(struct folded *folded, uint32_t stack, struct decimal weight)
{
    if (folded->overflow_line || add(folded, SIDE_BASE, stack, weight))
        return true;
    if (folded->columns == COLUMNS_TWO)
        return false;
    folded->overflow_line = folded->context->line;
    folded->context->error = (struct error){""};
    return true;
}

/* Reads the lines so far again, with their first number as the end of the last name. */
static bool take_back_guesses(struct folded *folded)
{
    struct profile *profile = &folded->context->builder->profile;
    builder_retract_input(folded->context->builder);
    reader_input(folded->context)->format = folded_format.name;
    folded->columns = COLUMNS_ONE;

    struct buffer name = {0};
    bool ok = add_series(folded);
    for (size_t i = 0; i < folded->guesses.count && ok; i++) {
        struct guess guess = folded->guesses.items[i];
        struct stack_node leaf = *stacks_at(&profile->stacks, guess.stack);
        struct span tail = strings_text(&folded->tails, guess.tail);
        bool is_own_frame = span_drop_prefix(&tail, ";") || guess.stack == ROOT_STACK;
        buffer_set(&name, is_own_frame ? SPAN("") : frames_name(&profile->frames, leaf.label));
        buffer_append(&name, tail);
        uint32_t frame = frames_intern_name(&profile->frames, buffer_span(&name));
        ok = add(folded, SIDE_MAIN,
                 stacks_child(&profile->stacks, is_own_frame ? guess.stack : leaf.parent, frame),
                 guess.weight);
    }
    buffer_free(&name);
    ARRAY_FREE(folded->guesses);
    return ok;
}

/* Whether a line without a weight is the start of a stack rather than foreign text. */
static bool is_fragment(const struct folded *folded, struct span line)
{
    return span_contains(line, ";") ||
           shared_prefix(line, buffer_span(&folded->previous)) == line.length;
}

static bool read_line(struct folded *folded, struct span line)
{
    if (is_comment(line) || span_trim_end(line).length == 0)
        return true;
    struct decimal after;
    struct decimal before;
    struct span text = line;
    if (!take_number(&text, &after)) {
        folded->context->cut = folded->context->unterminated && is_fragment(folded, line);
        return folded->context->cut || reader_skip(folded->context);
    }
    struct span frames = text;
    bool two = folded->columns != COLUMNS_ONE && take_number(&frames, &before);
    if (folded->columns == COLUMNS_TWO && !two)
        return reader_skip(folded->context);
    if (folded->columns == COLUMNS_TWO_SO_FAR && !two && !take_back_guesses(folded))
        return false;
    if (!folded->has_series && !add_series(folded))
        return false;

    uint32_t stack = ROOT_STACK;
    frames = two ? frames : text;
    span_drop_suffix(&frames, ";"); /* heaptrack ends each frame with one */
    if (!find_stack(folded, frames, &stack))
        return false;
    if (folded->columns == COLUMNS_TWO_SO_FAR) {
        uint32_t tail = strings_intern(&folded->tails, span_from(text, frames.length));
        ARRAY_PUSH(folded->guesses, (struct guess){after, stack, tail});
    }
    return (!two || add_before(folded, stack, before)) && add(folded, SIDE_MAIN, stack, after);
}

static bool feed(void *reader, struct span lines)
{
    struct folded *folded = reader;
    for (struct span line; reader_next_line(folded->context, &lines, &line);) {
        if (!read_line(folded, line))
            return false;
    }
    return true;
}

/* Tools write each stack of a comparison once, so a repeat hints at names such as "stage 2". */
static void warn_if_ambiguous(const struct folded *folded)
{
    const struct stacks *stacks = &folded->context->builder->profile.stacks;
    bool *seen = allocate(stacks_count(stacks), sizeof *seen);
    bool repeats = false;
    for (size_t i = 0; i < folded->guesses.count && !repeats; i++) {
        repeats = seen[folded->guesses.items[i].stack];
        seen[folded->guesses.items[i].stack] = true;
    }
    free(seen);
    if (repeats)
        reader_warn(folded->context,
                    "ambiguous: read as a comparison, as every line ends in two numbers, but a "
                    "stack then occurs twice; give --format folded if the first number is part of "
                    "a name, or else --format diff");
}

static bool finish(void *reader)
{
    struct folded *folded = reader;
    if (folded->columns != COLUMNS_TWO_SO_FAR)
        return true;
    warn_if_ambiguous(folded);
    if (!folded->overflow_line)
        return true;
    folded->context->line = folded->overflow_line;
    return FAIL(&folded->context->error, "the total weight passes the limit of 2^63");
}

static void *open_reader(struct reader_context *context)
{
    struct folded *folded = allocate(1, sizeof *folded);
    folded->context = context;
    reader_input(context)->is_folded = true;
    fingerprint_secret_init(&folded->secret);
    folded->columns = COLUMNS_TWO_SO_FAR;
    if (context->options->format)
        folded->columns = context->options->format == &diff_format ? COLUMNS_TWO : COLUMNS_ONE;
    return folded;
}

static void remap_ids(void *reader, struct remap *remap)
{
    struct folded *folded = reader;
    folded->steps.count = 0;
    memo_free(&folded->frames);
    for (size_t i = 0; i < folded->guesses.count; i++)
        folded->guesses.items[i].stack = remap_stack(remap, folded->guesses.items[i].stack);
}

static void close_reader(void *reader)
{
    struct folded *folded = reader;
    buffer_free(&folded->previous);
    ARRAY_FREE(folded->steps);
    memo_free(&folded->frames);
    ARRAY_FREE(folded->guesses);
    strings_free(&folded->tails);
    free(folded);
}

static bool has_a_weight(struct span line)
{
    struct decimal weight;
    return !is_comment(line) && take_number(&line, &weight);
}

static bool has_two_weights(struct span line)
{
    struct decimal weight;
    return !is_comment(line) && take_number(&line, &weight) && has_a_weight(line);
}

static bool undecided(const void *reader)
{
    return ((const struct folded *)reader)->columns == COLUMNS_TWO_SO_FAR;
}

/* Whether frames are joined as only this format joins them, and not as in prose or code. */
static bool has_frame_separator(struct span frames)
{
    size_t joint = span_find_byte(frames, ';');
    return joint != NOT_FOUND && joint + 1 < frames.length && !is_blank(frames.data[0]) &&
           !is_blank(frames.data[joint + 1]);
}

static bool is_in_figure(char c)
{
    return is_digit(c) || is_one_of(c, ".,%+-:");
}

/* Whether what precedes a weight is the rest of a table's row, and so no single frame. */
static bool is_row(struct span text)
{
    size_t figures = 0;
    size_t gaps = 0;
    bool is_figure = false;
    bool separated = text.length && is_one_of(text.data[text.length - 1], ",|=:") &&
                     !span_contains(text, "operator");
    for (text = span_trim_start(text); text.length;) {
        gaps += span_count(text, is_blank) > 1 || text.data[0] == '\t';
        struct span word = span_take_word(&text);
        is_figure =
            span_starts(word, "0x") || (span_all(word, is_in_figure) && is_digit(word.data[0]));
        figures += is_figure;
    }
    /* One figure may be in a name, and a last one the first weight of a comparison. */
    return separated || figures > (is_figure ? 2 : 1) || (gaps > 1 && figures > 0) || gaps > 2;
}

static bool is_blank_or_in_figure(char c)
{
    return is_blank(c) || is_in_figure(c);
}

/* What the lines at the start of an input look like. */
struct line_counts {
    size_t lines;
    size_t rows;     /* of a table */
    size_t weighted; /* other lines that end in a number; the rest count among these */
    size_t with_separator;
    size_t two_figures;
    size_t only_figures;
    size_t indented;
    bool has_heading;
};

static void count_line(struct line_counts *counts, struct span line)
{
    struct decimal weight;
    counts->lines++;
    bool has_weight = take_number(&line, &weight);
    if (has_weight && (has_frame_separator(line) || !is_row(line))) {
        counts->weighted++;
        counts->with_separator += has_frame_separator(line);
        counts->two_figures += has_a_weight(line);
        counts->only_figures += span_all(line, is_blank_or_in_figure) &&
                                span_count(span_trim_start(line), is_digit) > 0;
        counts->indented += span_count(line, is_blank) > 0;
    } else if (has_weight) {
        counts->rows++;
    }
    counts->has_heading |= counts->weighted == 0;
}

/* Where no frames are joined, a few rows among lines such as "ctxt 1234" give a report away. */
static bool is_table(const struct line_counts *counts)
{
    return !counts->with_separator &&
           ((counts->has_heading && counts->two_figures == counts->weighted) ||
            counts->rows * 5 > counts->lines || counts->only_figures == counts->weighted ||
            (counts->has_heading && counts->indented * 2 > counts->weighted));
}

static enum confidence detect(struct span head)
{
    struct line_counts counts = {0};
    while (head.length) {
        struct span line = span_take_line(&head);
        if (!is_comment(line) && span_trim_end(line).length)
            count_line(&counts, line);
    }
    if (counts.with_separator && counts.weighted * 2 > counts.lines)
        return CONFIDENCE_HIGH;
    bool has_enough =
        counts.weighted * 2 >= counts.lines || counts.with_separator * 10 >= counts.lines;
    return counts.weighted && has_enough && !is_table(&counts) ? CONFIDENCE_LOW : CONFIDENCE_NONE;
}

const struct format folded_format = {
    .name = "folded",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .remap_ids = remap_ids,
    .starts_sample = has_a_weight,
    .undecided = undecided,
    .close = close_reader,
};

const struct format diff_format = {
    .name = "diff",
    .open = open_reader,
    .feed = feed,
    .remap_ids = remap_ids,
    .starts_sample = has_two_weights,
    .close = close_reader,
};
