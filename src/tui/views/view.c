#include "tui/views/view.h"

#include "base/text.h"

const struct view *view_at(enum view_id id)
{
    static const struct view *const views[VIEWS] = {
        [VIEW_FLAME] = &flame_view,       [VIEW_FUNCTIONS] = &functions_view,
        [VIEW_CALLERS] = &callers_view,   [VIEW_TREE] = &tree_view,
        [VIEW_TIMELINE] = &timeline_view, [VIEW_EVIDENCE] = &evidence_view,
        [VIEW_SOURCE] = &source_view,
    };
    return views[id];
}

void view_draw_notice(struct canvas *canvas, struct region region, const char *notice)
{
    int lines = 0;
    for (struct span rest = span_of(notice); rest.length; lines++)
        text_wrap(&rest, region.width);
    int row = MAX((region.height - lines) / 2, 0);
    for (struct span rest = span_of(notice); rest.length; row++) {
        struct span line = text_wrap(&rest, region.width);
        struct pen pen = pen_in(canvas, region, row);
        pen_take(&pen, (region.width - text_width(line)) / 2);
        pen_write(&pen, line);
    }
}
