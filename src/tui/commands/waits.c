/* The list of the longest waits. */
#include "base/system/wall_clock.h"
#include "base/text.h"
#include "layout/shorten.h"
#include "query/time/wait_list.h"
#include "tui/commands/commands.h"
#include "tui/display.h"
#include "tui/views/timeline.h"

enum {
    MOST_ROWS = 1000,
    MARGINS = 19, /* the frame, the duration and the gaps */
    RUN_QUEUE_WIDTH = 19,
    LEAST_NAME_WIDTH = 14,
    WIDEST_NAME = 40,
};

static void show_wait(struct browser *browser, const struct sample *wait)
{
    browser->scene.show.view = VIEW_TIMELINE;
    browser->scene.function = NO_ID;
    display_prepare(browser);
    timeline_show_wait(browser_state(browser), wait);
}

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
    show_wait(browser, &profile->samples.items[index]);
}

void command_show_trigger(struct browser *browser)
{
    const struct analysis *analysis = &browser->scene.answer.analysis;
    if (!browser_has_graph(browser) || analysis->selection.recording.trigger.kind != TRIGGER_WAIT)
        return;
    const struct sample *wait = wait_of_trigger(analysis);
    struct query with_idle = browser->scene.query;
    with_idle.idle = IDLE_SHOWN;
    if (!wait && costs_any(analysis->ledger.omitted[OMIT_IDLE]) &&
        browser_set_query(browser, &with_idle))
        wait = wait_of_trigger(analysis);
    if (!wait)
        return;
    show_wait(browser, wait);
    struct interval time = timing_of(analysis->profile, wait);
    bool goes_on =
        sample_end(analysis->profile, wait) >= selection_input(&analysis->selection, 0)->last_time;
    browser->scene.message.follows_key = true; /* the detail line tells of the wait */
    message_say(&browser->scene.message, ROLE_PLAIN,
                "Snapshot: %.*s %s %s; 1 shows the flame graph",
                SPAN_ARGS(analysis->profile->threads.items[wait->thread].comm),
                goes_on ? "was still waiting after" : "waited",
                format_amount((double)interval_length(time), UNIT_NANOSECONDS).text);
}

/* Such as "woken by mapper in save_map, run queue 12.0 µs". */
static void append_waking(struct buffer *out, const struct analysis *analysis,
                          const struct wait *wait, int room)
{
    const struct sample *sample = &analysis->profile->samples.items[wait->sample];
    const struct waker *waker = sample_waker(analysis->profile, sample);
    if (waker) {
        struct whereabouts place = wait_waker_place(analysis, sample);
        buffer_printf(out, "woken by %.*s%s",
                      SPAN_ARGS(analysis->profile->threads.items[waker->thread].comm), place.word);
        room -= text_width(buffer_span(out)) + (wait->run_queue == NO_TIME ? 0 : RUN_QUEUE_WIDTH);
        shorten(out, place.name, CLAMP(room, LEAST_NAME_WIDTH, WIDEST_NAME));
    }
    if (wait->run_queue != NO_TIME) {
        buffer_separate(out, ", ");
        buffer_printf(out, "run queue %s",
                      format_amount((double)wait->run_queue, UNIT_NANOSECONDS).text);
    }
}

/* The state stands in for a reason that is not known. */
static void append_wait(struct buffer *out, const struct analysis *analysis,
                        const struct wait *wait, int room)
{
    const struct sample *sample = &analysis->profile->samples.items[wait->sample];
    const char *reason = wait_reason(wait->kind);
    struct span name = wait_place_name(analysis, sample->stack);
    const struct profile *profile = analysis->profile;
    const struct input *input = &profile->inputs.items[profile->series.items[sample->series].input];
    int64_t start = input_wall_time(input, input->first_time + wait->start);
    if (start != NO_TIME)
        buffer_printf(out, "%s  ", wall_clock_time(start, 3).text);
    buffer_printf(out, "%-9s  ",
                  reason ? reason : run_state_name(timing_state(analysis->profile, sample)));
    thread_label(out, analysis->profile, sample->thread);
    buffer_add(out, name.length ? " in " : "");
    shorten(out, name, CLAMP(room - text_width(buffer_span(out)), LEAST_NAME_WIDTH, WIDEST_NAME));
}

/* The waking gets a row of its own where the window is narrow. */
static void add_rows(struct browser *browser, const struct wait *wait)
{
    const struct analysis *analysis = &browser->scene.answer.analysis;
    struct buffer text = {0};
    struct buffer waking = {0};
    struct buffer note = {0};
    buffer_printf(&note, "×%s", format_count(wait->count).text);
    int room = browser->width - MARGINS - text_width(buffer_span(&note));
    append_wait(&text, analysis, wait, room);
    append_waking(&waking, analysis, wait, room);
    bool fits = text_width(buffer_span(&text)) + text_width(buffer_span(&waking)) <= room;
    if (waking.length)
        buffer_printf(&text, ",%s%s", fits ? " " : "", fits ? buffer_string(&waking) : "");
    struct number length = format_amount((double)wait->length, UNIT_NANOSECONDS);
    panel_add(&browser->panel, (struct panel_row){.lead = length.text,
                                                  .text = buffer_string(&text),
                                                  .note = buffer_string(&note),
                                                  .value = wait->sample});
    if (waking.length && !fits)
        panel_add(
            &browser->panel,
            (struct panel_row){.lead = "", .text = buffer_string(&waking), .value = wait->sample});
    buffer_free(&text);
    buffer_free(&waking);
    buffer_free(&note);
}

static void add_heading(struct panel *panel, const char *text)
{
    panel_add(panel, (struct panel_row){.text = text, .heading = true, .value = NO_ID});
}

/* What is left out comes first, where it is seen without scrolling. */
static void add_list(struct browser *browser, const struct wait_list *waits)
{
    struct buffer text = {0};
    if (waits->hidden) {
        buffer_printf(&text, "Not listed: %s of idle threads; Esc and I show them",
                      format_counted(waits->hidden, "wait").text);
        add_heading(&browser->panel, buffer_string(&text));
    }
    if (waits->count > MOST_ROWS) {
        text.length = 0;
        buffer_printf(&text, "Not listed: the last %s; top --waits has all",
                      format_counted(waits->count - MOST_ROWS, "row").text);
        add_heading(&browser->panel, buffer_string(&text));
    }
    buffer_free(&text);
    browser->panel.list.cursor = waits->count ? browser->panel.rows.count : 0;
    for (size_t i = 0; i < MIN(waits->count, MOST_ROWS); i++) {
        if (i > 0 && waits->items[i].is_intended && !waits->items[i - 1].is_intended)
            add_heading(&browser->panel, INTENDED_WAITS);
        add_rows(browser, &waits->items[i]);
    }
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
    if (waits.count == 0 && waits.hidden == 0) {
        message_say(&browser->scene.message, ROLE_WARNING, "The filters leave no waits");
        return;
    }
    browser_choose(browser, "The longest wait of each thread in each place", go_to_wait);
    browser->panel.hint = "Enter show it in the timeline  Esc cancel";
    add_list(browser, &waits);
    ARRAY_FREE(waits);
}
