/* The list of the longest waits. */
#include "base/text.h"
#include "layout/shorten.h"
#include "query/time/wait_list.h"
#include "tui/commands/commands.h"
#include "tui/display.h"
#include "tui/views/timeline.h"

enum {
    MOST_ROWS = 1000,
    MARGINS = 19, /* the frame, the duration and the gaps */
    WORDS = 26,   /* roughly, around a name */
    LEAST_NAME_WIDTH = 14,
    WIDEST_NAME = 40,
};

static void go_to_wait(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    const struct profile *profile = scene->profile;
    uint32_t index = browser->panel.rows.items[browser->panel.list.cursor].value;
    /* A recording that goes on may have dropped it meanwhile. */
    if (!browser_has_graph(browser) || index >= scene->answer.analysis.selection.sample_count ||
        index >= profile->samples.count ||
        !state_is_waiting(timing_state(profile, &profile->samples.items[index])))
        return;
    scene->show.view = VIEW_TIMELINE;
    scene->function = NO_ID;
    display_prepare(browser);
    timeline_show_wait(browser_state(browser), &profile->samples.items[index]);
}

static void append_waker(struct buffer *out, const struct analysis *analysis,
                         const struct sample *wait, int columns)
{
    const struct waker *waker = sample_waker(analysis->profile, wait);
    if (!waker)
        return;
    struct whereabouts place = wait_waker_place(analysis, wait);
    buffer_printf(out, "woken by %.*s%s",
                  SPAN_ARGS(analysis->profile->threads.items[waker->thread].comm), place.word);
    shorten(out, place.name, columns);
}

/* The waker gets a row of its own where the window is narrow. */
static void add_rows(struct browser *browser, const struct wait *wait)
{
    const struct analysis *analysis = &browser->scene.answer.analysis;
    const struct sample *sample = &analysis->profile->samples.items[wait->sample];
    int room = browser->width - MARGINS;
    int columns = CLAMP(room - WORDS, LEAST_NAME_WIDTH, WIDEST_NAME);
    struct span name = wait_place_name(analysis, sample->stack);
    struct buffer text = {0};
    struct buffer waker = {0};
    struct buffer note = {0};
    thread_label(&text, analysis->profile, sample->thread);
    buffer_printf(&text, " %s%s", run_state_name(timing_state(analysis->profile, sample)),
                  name.length ? " in " : "");
    shorten(&text, name, columns);
    append_waker(&waker, analysis, sample, columns);
    buffer_printf(&note, "×%s", format_count(wait->count).text);
    bool fits = text_width(buffer_span(&text)) + text_width(buffer_span(&waker)) +
                    text_width(buffer_span(&note)) <=
                room;
    if (waker.length)
        buffer_printf(&text, ",%s%s", fits ? " " : "", fits ? buffer_string(&waker) : "");
    struct number length = format_amount((double)wait->length, UNIT_NANOSECONDS);
    panel_add(&browser->panel, (struct panel_row){.lead = length.text,
                                                  .text = buffer_string(&text),
                                                  .note = buffer_string(&note),
                                                  .value = wait->sample});
    if (waker.length && !fits)
        panel_add(
            &browser->panel,
            (struct panel_row){.lead = "", .text = buffer_string(&waker), .value = wait->sample});
    buffer_free(&text);
    buffer_free(&waker);
    buffer_free(&note);
}

/* Changes to the event that holds waits, unless that is shown. */
static bool take_waits(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    struct query query = scene->query;
    struct error error;
    if (!wait_list_check(scene->profile, &error)) {
        message_say(&scene->message, ROLE_WARNING, "%s", error.text);
        return false;
    }
    query.events = EVENT_WALL;
    return scene->answer.analysis.selection.intervals || browser_set_query(browser, &query);
}

void command_waits(struct browser *browser)
{
    struct wait_list waits = {0};
    if (!take_waits(browser))
        return;
    wait_list_build_grouped(&waits, &browser->scene.answer.analysis);
    if (waits.count == 0) {
        message_say(&browser->scene.message, ROLE_WARNING, "The filters leave no waits");
        return;
    }
    browser_choose(browser, "The longest wait of each thread in each place", go_to_wait);
    browser->panel.hint = "Enter show it in the timeline  Esc cancel";
    for (size_t i = 0; i < MIN(waits.count, MOST_ROWS); i++)
        add_rows(browser, &waits.items[i]);
    ARRAY_FREE(waits);
}
