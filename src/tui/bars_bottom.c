#include "base/text.h"
#include "render/legend_draw.h"
#include "tui/bars.h"
#include "tui/keymap.h"

enum {
    GAP = 2,
    MAX_HINTS = 16,
    LEAST_HINTS_WIDTH = 48,  /* what a legend must leave */
    FEWEST_HINTS_WIDTH = 40, /* one of states, whose colours cannot be guessed */
};

struct hints {
    struct hint list[MAX_HINTS];
    size_t count;
};

static void add_hint(struct hints *hints, enum action action, const char *text)
{
    for (size_t i = 0; i < hints->count; i++) {
        if (hints->list[i].action == action)
            return;
    }
    if (hints->count < MAX_HINTS)
        hints->list[hints->count++] = (struct hint){action, text};
}

/* Returns its width. With a NULL pen it is only measured. */
static int draw_hint(struct hint hint, struct pen *pen)
{
    struct buffer key = {0};
    key_append_name(&key, action_at(hint.action)->keys[0]);
    int width = text_width(buffer_span(&key)) + 1 + text_width(span_of(hint.text)) + GAP;
    if (pen) {
        pen_say(pen, ROLE_KEY, buffer_string(&key));
        pen_take(pen, 1);
        pen_say(pen, ROLE_PLAIN, hint.text);
        pen_take(pen, GAP);
    }
    buffer_free(&key);
    return width;
}

static void gather_hints(struct hints *hints, const struct browser *browser,
                         const struct view_status *status, bool shortened)
{
    const struct scene *scene = &browser->scene;
    if (scene->search.matches.function_count)
        add_hint(hints, ACTION_NEXT_MATCH, "next");
    if (status->zoomed)
        add_hint(hints, ACTION_BACK, "back");
    if (scene->answer.ready && scene->answer.analysis.selection.intervals &&
        scene->show.view <= VIEW_TREE)
        add_hint(hints, ACTION_WAITS, "waits");
    if (scene->answer.suggests_own_code && scene->answer.ready && scene->show.view <= VIEW_TREE)
        add_hint(hints, ACTION_OWN_CODE, "own code");
    for (const struct hint *hint = status->hints; hint && hint->action != ACTION_NONE; hint++) {
        const char *text = hint->text;
        if (hint->action == ACTION_SELF && presentation_measure(&scene->show) == MEASURE_SELF)
            text = "inclusive";
        else if (hint->action == ACTION_INSTRUCTIONS && scene->show.instructions)
            text = "lines";
        else if (hint->action == ACTION_INVERT && scene->show.inverted)
            text = "flame";
        else if (hint->action == ACTION_REVERSE && scene->answer.analysis.shape.reversed)
            text = "top-down";
        add_hint(hints, hint->action, text);
        if (shortened)
            add_hint(hints, ACTION_INSPECT, "whole name");
    }
}

static void draw_hints(const struct browser *browser, const struct view_status *status,
                       bool shortened, struct pen pen)
{
    static const struct hint last[] = {
        {ACTION_NEXT_VIEW, "views"}, {ACTION_HELP, "help"}, {ACTION_QUIT, "quit"}};
    struct hints hints = {0};
    gather_hints(&hints, browser, status, shortened);
    int room = pen_room(&pen) + GAP;
    for (size_t i = 0; i < COUNT_OF(last); i++)
        room -= draw_hint(last[i], NULL);
    for (size_t i = 0; i < hints.count && draw_hint(hints.list[i], NULL) <= room; i++)
        room -= draw_hint(hints.list[i], &pen);
    for (size_t i = 0; i < COUNT_OF(last); i++)
        draw_hint(last[i], &pen);
}

/* Takes room for the legend from the right of `pen`, leaving at least `spared`. */
static void draw_legend(const struct legend *legend, struct pen *pen, int spared)
{
    bool meaningful = pen->canvas->depth != COLORS_NONE || *legend->high.text || legend->of_states;
    int width = legend->title && meaningful ? legend_width(legend, pen_room(pen) - spared) : 0;
    struct pen part = pen_take_end(pen, width);
    pen_take_end(pen, width ? GAP : 0);
    if (width)
        legend_draw(legend, &part);
}

