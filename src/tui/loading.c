#include "tui/loading.h"

#include "base/clock.h"
#include "query/events.h"

enum {
    SLICE_MS = 15,
    REFRESH_MS = 250,
    LOAD_TO_ANALYSIS = 8, /* at least this much more time goes to loading than to showing it */
};

static void fail(struct browser *browser)
{
    if (browser->quit)
        return; /* that is what stopped the work */
    if (browser->adding_base)
        scene_say(&browser->scene, ROLE_ERROR, "%s", browser->error.text);
    else
        browser->failed = browser->quit = true;
    browser->adding_base = false;
}

/* Returns whether the comparison could be made. */
static bool compare_with_added(struct browser *browser)
{
    struct query query = browser->scene.query;
    query.added_base = (uint32_t)browser->scene.profile->inputs.count;
    query.base_time.kind = TIME_ALL;
    query.swapped = false;
    browser->adding_base = false;
    return browser_set_query(browser, &query);
}

static void announce(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    const struct profile *profile = scene->profile;
    struct event_list events = events_list(profile);
    struct buffer others = {0};
    if (!scene->query.events)
        events_append_others(&others, &events, scene->analysis.event);
    if (profile->warnings.count > browser->warnings_shown)
        scene_say(scene, ROLE_WARNING, "%s", ARRAY_LAST(profile->warnings).text);
    else if (others.length)
        scene_say(scene, ROLE_WARNING, "Also recorded: %s; e chooses", buffer_string(&others));
    browser->warnings_shown = profile->warnings.count;
    buffer_free(&others);
    ARRAY_FREE(events);
}

void loading_finish(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    if (browser->adding_base) {
        if (compare_with_added(browser))
            announce(browser);
        return;
    }
    loader_trim(browser->loader, true);
    if (browser->loader->recorder)
        scene_say(scene, ROLE_PLAIN, "The recording has ended");
    if (!browser_analyse(browser)) {
        fail(browser);
        return;
    }
    announce(browser);
    struct error error;
    if (scene->show.zoom && !scene_check_zoom(scene, &error)) {
        scene_say(scene, ROLE_ERROR, "%s", error.text);
        scene->show.zoom = NULL;
    }
    if (!scene_check_selection(scene, &error)) {
        scene_say(scene, ROLE_ERROR, "%s", error.text);
        scene->show.select = NULL;
    }
}

static void remap_views(struct browser *browser, struct remap *remap)
{
    browser->function = remap_name(remap, browser->function);
    for (enum view_id id = 0; id < VIEWS; id++) {
        const struct view *view = view_at(id);
        view->release(browser->states[id]);
        if (view->remap_ids) {
            view->remap_ids(browser->states[id], remap);
            continue;
        }
        view->destroy(browser->states[id]);
        memset(browser->states[id], 0, view->size);
        browser->seek_function = browser->seek_function || id == browser->scene.show.view;
    }
}

static void keep_to_window(struct browser *browser)
{
    struct remap remap;
    loader_trim(browser->loader, true);
    /* An open picker holds threads by their ids. */
    if (!panel_is_open(&browser->panel) && loader_begin_remap(browser->loader, &remap)) {
        remap_views(browser, &remap);
        remap_end(&remap);
    }
}

static void check_recorder(struct browser *browser)
{
    const struct recorder *recorder = browser->loader->recorder;
    struct scene *scene = &browser->scene;
    if (!recorder || browser->warnings_shown || !recorder_lacks_kernel_symbols(recorder))
        return;
    profile_warn(scene->profile, WARNING_OTHER, "%s", KERNEL_SYMBOLS_ADVICE);
    scene_say(scene, ROLE_WARNING, "%s", KERNEL_SYMBOLS_ADVICE);
    browser->warnings_shown = scene->profile->warnings.count;
}

void loading_refresh(struct browser *browser)
{
    int64_t start = clock_ms();
    keep_to_window(browser);
    check_recorder(browser);
    /* A failure may be mended by what is yet to come, such as the event that was asked for. */
    size_t warnings = browser->scene.profile->warnings.count;
    browser_refresh(browser);
    /* So may what the analysis warns of, such as one side being shorter. */
    if (loader_busy(browser->loader))
        browser->scene.profile->warnings.count = warnings;
    browser->next_analysis = clock_ms() + MAX(REFRESH_MS, (clock_ms() - start) * LOAD_TO_ANALYSIS);
}

/* A recording cannot be read again, so what has arrived stays to be browsed and saved. */
static bool salvage_recording(struct browser *browser)
{
    struct profile *profile = browser->scene.profile;
    if (!browser->loader->recorder || browser->adding_base || !profile_has_samples(profile))
        return false;
    profile_warn(profile, WARNING_INCOMPLETE, "the recording was stopped: %s", browser->error.text);
    loading_finish(browser);
    return true;
}

struct loading_wait loading_step(struct browser *browser)
{
    struct loading_wait wait = {.fd = -1, .timeout_ms = -1};
    if (!loader_busy(browser->loader))
        return wait;
    uint64_t retractions = browser->scene.profile->retractions;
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
    bool piling_up = profile->held.count > 2 * browser->loader->samples_kept &&
                     browser->loader->options.window > 0;
    bool behind =
        (browser->analysed_revision != profile->revision || piling_up) && !browser->adding_base;
    if (behind && (clock_ms() >= browser->next_analysis || profile->retractions != retractions)) {
        loading_refresh(browser);
        behind = false;
        wait.changed = true;
    }
    if (clock_ms() >= browser->next_progress) {
        browser->next_progress = clock_ms() + REFRESH_MS;
        wait.changed = true;
    }
    if (state == LOAD_MORE) {
        wait.timeout_ms = 0;
    } else {
        wait.fd = loader_fd(browser->loader);
        wait.timeout_ms = behind ? (int)MAX(browser->next_analysis - clock_ms(), 0) : -1;
    }
    return wait;
}
