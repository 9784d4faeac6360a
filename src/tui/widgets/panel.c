#include "tui/widgets/panel.h"

#include "base/text.h"

enum {
    GAP = 2,
    MARK_WIDTH = 2,
};

void panel_open(struct panel *panel, const char *title, const char *hint)
{
    panel_close(panel);
    panel->title = title;
    panel->hint = hint;
}

void panel_close(struct panel *panel)
{
    ARRAY_FREE(panel->rows);
    ARRAY_FREE(panel->found);
    buffer_free(&panel->sought);
    arena_free(&panel->texts);
    *panel = (struct panel){0};
}

static const char *keep(struct panel *panel, const char *text)
{
    return text ? arena_copy(&panel->texts, span_of(text)).data : NULL;
}

void panel_add(struct panel *panel, struct panel_row row)
{
    row.lead = keep(panel, row.lead);
    row.text = keep(panel, row.text ? row.text : "");
    row.note = keep(panel, row.note);
    ARRAY_PUSH(panel->rows, row);
}

void panel_add_heading(struct panel *panel, const char *text)
{
    if (panel->rows.count)
        panel_add(panel, (struct panel_row){0});
    panel_add(panel, (struct panel_row){.text = text, .heading = true});
}

void panel_add_wrapped(struct panel *panel, struct span text, int columns)
{
    struct buffer line = {0};
    while (text.length) {
        line.length = 0;
        text_append_safe(&line, text_wrap(&text, columns));
        panel_add(panel, (struct panel_row){.text = buffer_string(&line)});
    }
    buffer_free(&line);
}

void panel_add_unbroken(struct panel *panel, struct span text, int columns)
{
    struct buffer line = {0};
    for (; text.length; text = span_from(text, line.length)) {
        buffer_set(&line, text_head(text, MAX(columns, 4)));
        panel_add(panel, (struct panel_row){.text = buffer_string(&line)});
    }
    buffer_free(&line);
}

static size_t shown_count(const struct panel *panel)
{
    return panel->sought.length ? panel->found.count : panel->rows.count;
}

static struct panel_row *shown_row(const struct panel *panel, size_t index)
{
    return &panel->rows.items[panel->sought.length ? panel->found.items[index] : index];
}

static void find_rows(struct panel *panel)
{
    panel->found.count = 0;
    for (size_t i = 0; i < panel->rows.count; i++) {
        if (strcasestr(panel->rows.items[i].text, buffer_string(&panel->sought)))
            ARRAY_PUSH(panel->found, i);
    }
    panel->list.cursor = 0;
}

/* Returns whether the key is part of a search. */
static bool typing_key(struct panel *panel, struct key key)
{
    if (!panel->typing) {
        panel->typing = key.code == '/';
        return panel->typing;
    }
    struct span sought = buffer_span(&panel->sought);
    if (key.code == INPUT_ESCAPE || (key.code == INPUT_BACKSPACE && sought.length == 0)) {
        panel->typing = false;
        panel->sought.length = 0;
    } else if (key.code == INPUT_BACKSPACE) {
        panel->sought.length = text_head(sought, text_width(sought) - 1).length;
    } else if (key_is_text(key) && key.code != ' ') {
        utf8_append(&panel->sought, key.code);
    } else {
        return false;
    }
    find_rows(panel);
    return true;
}

static enum panel_outcome choose(struct panel *panel, bool cursor_alone)
{
    bool any = false;
    for (size_t i = 0; i < panel->rows.count; i++) {
        panel->rows.items[i].marked = panel->rows.items[i].marked && !cursor_alone;
        any = any || panel->rows.items[i].marked;
    }
    if (!any)
        shown_row(panel, panel->list.cursor)->marked = true;
    return PANEL_CHOSEN;
}

static enum panel_outcome choosing_key(struct panel *panel, struct key key, enum action action)
{
    if (key.code == INPUT_ENTER)
        return choose(panel, false);
    if (key.code == ' ') {
        shown_row(panel, panel->list.cursor)->marked ^= true;
        list_move(&panel->list, ACTION_DOWN);
    } else if (key.code == INPUT_PRESS || key.code == INPUT_DOUBLE_PRESS) {
        if (list_click(&panel->list, key.y - panel->inside.y) && key.code == INPUT_DOUBLE_PRESS)
            return choose(panel, true);
    } else {
        list_move(&panel->list, action);
    }
    return PANEL_STAYS;
}

enum panel_outcome panel_key(struct panel *panel, struct key key, enum action action)
{
    list_fit(&panel->list, shown_count(panel), panel->inside.height);
    if (panel->choosing && typing_key(panel, key))
        return PANEL_STAYS;
    if (action == ACTION_BACK || action == ACTION_QUIT || action == ACTION_INTERRUPT ||
        (key.code == INPUT_PRESS && !region_contains(panel->inside, key.x, key.y)))
        return PANEL_DISMISSED;
    if (panel->choosing && panel->rows.count)
        return shown_count(panel) ? choosing_key(panel, key, action) : PANEL_STAYS;
    if (key.code == ' ')
        action = ACTION_PAGE_DOWN;
    bool handled = list_scroll(&panel->list, action) || key_is_mouse(key);
    return handled ? PANEL_STAYS : PANEL_DISMISSED;
}