static void draw_keys(const struct browser *browser, const struct view_status *status,
                      bool shortened, struct pen pen)
{
    draw_legend(&status->legend, &pen,
                status->legend.of_states ? FEWEST_HINTS_WIDTH : LEAST_HINTS_WIDTH);
    draw_hints(browser, status, shortened, pen);
}

static struct caret draw_prompt(const struct browser *browser, const struct view_status *status,
                                struct pen pen)
{
    const struct scene *scene = &browser->scene;
    pen_say(&pen, ROLE_KEY, browser->prompt.question->label);
    struct buffer matched = {0};
    if (prompt_is_live(&browser->prompt) && browser->prompt.editor.text.length &&
        !*scene->search.error.text)
        bars_append_matched(&matched, scene, status, pen_room(&pen) * 2 / 3);
    int width = text_width(buffer_span(&matched));
    struct pen right = pen_take_end(&pen, pen_room(&pen) > width + 8 ? width : 0);
    pen_say(&right, scene->search.matches.function_count ? ROLE_FOUND : ROLE_WARNING,
            buffer_string(&matched));
    buffer_free(&matched);
    pen_take_end(&pen, 1);
    pen_role(&pen, ROLE_PLAIN);
    return (struct caret){true, editor_draw(&browser->prompt.editor, &pen), pen.y};
}

/* A message that is too long for the last line takes the detail line too. Returns whether. */
static bool draw_message(const struct scene *scene, struct pen upper, struct pen lower)
{
    struct span rest = buffer_span(&scene->message.text);
    bool two_lines = text_width(rest) > pen_room(&lower);
    pen_role(&upper, scene->message.role);
    if (two_lines)
        pen_write(&upper, text_wrap(&rest, pen_room(&upper)));
    struct buffer last = {0};
    buffer_append(&last, rest);
    pen_say(&lower, scene->message.role, buffer_string(&last));
    buffer_free(&last);
    return two_lines;
}

struct caret bars_draw_bottom(const struct browser *browser, const struct view_status *status,
                              struct canvas *canvas)
{
    const struct scene *scene = &browser->scene;
    struct region rows = {1, canvas->height - BOTTOM_ROWS, canvas->width - 2, BOTTOM_ROWS};
    struct pen upper = pen_in(canvas, rows, 0);
    struct pen lower = pen_in(canvas, rows, 1);
    if (scene->printing) {
        if (status->legend.title)
            upper.end = upper.x + legend_width(&status->legend, pen_room(&upper));
        draw_legend(&status->legend, &upper, 0);
    } else if (browser->prompt.question) {
        if (prompt_is_live(&browser->prompt) && *scene->search.error.text)
            pen_say(&upper, ROLE_ERROR, scene->search.error.text);
        else if (scene->message.text.length)
            draw_message(scene, pen_in(canvas, rows, -1), upper);
        else
            detail_draw(&status->detail, upper);
        return draw_prompt(browser, status, lower);
    } else if (scene->message.text.length && !scene->message.follows_key) {
        if (text_width(buffer_span(&scene->message.text)) > pen_room(&upper)) {
            struct pen blank = pen_in(canvas, (struct region){0, rows.y, canvas->width, 1}, -1);
            pen_role(&blank, ROLE_PLAIN);
            pen_fill(&blank, ' ');
        }
        draw_message(scene, pen_in(canvas, rows, -1), upper);
        draw_keys(browser, status, false, lower);
    } else if (scene->message.text.length) {
        if (!draw_message(scene, upper, lower))
            detail_draw(&status->detail, upper);
    } else {
        bool shortened = !detail_draw(&status->detail, upper) && browser_view(browser)->function;
        draw_keys(browser, status, shortened, lower);
    }
    return (struct caret){0};
}
