#include "tui/print.h"

#include "tui/bars.h"
#include "tui/display.h"

enum {
    EMPTY_ROWS = 3,
    MOST_CELLS = 4 * 1024 * 1024,
};

static int natural_height(struct browser *browser)
{
    const struct view *view = browser_view(browser);
    int rows = EMPTY_ROWS;
    if (browser_has_graph(browser))
        rows = view->height ? view->height(browser_state(browser)) : browser->region.height;
    rows += bars_top_rows(browser) + BOTTOM_ROWS;
    return CLAMP(rows, LEAST_HEIGHT, MOST_CELLS / browser->width);
}

void print_view(struct sink *sink, struct browser *browser, int width, int height,
                enum color_depth depth)
{
    struct scene *scene = &browser->scene;
    browser->width = width;
    browser->height = MAX(height, LEAST_HEIGHT);
    display_prepare(browser);

    /* While printing, views keep the layout that they have, however tall their region. */
    struct canvas canvas = {0};
    scene->printing = true;
    canvas_reset(&canvas, width, natural_height(browser), depth);
    canvas.plain_text = depth == COLORS_NONE;
    display_draw(browser, &canvas);
    scene->printing = false;

    struct buffer line = {0};
    for (int y = 0; y < canvas.height - 1; y++) {
        line.length = 0;
        canvas_append_row(&line, &canvas, y, scene->show.ascii);
        buffer_add(&line, "\n");
        sink_write(sink, buffer_span(&line));
    }
    buffer_free(&line);
    canvas_free(&canvas);
}
