/* Commands that reshape the stacks, and undo. */
#include "layout/shorten.h"
#include "query/pattern.h"
#include "tui/commands/commands.h"

enum {
    NAME_WIDTH = 32
};

static bool add_step(struct browser *browser, enum step_kind kind, const char *pattern)
{
    struct query query = browser->scene.query;
    struct error error;
    if (query_add_step(&query, kind, pattern, &error))
        return browser_set_query(browser, &query);
    message_say(&browser->scene.message, ROLE_ERROR, "%s", error.text);
    return false;
}

/* `effect` is said with the name after it, as one key can change the whole picture. */
static void filter_selected(struct browser *browser, enum step_kind kind, const char *effect)
{
    uint32_t name = browser_function(browser);
    if (name == NO_ID)
        return;
    struct buffer pattern = {0};
    struct buffer brief = {0};
    pattern_exactly(&pattern, answer_name(&browser->scene.answer, name));
    shorten(&brief, answer_name(&browser->scene.answer, name), NAME_WIDTH);
    if (add_step(browser, kind, scene_keep(&browser->scene, buffer_span(&pattern))))
        message_say(&browser->scene.message, ROLE_PLAIN, "%s %s; u undoes", effect,
                    buffer_string(&brief));
    buffer_free(&brief);
    buffer_free(&pattern);
}

void command_focus(struct browser *browser)
{
    filter_selected(browser, STEP_FOCUS, "Kept only the stacks that hold");
}

void command_exclude(struct browser *browser)
{
    filter_selected(browser, STEP_IGNORE, "Dropped the stacks that hold");
}

void command_merge(struct browser *browser)
{
    filter_selected(browser, STEP_HIDE, "Its callers now bear the cost of");
}

void command_show_from(struct browser *browser)
{
    filter_selected(browser, STEP_SHOW_FROM, "The stacks now start at");
}

static void toggle_step(struct browser *browser, enum step_kind kind)
{
    struct query query = browser->scene.query;
    if (query_remove_steps(&query, kind))
        browser_set_query(browser, &query);
    else
        add_step(browser, kind, NULL);
}

void command_collapse_recursion(struct browser *browser)
{
    toggle_step(browser, STEP_COLLAPSE_RECURSION);
}

void command_by_module(struct browser *browser)
{
    toggle_step(browser, STEP_BY_MODULE);
}

void command_own_code(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    toggle_step(browser, STEP_OWN_CODE);
    if (query_count_steps(&scene->query, STEP_OWN_CODE))
        message_say(&scene->message, ROLE_PLAIN,
                    "Your functions now bear the cost of libraries; 7 shows the line");
}

void command_merge_lines(struct browser *browser)
{
    toggle_step(browser, STEP_MERGE_LINES);
}

void command_reverse(struct browser *browser)
{
    struct query query = browser->scene.query;
    /* The last reversal can be taken out unless a later step depends on the direction. */
    size_t last = query.step_count;
    while (last > 0 && query.steps[last - 1].kind != STEP_REVERSE &&
           query.steps[last - 1].kind != STEP_SHOW_FROM)
        last--;

    if (last == 0 || query.steps[last - 1].kind != STEP_REVERSE) {
        add_step(browser, STEP_REVERSE, NULL);
        return;
    }
    for (query.step_count--; last <= query.step_count; last++)
        query.steps[last - 1] = query.steps[last];
    browser_set_query(browser, &query);
}

/* Takes "!", "ignore " or the like off `text`. Without one, the pattern is to be focused on. */
static enum step_kind take_kind(struct span *text)
{
    if (span_drop_prefix(text, "!"))
        return STEP_IGNORE;
    for (enum step_kind kind = STEP_FOCUS; kind <= STEP_SHOW_FROM; kind++) {
        struct span rest = *text;
        if (span_drop_prefix(&rest, step_name(kind)) && span_drop_prefix(&rest, " ")) {
            *text = rest;
            return kind;
        }
    }
    return STEP_FOCUS;
}

static bool parse_filter(struct scene *scene, struct span text, struct query *query,
                         struct error *error)
{
    bool valid = false;
    if (span_drop_prefix(&text, "time "))
        return time_range_parse(span_trim(text), &query->time, error);
    if (span_drop_prefix(&text, "cpu ")) {
        query->cpus = text.data;
        cpu_list_has(text, 0, &valid);
        return valid || FAIL(error, "expected a list of CPUs, such as 0,2-3");
    }
    bool thread = span_drop_prefix(&text, "thread ");
    enum step_kind kind = thread ? STEP_FOCUS : take_kind(&text);
    struct pattern *compiled = pattern_compile(text.data, PATTERN_FILTER, error);
    valid = compiled != NULL;
    pattern_free(compiled);
    if (!valid)
        return false;
    /* Typed patterns are smart-case like the search, though options are not. */
    struct buffer pattern = {0};
    buffer_printf(&pattern, "%s%s", pattern_is_lower_case(text.data) ? "(?i)" : "", text.data);
    const char *kept = scene_keep(scene, buffer_span(&pattern));
    buffer_free(&pattern);
    query->thread = thread ? kept : query->thread;
    return thread || query_add_step(query, kind, kept, error);
}

static void accept_filter(struct browser *browser, const char *text);

static const struct question filter_question = {.label = "&", .accept = accept_filter};

static void accept_filter(struct browser *browser, const char *text)
{
    if (!*text)
        return;
    struct query query = browser->scene.query;
    struct error error;
    history_add(&browser->prompt.filters, text);
    bool parsed = parse_filter(&browser->scene, span_of(text), &query, &error);
    if (!parsed)
        message_say(&browser->scene.message, ROLE_ERROR, "%s", error.text);
    if (!parsed || !browser_set_query(browser, &query))
        prompt_ask(&browser->prompt, &filter_question, span_of(text), &browser->prompt.filters);
}

void command_filter(struct browser *browser)
{
    message_say(&browser->scene.message, ROLE_DIM,
                "RE keeps, !RE drops; hide RE, show-from RE, thread RE, cpu 0-3, time 1-2");
    prompt_ask(&browser->prompt, &filter_question, SPAN(""), &browser->prompt.filters);
}

void command_undo(struct browser *browser)
{
    if (!browser_undo(browser))
        message_say(&browser->scene.message, ROLE_PLAIN, "There is nothing to undo");
}
