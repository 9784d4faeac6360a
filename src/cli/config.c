#include "cli/config.h"

#include <errno.h>
#include <stdio.h>

#include "cli/options.h"

static bool find_file(struct buffer *path)
{
    const char *folder = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (folder && folder[0] == '/')
        buffer_printf(path, "%s/ncflame/config", folder);
    else if (home)
        buffer_printf(path, "%s/.config/ncflame/config", home);
    return path->length > 0;
}

static bool is_own_rule(const struct option_entry *option)
{
    return option && option->field == REQUEST_FIELD(query.own);
}

static bool is_presentation(const struct option_entry *option)
{
    size_t first = REQUEST_FIELD(show);
    return option && option->field >= first && option->field < first + sizeof(struct presentation);
}

static struct span unquoted(struct span value)
{
    bool quoted = value.length >= 2 && is_one_of(value.data[0], "'\"") &&
                  value.data[value.length - 1] == value.data[0];
    return quoted ? span_from(span_head(value, value.length - 1), 1) : value;
}

static bool is_name_byte(char c)
{
    return c != '=' && !is_blank(c);
}

/* "--colors kind", "--colors=kind" and "colors kind" are equivalent. */
static bool apply_line(struct request *request, enum config_use use, struct span line,
                       struct arena *texts, struct error *error)
{
    span_drop_prefix(&line, "\xef\xbb\xbf");
    line = span_trim(line);
    if (line.length == 0 || line.data[0] == '#')
        return true;
    span_drop_prefix(&line, "--");
    struct span name = span_head(line, span_count(line, is_name_byte));
    struct span value = span_trim(span_from(line, name.length));
    span_drop_prefix(&value, "=");
    value = unquoted(span_trim(value));

    const struct option_entry *option = option_by_name(name, COMMAND_BROWSE);
    if (!is_own_rule(option) && use == CONFIG_OWN_RULES)
        return true;
    if (!is_own_rule(option) && !is_presentation(option))
        return FAIL(error,
                    "'%.*s' is not one of the options under Present in 'ncflame --help', nor own "
                    "or not-own",
                    SPAN_ARGS(name));
    if ((value.length > 0) != (option->value != NULL))
        return FAIL(error, option->value ? "%s needs a value" : "%s takes no value", option->name);
    if (option->apply(option, request, option->value ? arena_copy(texts, value).data : NULL, error))
        return true;
    error_locate(error, "%s '%.*s'", option->name, SPAN_ARGS(value));
    return false;
}

static bool apply_file(struct request *request, enum config_use use, FILE *file,
                       struct arena *texts, struct error *error)
{
    char *text = NULL;
    size_t capacity = 0;
    bool ok = true;
    ssize_t length = 0;
    for (size_t number = 1; ok && (length = getline(&text, &capacity, file)) > 0; number++) {
        struct span rest = {text, (size_t)length};
        ok = apply_line(request, use, span_take_line(&rest), texts, error);
        if (!ok)
            error_locate(error, "line %zu", number);
    }
    free(text);
    return ok && (feof(file) || FAIL(error, "%s", strerror(errno)));
}

bool config_apply(struct request *request, enum config_use use, struct arena *texts,
                  struct error *error)
{
    struct buffer path = {0};
    if (!find_file(&path))
        return true;
    FILE *file = fopen(buffer_string(&path), "re");
    /* Under sudo, the home folder may be another user's and unreadable. */
    bool ok = file ? apply_file(request, use, file, texts, error)
                   : errno == ENOENT || errno == ENOTDIR || errno == EACCES ||
                         FAIL(error, "%s", strerror(errno));
    if (!ok)
        error_locate(error, "%s", buffer_string(&path));
    if (file)
        fclose(file);
    buffer_free(&path);
    return ok;
}