static int column_width(const char *text)
{
    return text ? text_width(span_of(text)) + GAP : 0;
}

static void draw_row(const struct panel *panel, size_t index, int lead_width, struct pen pen)
{
    const struct panel_row *row = shown_row(panel, index);
    struct pen whole = pen;
    if (panel->choosing)
        pen_say(&pen, ROLE_KEY, row->marked ? "● " : "  ");
    if (row->lead) {
        struct pen lead = pen_take(&pen, lead_width);
        pen_say(&lead, ROLE_KEY, row->lead);
    }
    struct pen note = pen_take_end(&pen, MIN(column_width(row->note), pen_room(&pen) * 2 / 3));
    pen_say(&pen, row->heading ? ROLE_STRONG : ROLE_PLAIN, row->text);
    pen_role(&note, ROLE_DIM);
    pen_right(&note, pen_room(&note), row->note ? row->note : "");
    if (panel->choosing && index == panel->list.cursor) {
        pen_role(&whole, ROLE_CURSOR);
        pen_restyle(&whole, pen_room(&whole));
    }
}

static void draw_rule(struct pen pen, const char *corners[2], enum role role, const char *text,
                      const char *more)
{
    struct pen corner = pen_take_end(&pen, 1);
    pen_say(&corner, ROLE_DIM, corners[1]);
    pen_say(&pen, ROLE_DIM, corners[0]);
    struct pen rule = pen;
    pen_fill(&rule, U'─');
    struct pen end = pen_take_end(&pen, text_width(span_of(more)));
    pen_say(&end, ROLE_KEY, more);
    pen_say(&pen, ROLE_DIM, "─ ");
    pen_say(&pen, role, text);
    pen_say(&pen, ROLE_DIM, " ");
}

static void draw_frame(const struct panel *panel, struct canvas *canvas, struct region frame)
{
    const struct list *list = &panel->list;
    for (int row = 0; row < frame.height; row++) {
        struct pen pen = pen_in(canvas, frame, row);
        struct pen right = pen_take_end(&pen, 1);
        pen_say(&right, ROLE_DIM, panel->bare ? " " : "│");
        pen_say(&pen, ROLE_DIM, panel->bare ? " " : "│");
        pen_fill(&pen, ' ');
    }
    draw_rule(pen_in(canvas, frame, 0), (const char *[]){"┌", "┐"}, ROLE_STRONG, panel->title,
              list->top > 0 ? " ▲ more " : "");
    struct buffer search = {0};
    buffer_printf(&search, "/%.*s%s", SPAN_ARGS(buffer_span(&panel->sought)),
                  list->count ? "" : "  no match");
    draw_rule(pen_in(canvas, frame, frame.height - 1), (const char *[]){"└", "┘"},
              panel->typing ? ROLE_FOUND : ROLE_DIM,
              panel->typing ? buffer_string(&search) : panel->hint,
              list->top + list->height < list->count ? " ▼ more " : "");
    buffer_free(&search);
}

void panel_draw(struct panel *panel, struct canvas *canvas)
{
    int lead_width = 0;
    for (size_t i = 0; i < panel->rows.count; i++)
        lead_width = MAX(lead_width, column_width(panel->rows.items[i].lead));
    int width = MAX(column_width(panel->title), column_width(panel->hint)) + GAP;
    for (size_t i = 0; i < panel->rows.count; i++) {
        const struct panel_row *row = &panel->rows.items[i];
        width = MAX(width, (row->lead ? lead_width : 0) + text_width(span_of(row->text)) +
                               column_width(row->note) + (panel->choosing ? MARK_WIDTH : 0));
    }
    int side = panel->bare ? 0 : GAP;
    struct region frame = {
        .width = panel->bare ? canvas->width : MIN(width + 2 * side, canvas->width),
        .height = (int)MIN(panel->rows.count + 2, (size_t)canvas->height),
    };
    frame.x = (canvas->width - frame.width) / 2;
    frame.y = (canvas->height - frame.height) / 2;
    panel->inside =
        (struct region){frame.x + side, frame.y + 1, frame.width - 2 * side, frame.height - 2};
    list_fit(&panel->list, shown_count(panel), panel->inside.height);

    draw_frame(panel, canvas, frame);
    for (int row = 0; row < panel->inside.height && (size_t)row < shown_count(panel); row++)
        draw_row(panel, panel->list.top + (size_t)row, lead_width,
                 pen_in(canvas, panel->inside, row));
}
