#include "formats/json/parser.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

enum {
    MOST_NESTING = 4096,
    IGNORED = JSON_MOST_FIELDS, /* the field of all that is not wanted */
    EXACT_DIGITS = 15,          /* that a double always holds */
    INDEX_DIGITS = 9,           /* and an index */
};

struct json_state {
    yajl_handle yajl;
    uint32_t members[IGNORED + 1]; /* by field, JSON_IN() of those in it */
    size_t key_lengths[JSON_MOST_FIELDS];
    uint8_t item[IGNORED + 1]; /* by field, that of an array's items */

    uint8_t open[MOST_NESTING];
    size_t depth;
    unsigned next; /* the field of the next value */
    bool ended;

    uint64_t offset;    /* of what yajl is given next */
    bool got_token;     /* from the bytes that it was last given */
    size_t stalled;     /* the bytes that it was given since the last such */
    struct buffer held; /* back from it */
};

/* Values */

/* Appends the digits that `text` starts with to `value`, and counts them. */
static inline size_t add_digits(struct span text, uint64_t *value)
{
    size_t count = 0;
    for (; count < text.length && is_digit(text.data[count]); count++)
        *value = *value * 10 + (uint64_t)(text.data[count] - '0');
    return count;
}

/* Most numbers are short, and strtod() would take longer than all else. */
static bool parse_number(struct span text, double *number)
{
    bool negative = span_drop_prefix(&text, "-");
    uint64_t digits = 0;
    struct span rest = span_from(text, add_digits(text, &digits));
    size_t decimals = span_drop_prefix(&rest, ".") ? add_digits(rest, &digits) : 0;
    bool ok = true;
    if (text.length > EXACT_DIGITS || rest.length > decimals || !text.length ||
        !is_digit(text.data[0]))
        ok = parse_real(text, number);
    else
        *number = (double)digits / (double)power_of_ten((unsigned)decimals);
    *number = negative ? -*number : *number;
    return ok;
}

static bool is_index(double number)
{
    return number >= 0 && number <= JSON_LARGEST_INDEX && number == (uint32_t)number;
}

static bool is_in_array(const struct json_state *state)
{
    return state->depth && state->item[state->open[state->depth - 1]] != IGNORED;
}

static bool fail_type(struct json_parser *parser)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object",
        [JSON_ARRAY] = "an array",
        [JSON_STRING] = "a string",
        [JSON_NUMBER] = "a finite number",
        [JSON_INDEX] = "a whole number from 0 to 4,294,967,294",
    };
    const struct json_state *state = parser->state;
    const struct json_field *fields = parser->schema->fields;
    const char *wanted = names[fields[state->next].type];
    const char *key = is_in_array(state) ? NULL : fields[state->next].key;
    if (key)
        return FAIL(&parser->context->error, "\"%s\" must be %s", key, wanted);
    for (size_t i = state->depth; !key && i-- > 0;)
        key = fields[state->open[i]].key;
    return key ? FAIL(&parser->context->error, "this item of \"%s\" must be %s", key, wanted)
               : FAIL(&parser->context->error, "the text must be %s", wanted);
}

/* A number may be in quotes, as JavaScript does not mind. */
static int take_scalar(struct json_parser *parser, struct span text, bool is_string)
{
    unsigned field = parser->state->next;
    parser->state->got_token = true;
    if (field == IGNORED)
        return true;
    enum json_type type = parser->schema->fields[field].type;
    struct json_value value = {text, 0};
    bool fits = type == JSON_STRING && is_string;
    if (type == JSON_NUMBER || type == JSON_INDEX)
        fits = parse_number(text, &value.number) && (type == JSON_NUMBER || is_index(value.number));
    return fits ? parser->schema->take(parser->reader, field, &value) : fail_type(parser);
}

/* The bulk of a file is small whole numbers, which are right for both numeric types. */
static int on_number(void *self, const char *data, size_t length)
{
    struct json_parser *parser = self;
    struct span text = {data, length};
    unsigned field = parser->state->next;
    uint64_t digits = 0;
    if (field == IGNORED || parser->schema->fields[field].type < JSON_NUMBER ||
        length > INDEX_DIGITS || add_digits(text, &digits) < length)
        return take_scalar(parser, text, false);
    parser->state->got_token = true;
    return parser->schema->take(parser->reader, field,
                                &(struct json_value){text, (uint32_t)digits});
}

static int on_string(void *parser, const unsigned char *text, size_t length)
{
    return take_scalar(parser, (struct span){(const char *)text, length}, true);
}

static int on_boolean(void *parser, int value)
{
    (void)value;
    return take_scalar(parser, SPAN(""), false);
}

static int on_null(void *self)
{
    struct json_parser *parser = self;
    bool has_key = parser->state->depth && !is_in_array(parser->state);
    return has_key || take_scalar(parser, SPAN(""), false);
}

/* Structure */

static int on_key(void *self, const unsigned char *text, size_t length)
{
    struct json_parser *parser = self;
    struct json_state *state = parser->state;
    state->got_token = true;
    state->next = IGNORED;
    for (uint32_t left = state->members[state->open[state->depth - 1]]; left; left &= left - 1) {
        unsigned field = (unsigned)__builtin_ctz(left);
        if (length && state->key_lengths[field] == length &&
            memcmp(parser->schema->fields[field].key, text, length) == 0) {
            state->next = field;
            break;
        }
    }
    return true;
}

