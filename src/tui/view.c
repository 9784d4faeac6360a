#include "tui/view.h"

const struct view *view_at(enum view_id id)
{
    static const struct view *const views[VIEWS] = {
        [VIEW_FLAME] = &flame_view,
    };
    return views[id];
}
