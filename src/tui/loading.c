#include "tui/loading.h"

#include "base/system/clock.h"
#include "query/events.h"
#include "record/recorder.h"

enum {
    SLICE_MS = 15,
    REFRESH_MS = 250,
    LOAD_TO_ANALYSIS = 8, /* at least this much more time goes to loading than to showing it */
};

static void fail(struct browser *browser)
{
    if (browser->quit)
        return; /* that is what stopped the work */
    if (browser->loading.adding_base)
        message_say(&browser->scene.message, ROLE_ERROR, "%s", browser->error.text);
    else
        browser->failed = browser->quit = true;
    browser->loading.adding_base = false;
}

void loading_add_base(struct browser *browser, const char *path)
{
    browser->loading.adding_base = true;
    browser->loading.inputs_before = (uint32_t)browser->scene.profile->inputs.count;
    loader_add_later(browser->loader, path);
}

/* Returns whether the comparison could be made. */
static bool compare_with_added(struct browser *browser)
{
    struct query query = browser->scene.query;
    query.added_base = (uint32_t)browser->scene.profile->inputs.count;
    query.base_time.kind = TIME_ALL;
    query.swapped = false;
    browser->loading.adding_base = false;
    return query.added_base > browser->loading.inputs_before && browser_set_query(browser, &query);
}

/* The analysis' last warning, unless it is about an input before `first_new`; or NULL. */
static const char *last_new_warning(const struct analysis *analysis, uint32_t first_new)
{
    for (size_t i = analysis->warnings.list.count; i-- > 0;) {
        if (analysis->warnings.list.items[i].input >= first_new)
            return analysis->warnings.list.items[i].text;
    }
    return NULL;
}

static void announce(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    struct event_list events = events_list(scene->profile, &scene->query);
    struct buffer others = {0};
    if (!scene->query.events && !scene->answer.analysis.selection.intervals)
        events_append_others(&others, &events, scene->answer.analysis.selection.event);

    const char *warning = last_new_warning(&scene->answer.analysis, browser->loading.inputs_before);
    if (warning)
        message_say(&scene->message, ROLE_WARNING, "%s", warning);
    else if (others.length && scene->answer.analysis.selection.block_event)
        message_say(&scene->message, ROLE_PLAIN,
                    "This is the heap at its peak; e chooses inuse_space, for what was not freed");
    else if (others.length)
        message_say(&scene->message, ROLE_WARNING, "Also recorded: %s; e chooses",
                    buffer_string(&others));
    buffer_free(&others);
    ARRAY_FREE(events);
}

void loading_finish(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    if (browser->loading.adding_base) {
        if (compare_with_added(browser))
            announce(browser);
        return;
    }
    loader_trim(browser->loader, true);
    if (recorder_of(browser->loader))
        message_say(&scene->message, ROLE_PLAIN, "The recording has ended");
    if (!browser_analyse(browser, TASK_SHOW)) {
        browser->error = scene->answer.error;
        fail(browser);
        return;
    }
    announce(browser);
    struct error error;
    if (scene->show.zoom && !answer_check_zoom(&scene->answer, &scene->show, &error)) {
        message_say(&scene->message, ROLE_ERROR, "%s", error.text);
        scene->show.zoom = NULL;
    }
    if (!answer_check_selection(&scene->answer, &scene->show, &error)) {
        message_say(&scene->message, ROLE_ERROR, "%s", error.text);
        scene->show.select = NULL;
    }
}

static void check_recorder(struct browser *browser)
{
    const struct recorder *recorder = recorder_of(browser->loader);
    if (recorder && recorder->notice.length && browser->loading.analysed_revision == 0)
        message_say(&browser->scene.message, ROLE_PLAIN, "ncflame %.*s",
                    SPAN_ARGS(buffer_span(&recorder->notice)));
    if (!recorder || browser->loading.kernel_advice_shown)
        return;
    const char *advice = recorder_kernel_advice(recorder);
    if (!advice)
        return;
    loader_warn_of_recording(browser->loader, WARNING_OTHER, advice);
    message_say(&browser->scene.message, ROLE_WARNING, "%s", advice);
    browser->loading.kernel_advice_shown = true;
}

void loading_refresh(struct browser *browser)
{
    int64_t start = clock_ms();
    browser_drop_analysis(browser);
    loader_trim(browser->loader, true);
    /* An open picker holds threads by their ids. */
    if (!panel_is_open(&browser->panel))
        loader_compact(browser->loader);
    check_recorder(browser);

    /* A failure may pass when more has arrived, such as the event that was asked for. */
    browser_analyse(browser, TASK_REFRESH);
    browser->loading.analysed_revision = browser->scene.profile->revision;
    browser->loading.next_analysis =
        clock_ms() + MAX(REFRESH_MS, (clock_ms() - start) * LOAD_TO_ANALYSIS);
}

/* A recording cannot be read again, so what has arrived stays to be browsed and saved. */
static bool salvage_recording(struct browser *browser)
{
    if (!recorder_of(browser->loader) || browser->loading.adding_base ||
        !loader_has_samples(browser->loader))
        return false;
    struct error reason = browser->error;
    error_locate(&reason, "the recording was stopped");
    loader_warn_of_recording(browser->loader, WARNING_INCOMPLETE, reason.text);
    loading_finish(browser);
    return true;
}

struct loading_wait loading_step(struct browser *browser)
{
    struct loading_wait wait = {.fd = -1, .timeout_ms = -1};
    if (!loader_busy(browser->loader))
        return wait;
    uint64_t rewrites = browser->scene.profile->rewrites;
    enum load_state state = LOAD_MORE;
    for (int64_t end = clock_ms() + SLICE_MS; state == LOAD_MORE && clock_ms() < end;)
        state = loader_step(browser->loader, &browser->error);
    if (state == LOAD_FAILED && !salvage_recording(browser))
        fail(browser);
    if (state == LOAD_DONE)
        loading_finish(browser);
    if (state == LOAD_FAILED || state == LOAD_DONE)
        return (struct loading_wait){-1, -1, true};

    const struct profile *profile = browser->scene.profile;
    /* What a freeze holds back must be kept to the window too. */
    bool piling_up = browser->loader->builder.held.count > 2 * browser->loader->samples_kept &&
                     browser->loader->options.window > 0;
    bool behind = (browser->loading.analysed_revision != profile->revision || piling_up) &&
                  !browser->loading.adding_base;
    if (behind && (clock_ms() >= browser->loading.next_analysis || profile->rewrites != rewrites)) {
        loading_refresh(browser);
        behind = false;
        wait.changed = true;
    }
    if (clock_ms() >= browser->loading.next_progress) {
        browser->loading.next_progress = clock_ms() + REFRESH_MS;
        wait.changed = true;
    }
    if (state == LOAD_MORE) {
        wait.timeout_ms = 0;
    } else {
        wait.fd = loader_fd(browser->loader);
        wait.timeout_ms = behind ? (int)MAX(browser->loading.next_analysis - clock_ms(), 0) : -1;
    }
    return wait;
}