static int enter(struct json_parser *parser, enum json_type type)
{
    struct json_state *state = parser->state;
    unsigned field = state->next;
    if (state->depth == MOST_NESTING)
        return FAIL(&parser->context->error, "it is nested deeper than the limit of 4,096 levels");
    if (field != IGNORED && parser->schema->fields[field].type != type)
        return fail_type(parser);
    state->got_token = true;
    state->open[state->depth++] = (uint8_t)field;
    state->next = state->item[field];
    return field == IGNORED || parser->schema->enter(parser->reader, field);
}

static int on_object(void *parser)
{
    return enter(parser, JSON_OBJECT);
}

static int on_array(void *parser)
{
    return enter(parser, JSON_ARRAY);
}

static int on_end(void *self)
{
    struct json_parser *parser = self;
    struct json_state *state = parser->state;
    unsigned field = state->open[--state->depth];
    state->ended = state->depth == 0;
    state->next = state->ended ? IGNORED : state->item[state->open[state->depth - 1]];
    return field == IGNORED || parser->schema->leave(parser->reader, field);
}

/* yajl */

/* yajl does not check its allocations. */
static void *resize(void *unused, void *block, size_t size)
{
    (void)unused;
    block = realloc(block, MAX(size, 1));
    if (!block)
        memory_exhausted();
    return block;
}

static void *obtain(void *unused, size_t size)
{
    return resize(unused, NULL, size);
}

static void release(void *unused, void *block)
{
    (void)unused;
    free(block);
}

static void index_fields(struct json_state *state, const struct json_schema *schema)
{
    memset(state->item, IGNORED, sizeof state->item);
    for (unsigned inner = 0; inner < schema->field_count; inner++) {
        state->key_lengths[inner] = span_of(schema->fields[inner].key).length;
        for (unsigned outer = 0; outer < schema->field_count; outer++) {
            if (!(schema->fields[inner].within & JSON_IN(outer)))
                continue;
            state->members[outer] |= JSON_IN(inner);
            if (schema->fields[outer].type == JSON_ARRAY)
                state->item[outer] = (uint8_t)inner;
        }
    }
}

static struct json_state *state_of(struct json_parser *parser)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    if (parser->state)
        return parser->state;
    yajl_alloc_funcs memory = {obtain, resize, release, NULL};
    struct json_state *state = parser->state = allocate(1, sizeof *state);
    index_fields(state, parser->schema);
    state->yajl = yajl_alloc(&callbacks, &memory, parser);
    /* As in every format, a name need not be UTF-8. */
    yajl_config(state->yajl, yajl_dont_validate_strings, 1);
    return state;
}

/* yajl writes "lexical error: invalid char in json text.\n". */
static void explain_syntax(struct json_parser *parser)
{
    unsigned char *message = yajl_get_error(parser->state->yajl, 0, NULL, 0);
    struct span cause = span_of((const char *)message);
    span_take_field(&cause, ':');
    cause = span_trim(span_take_line(&cause));
    span_drop_suffix(&cause, ".");
    error_set(&parser->context->error, "not valid JSON: %.*s", SPAN_ARGS(cause));
    yajl_free_error(parser->state->yajl, message);
}

static bool fail_at(struct json_parser *parser, uint64_t offset)
{
    error_locate(&parser->context->error, "%s, byte %" PRIu64, parser->schema->title, offset);
    return false;
}

static bool parse(struct json_parser *parser, struct span bytes)
{
    struct json_state *state = parser->state;
    state->got_token = false;
    yajl_status status = yajl_parse(state->yajl, (const unsigned char *)bytes.data, bytes.length);
    if (status == yajl_status_error)
        explain_syntax(parser);
    if (status != yajl_status_ok)
        return fail_at(parser, state->offset + yajl_get_bytes_consumed(state->yajl));
    state->offset += bytes.length;
    state->stalled = state->got_token ? 0 : state->stalled + bytes.length;
    state->held.length = 0;
    return true;
}

bool json_feed(struct json_parser *parser, struct span bytes)
{
    struct json_state *state = state_of(parser);
    if (state->stalled == 0)
        return parse(parser, bytes);
    /* yajl scans an unfinished string anew with each chunk, so the chunks must grow with it. */
    buffer_append(&state->held, bytes);
    return state->held.length < state->stalled || parse(parser, buffer_span(&state->held));
}

bool json_finish(struct json_parser *parser)
{
    struct json_state *state = state_of(parser);
    if (!parse(parser, buffer_span(&state->held)))
        return false;
    if (state->ended)
        return true;
    error_set(
        &parser->context->error,
        "cut off before the end of the JSON; copy the file again, or let the profiler finish");
    return fail_at(parser, state->offset);
}

void json_free(struct json_parser *parser)
{
    if (!parser->state)
        return;
    yajl_free(parser->state->yajl);
    buffer_free(&parser->state->held);
    free(parser->state);
}
