#include "formats/json/keys.h"

static bool is_space(char c)
{
    return is_one_of(c, " \t\r\n");
}

static bool is_filler(char c)
{
    return is_space(c) || is_one_of(c, "[{");
}

static struct span after_spaces(struct span text)
{
    return span_from(text, span_count(text, is_space));
}

bool json_starts(struct span head)
{
    size_t filler = span_count(head, is_filler);
    return span_contains(span_head(head, filler), "{") &&
           span_starts(span_from(head, filler), "\"");
}

/* Takes a string, and its closing quote, off what follows the opening one. */
static struct span take_string(struct span *rest)
{
    size_t length = 0;
    while (length < rest->length && rest->data[length] != '"')
        length += rest->data[length] == '\\' ? 2 : 1;
    struct span text = span_head(*rest, length);
    *rest = span_from(*rest, length + 1);
    return text;
}

struct span json_value_of(struct span head, size_t depth, const char *key)
{
    if (!json_starts(head) || !span_contains(head, key))
        return SPAN("");
    for (size_t open = 0; head.length;) {
        char c = head.data[0];
        head = span_from(head, 1);
        if (is_one_of(c, "[{")) {
            open++;
        } else if (is_one_of(c, "]}") && --open == 0) {
            break;
        } else if (c == '"' && span_is(take_string(&head), key) && open == depth) {
            head = after_spaces(head);
            if (span_drop_prefix(&head, ":"))
                return after_spaces(head);
        }
    }
    return SPAN("");
}
