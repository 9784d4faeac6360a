#include "cli/values.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "query/pattern.h"

#define SMALLEST_REAL 1e-30

enum {
    LARGEST_INTEGER = 1000000,
    LEAST_MEMORY = 1024 * 1024,
};

static void store(const struct option_entry *option, struct request *request, const void *value,
                  size_t size)
{
    memcpy((char *)request + option->field, value, size);
}

bool set_flag(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    (void)value;
    (void)error;
    store(option, request, &(bool){true}, sizeof(bool));
    return true;
}

bool set_text(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    (void)error;
    store(option, request, &value, sizeof value);
    return true;
}

static bool check_pattern(const char *text, struct error *error)
{
    struct pattern *pattern = pattern_compile(text, PATTERN_FILTER, error);
    bool valid = pattern != NULL;
    pattern_free(pattern);
    return valid;
}

bool set_pattern(const struct option_entry *option, struct request *request, const char *value,
                 struct error *error)
{
    return check_pattern(value, error) && set_text(option, request, value, error);
}

bool set_path(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    struct stat status;
    if (stat(value, &status) != 0 || access(value, R_OK) != 0)
        return FAIL(error, "%s", strerror(errno));
    if (option->parameter ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        return FAIL(error, "expected a %s", option->parameter ? "folder" : "regular file");
    return set_text(option, request, value, error);
}

bool set_count(const struct option_entry *option, struct request *request, const char *value,
               struct error *error)
{
    uint64_t count = 0;
    return span_to_u64(span_of(value), &count) && count > 0
               ? set_text(option, request, value, error)
               : FAIL(error, "expected a whole number above 0");
}

bool set_constant(const struct option_entry *option, struct request *request, const char *value,
                  struct error *error)
{
    (void)value;
    (void)error;
    store(option, request, &option->parameter, sizeof option->parameter);
    return true;
}

static bool find_choice(const struct option_entry *option, const char *value, int *index,
                        struct error *error)
{
    struct buffer known = {0};
    const char *choice = NULL;
    for (*index = 0; (choice = option->choice((size_t)*index)) && strcmp(choice, value) != 0;
         ++*index) {
        buffer_separate(&known, ", ");
        buffer_add(&known, choice);
    }
    if (!choice)
        error_set(error, "expected one of: %s", buffer_string(&known));
    buffer_free(&known);
    return choice != NULL;
}

bool set_choice(const struct option_entry *option, struct request *request, const char *value,
                struct error *error)
{
    _Static_assert(sizeof(enum order) == sizeof(int), "enums are stored as int");
    int index = 0;
    if (!find_choice(option, value, &index, error))
        return false;
    store(option, request, &index, sizeof index);
    return true;
}

bool set_view(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    request->view_given = true;
    return set_choice(option, request, value, error);
}

bool set_integer(const struct option_entry *option, struct request *request, const char *value,
                 struct error *error)
{
    uint64_t number = 0;
    if (!span_to_u64(span_of(value), &number) || number < (uint64_t)option->parameter ||
        number > LARGEST_INTEGER)
        return FAIL(error, "expected a whole number from %d to %d", option->parameter,
                    LARGEST_INTEGER);
    store(option, request, &(int){(int)number}, sizeof(int));
    return true;
}

bool set_positive(const struct option_entry *option, struct request *request, const char *value,
                  struct error *error)
{
    double number = 0;
    if (!parse_real(span_of(value), &number) || number < SMALLEST_REAL)
        return FAIL(error, "expected a number above 0");
    if (option->parameter && number > option->parameter)
        return FAIL(error, "expected a number up to %d", option->parameter);
    store(option, request, &number, sizeof number);
    return true;
}

bool add_step(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    return (!value || check_pattern(value, error)) &&
           query_add_step(&request->query, (enum step_kind)option->parameter, value, error);
}

bool add_own_rule(const struct option_entry *option, struct request *request, const char *value,
                  struct error *error)
{
    struct own_rules *rules = &request->query.own;
    if (rules->count == MAX_OWN_RULES)
        return FAIL(error, "more than the limit of %d; join patterns with |", MAX_OWN_RULES);
    if (!check_pattern(value, error))
        return false;
    rules->items[rules->count++] = (struct own_rule){value, option->parameter};
    return true;
}

bool set_format(const struct option_entry *option, struct request *request, const char *value,
                struct error *error)
{
    int index = 0;
    if (!find_choice(option, value, &index, error))
        return false;
    request->read.format = format_at((size_t)index);
    return true;
}

bool set_weights(const struct option_entry *option, struct request *request, const char *value,
                 struct error *error)
{
    int index = 0;
    request->read.weights_are_samples = find_choice(option, value, &index, error);
    return request->read.weights_are_samples;
}

bool set_all_marks(const struct option_entry *option, struct request *request, const char *value,
                   struct error *error)
{
    request->read.naming.jit = true;
    return set_flag(option, request, value, error);
}

bool set_colors(const struct option_entry *option, struct request *request, const char *value,
                struct error *error)
{
    request->colors_given = true;
    return set_choice(option, request, value, error);
}

bool set_order(const struct option_entry *option, struct request *request, const char *value,
               struct error *error)
{
    request->order_given = true;
    return set_choice(option, request, value, error);
}

bool set_min_width(const struct option_entry *option, struct request *request, const char *value,
                   struct error *error)
{
    (void)option;
    struct span number = span_of(value);
    request->svg.min_is_given = true;
    request->svg.min_is_percent = span_drop_suffix(&number, "%");
    return parse_real(number, &request->svg.min_width) ||
           FAIL(error, "expected pixels, such as 0.5, or a percentage, such as 1%%");
}

bool set_background(const struct option_entry *option, struct request *request, const char *value,
                    struct error *error)
{
    if (!svg_is_background(value))
        return FAIL(error, "expected yellow, blue, green, grey or #rrggbb");
    return set_text(option, request, value, error);
}

bool set_time(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    struct time_range range = {.kind = TIME_REST};
    bool rest = option->parameter && strcmp(value, "rest") == 0;
    if (!rest && !time_range_parse(span_of(value), &range, error))
        return false;
    store(option, request, &range, sizeof range);
    return true;
}

bool set_cpus(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    bool valid = false;
    cpu_list_has(span_of(value), 0, &valid);
    return valid ? set_text(option, request, value, error)
                 : FAIL(error, "expected a list of CPUs, such as 0,2-3");
}

bool set_normalization(const struct option_entry *option, struct request *request,
                       const char *value, struct error *error)
{
    (void)option;
    return normalization_parse(span_of(value), &request->query, error);
}

bool set_fail_above(const struct option_entry *option, struct request *request, const char *value,
                    struct error *error)
{
    (void)option;
    struct span number = span_of(value);
    span_drop_suffix(&number, "%");
    return parse_real(number, &request->fail_above) ||
           FAIL(error, "expected a percentage, such as 5");
}

static bool parse_size(const char *value, double *bytes)
{
    static const char prefixes[] = "KMGTkmgt";
    struct span number = span_of(value);
    if (!span_drop_suffix(&number, "iB"))
        span_drop_suffix(&number, "B");
    const char *prefix = number.length ? strchr(prefixes, number.data[number.length - 1]) : NULL;
    if (!parse_real(span_head(number, number.length - (prefix != NULL)), bytes))
        return false;
    *bytes = ldexp(*bytes, prefix ? 10 * (int)((prefix - prefixes) % 4 + 1) : 0);
    return true;
}

bool set_heap(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    double bytes = HEAP_PERIOD;
    if (value && (!parse_size(value, &bytes) || bytes < 1 || bytes > 1 << 30))
        return FAIL(error, "expected a size from 1 to 1G, such as 4K");
    store(option, request, &(uint64_t){(uint64_t)bytes}, sizeof(uint64_t));
    return true;
}

bool set_memory(const struct option_entry *option, struct request *request, const char *value,
                struct error *error)
{
    (void)option;
    double bytes = 0;
    if (!parse_size(value, &bytes))
        return FAIL(error, "expected a size, such as 512M or 2G");
    if (bytes < LEAST_MEMORY)
        return FAIL(error, "expected at least 1M; a number without K, M or G is in bytes");
    request->max_memory = (uint64_t)fmin(bytes, 1e18);
    return true;
}

bool set_unknown(const struct option_entry *option, struct request *request, const char *value,
                 struct error *error)
{
    int index = 0;
    if (!find_choice(option, value, &index, error))
        return false;
    request->read.naming.unknown = (enum unknown_naming)(UNKNOWN_BY_MODULE + index);
    return true;
}

bool add_event(const struct option_entry *option, struct request *request, const char *value,
               struct error *error)
{
    (void)option;
    (void)error;
    ARRAY_PUSH(request->record.events, value);
    return true;
}

bool add_source_map(const struct option_entry *option, struct request *request, const char *value,
                    struct error *error)
{
    (void)option;
    struct source_maps *maps = &request->show.source_maps;
    if (!strchr(value, '='))
        return FAIL(
            error,
            "expected FROM=TO, such as /build/app=$HOME/app, or =src for paths that are relative");
    if (maps->count == COUNT_OF(maps->items))
        return FAIL(error, "more than the limit of %zu", maps->count);
    maps->items[maps->count++] = value;
    return true;
}

bool add_base(const struct option_entry *option, struct request *request, const char *value,
              struct error *error)
{
    (void)option;
    (void)error;
    ARRAY_PUSH(request->files, (struct load_item){.path = value, .side = SIDE_BASE});
    return true;
}

const char *format_choice(size_t index)
{
    return format_at(index) ? format_at(index)->name : NULL;
}

const char *weights_choice(size_t index)
{
    return index == 0 ? "samples" : NULL;
}

const char *colors_choice(size_t index)
{
    return index < SCHEMES ? scheme_name((enum scheme)index) : NULL;
}

const char *sort_choice(size_t index)
{
    static const char *const names[] = {"self", "total", "name", NULL};
    return names[index];
}

const char *unknown_choice(size_t index)
{
    static const char *const names[] = {"module", "function", NULL};
    return names[index];
}
