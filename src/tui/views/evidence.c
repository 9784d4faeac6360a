/* What the profile is, and whether it can be trusted. */
#include "base/text.h"
#include "output/info.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum {
    WIDEST_TEXT = 120
};

struct line {
    const char *label; /* or NULL */
    struct span text;
    enum role role;
};

struct report {
    struct info info;
    ARRAY(struct line) lines; /* the rows, wrapped */
    struct list list;
    int width;
};

static void release(void *state)
{
    struct report *report = state;
    info_free(&report->info);
    ARRAY_FREE(report->lines);
    report->width = 0;
}

static int label_width(int width)
{
    return MIN(INFO_LABEL_WIDTH, width / 3);
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct report *report = state;
    if (report->width != region.width) {
        release(report);
        report->width = region.width;
        evidence_name_packages(&scene->answer.evidence);
        info_build(&report->info, &scene->answer.analysis, &scene->answer.evidence,
                   !scene->unattended);
        for (size_t i = 0; i < report->info.rows.count; i++) {
            struct info_row row = report->info.rows.items[i];
            int room =
                MIN(region.width - 2, WIDEST_TEXT) - (row.label ? label_width(region.width) : 0);
            struct span rest = span_of(row.text);
            do {
                ARRAY_PUSH(report->lines,
                           (struct line){row.label, text_wrap(&rest, room), row.role});
                row.label = row.label ? "" : NULL;
            } while (rest.length);
        }
    }
    list_fit(&report->list, report->lines.count, region.height);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    const struct report *report = state;
    size_t top = scene->printing ? 0 : report->list.top;
    for (int y = 0; y < region.height && top + (size_t)y < report->lines.count; y++) {
        const struct line *line = &report->lines.items[top + (size_t)y];
        struct pen pen = pen_in(canvas, region, y);
        pen_take(&pen, 1);
        struct pen label = pen_take(&pen, line->label ? label_width(region.width) : 0);
        pen_say(&label, ROLE_DIM, line->label ? line->label : "");
        pen_role(&pen, line->role);
        pen_write(&pen, line->text);
    }
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    static const struct hint hints[] = {
        {ACTION_EVENTS, "event"},
        {ACTION_THREADS, "threads"},
        {ACTION_UNDO, "undo"},
        {ACTION_NONE, NULL},
    };
    const struct list *list = &((const struct report *)state)->list;
    size_t count = scene->answer.evidence.diagnostics.count;
    if (count)
        buffer_add(&out->detail.name, format_counted(count, "problem").text);
    if (list->top + list->height < list->count)
        detail_add(&out->detail, 0, "", "▼ more below")->role = ROLE_KEY;
    out->hints = hints;
}

static bool act(void *state, struct scene *scene, enum action action)
{
    (void)scene;
    return list_scroll(&((struct report *)state)->list,
                       action == ACTION_MARK ? ACTION_PAGE_DOWN : action);
}

static int height(const void *state)
{
    return (int)MIN(((const struct report *)state)->lines.count, INT16_MAX);
}

const struct view evidence_view = {
    .title = "Evidence",
    .size = sizeof(struct report),
    .prepare = prepare,
    .release = release,
    .destroy = release,
    .draw = draw,
    .describe = describe,
    .act = act,
    .height = height,
};
