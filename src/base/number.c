#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/memory.h"

static struct number number_printf(const char *format, ...) PRINTF_LIKE(1, 2);

static struct number number_printf(const char *format, ...)
{
    struct number number;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(number.text, sizeof number.text, format, arguments);
    va_end(arguments);
    return number;
}

uint64_t power_of_ten(unsigned exponent)
{
    uint64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

bool parse_real(struct span text, double *value)
{
    struct number copy = number_printf("%.*s", SPAN_ARGS(span_head(text, sizeof copy.text)));
    char *end = NULL;
    *value = strtod(copy.text, &end);
    return text.length > 0 && (size_t)(end - copy.text) == text.length && isfinite(*value) &&
           (is_digit(text.data[0]) || text.data[0] == '.');
}

/* Writes the digits of `value` with `mark` before each digit that `marks` has a bit for. */
static struct number format_digits(uint64_t value, unsigned min_digits, uint32_t marks, char mark)
{
    char reversed[48];
    size_t length = 0;
    for (unsigned digit = 0; value || digit < min_digits; digit++, value /= 10) {
        if (marks >> digit & 1)
            reversed[length++] = mark;
        reversed[length++] = (char)('0' + value % 10);
    }
    struct number number = {{0}};
    for (size_t i = 0; i < length; i++)
        number.text[i] = reversed[length - 1 - i];
    return number;
}

struct number format_count(uint64_t count)
{
    return format_digits(count, 1, 01111110, ',');
}

struct number format_counted(uint64_t count, const char *noun)
{
    return number_printf("%s %s%s", format_count(count).text, noun, count == 1 ? "" : "s");
}

struct number format_decimal(uint64_t value, unsigned decimals)
{
    for (; decimals > 0 && value % 10 == 0; decimals--)
        value /= 10;
    return format_digits(value, decimals + 1, decimals ? 1U << decimals : 0, '.');
}

struct number format_fixed(double value, unsigned decimals)
{
    double scaled = value * (double)power_of_ten(decimals);
    if (!(scaled >= 0 && scaled < 1e15))
        return number_printf("%.*f", (int)decimals, value);
    return format_digits((uint64_t)llrint(scaled), decimals + 1, decimals ? 1U << decimals : 0,
                         '.');
}

struct number format_real(double value)
{
    bool whole = value >= 0 && value < 1e15 && value == floor(value);
    return whole ? format_fixed(value, 0) : number_printf("%.15g", value);
}

struct number format_share(double share)
{
    double percent = share * 100;
    if (share <= 0 || share == 1)
        return number_printf("%.0f%%", fabs(percent));
    if (percent < 0.005)
        return number_printf("<0.01%%");
    if (percent < 0.095)
        return number_printf("%.2f%%", percent);
    return number_printf("%.1f%%", share < 1 ? fmin(percent, 99.9) : percent);
}

struct number format_brief_share(double share)
{
    double percent = share * 100;
    if (percent < 0.95 || (percent >= 99.5 && share < 1))
        return format_share(share);
    return number_printf("%.0f%%", percent);
}

struct number format_bound(double share)
{
    double tenths = ceil(share * 1000 - 1e-9);
    return tenths < 30 ? number_printf("%g%%", tenths / 10)
                       : number_printf("%.0f%%", ceil(tenths / 10));
}

struct scale {
    double step;
    const char *suffixes[7];
};

static const struct scale time_scale = {1000, {" ns", " µs", " ms", " s"}};
static const struct scale byte_scale = {1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB"}};
static const struct scale count_scale = {1000, {"", "k", "M", "G", "T", "P"}};

/* Three significant digits, in the largest fitting step of the scale. */
static struct number scaled(double amount, const struct scale *scale)
{
    size_t step = 0;
    for (; amount >= 999.5 && scale->suffixes[step + 1]; step++)
        amount /= scale->step;
    if (amount >= 99.95 || (step == 0 && amount == floor(amount)))
        return number_printf("%s%s", format_count((uint64_t)round(fmin(amount, 1e19))).text,
                             scale->suffixes[step]);
    return number_printf("%.*f%s", amount >= 9.995 ? 1 : 2, amount, scale->suffixes[step]);
}

uint64_t unit_nanoseconds(const char *unit)
{
    static const struct {
        const char *names[6];
        uint64_t size;
    } units[] = {
        {{UNIT_NANOSECONDS, "nanosecond", "ns"}, 1},
        {{UNIT_MICROSECONDS, "microsecond", "us", "µs", "μs"}, 1000}, /* micro, and mu */
        {{"milliseconds", "millisecond", "ms"}, 1000000},
        {{"seconds", "second", "secs", "sec", "s"}, 1000000000},
        {{"minutes", "minute"}, 60 * UINT64_C(1000000000)},
        {{"hours", "hour", "hrs", "hr"}, 3600 * UINT64_C(1000000000)},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *const *name = units[i].names; *name; name++) {
            if (strcasecmp(unit, *name) == 0)
                return units[i].size;
        }
    }
    return 0;
}

static bool has_symbol(const char *unit)
{
    return unit_nanoseconds(unit) || span_is(span_of(unit), UNIT_BYTES);
}

struct number format_bare_amount(double amount, const char *unit)
{
    struct span name = span_of(unit);
    if (amount <= 0)
        return number_printf("0");
    if (span_is(name, UNIT_BYTES))
        return scaled(amount, &byte_scale);
    uint64_t nanoseconds = unit_nanoseconds(unit);
    if (nanoseconds)
        return scaled(amount * (double)nanoseconds, &time_scale);
    if (amount >= 1e6)
        return scaled(amount, &count_scale);
    if (amount >= 1000 || amount == floor(amount))
        return format_count((uint64_t)round(amount));
    return number_printf("%.4g", amount);
}

struct number format_amount(double amount, const char *unit)
{
    struct number bare = format_bare_amount(amount, unit);
    if (has_symbol(unit) || !*unit)
        return bare;
    struct span word = span_of(unit);
    if (amount == 1 && (span_ends(word, "les") || !span_ends(word, "es")))
        span_drop_suffix(&word, "s");
    return number_printf("%s %.*s", bare.text, SPAN_ARGS(word));
}

static const char *sign_of(double value)
{
    if (value == 0)
        return "";
    return value > 0 ? "+" : "-";
}

struct number format_change(double share, bool brief)
{
    struct number size = brief ? format_brief_share(fabs(share)) : format_share(fabs(share));
    return number_printf("%s%s", sign_of(share), size.text[0] == '<' ? "0.00%" : size.text);
}

struct number format_difference(double amount, const char *unit)
{
    return number_printf("%s%s", sign_of(amount), format_bare_amount(fabs(amount), unit).text);
}
