/* Commands that choose which samples to look at. */
#include "query/events.h"
#include "query/summary.h"
#include "tui/commands/commands.h"

static void take_events(struct browser *browser)
{
    struct buffer names = {0};
    for (size_t i = 0; i < browser->panel.rows.count; i++) {
        if (browser->panel.rows.items[i].marked) {
            buffer_separate(&names, ",");
            buffer_add(&names, browser->panel.rows.items[i].text);
        }
    }
    struct query query = browser->scene.query;
    query.events = scene_keep(&browser->scene, buffer_span(&names));
    browser_set_query(browser, &query);
    buffer_free(&names);
}

static void add_event_row(struct browser *browser, const struct event *event)
{
    const struct scene *scene = &browser->scene;
    struct buffer note = {0};
    if (!span_is(span_of(event->unit), UNIT_SAMPLES) || event->samples == 0)
        buffer_add(&note, summary_event_amount(&scene->answer.analysis, event).text);
    if (event->samples && !event->block_event) {
        buffer_separate(&note, " in ");
        buffer_add(&note, format_counted(event->samples, "sample").text);
    }
    if (scene->answer.ready &&
        events_include(scene->answer.analysis.selection.event, event->name)) {
        browser->panel.list.cursor = browser->panel.rows.count;
        buffer_splice(&note, 0, 0, SPAN("(shown)  "));
    }
    panel_add(&browser->panel,
              (struct panel_row){.text = event->name, .note = buffer_string(&note)});
    buffer_free(&note);
}

void command_events(struct browser *browser)
{
    struct event_list events = events_list(browser->scene.profile, &browser->scene.query);
    if (events.count == 0) {
        message_say(&browser->scene.message, ROLE_WARNING, "This input names no events");
        return;
    }
    browser_choose(browser, "Events", take_events);
    for (size_t i = 0; i < events.count; i++)
        add_event_row(browser, &events.items[i]);
    ARRAY_FREE(events);
}

void command_idle(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    if (!scene->answer.ready)
        return;
    struct query query = scene->query;
    bool was_hidden = scene->answer.analysis.query.idle == IDLE_HIDDEN;
    if (was_hidden && !costs_any(scene->answer.analysis.ledger.omitted[OMIT_IDLE])) {
        message_say(&scene->message, ROLE_PLAIN, "There are no samples of the idle task");
        return;
    }
    query.idle = was_hidden ? IDLE_SHOWN : IDLE_HIDDEN;
    browser_set_query(browser, &query);
}
