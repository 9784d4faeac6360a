#include "rig.h"
#include "cli/command_line.h"
#include "tui/dispatch.h"
#include "tui/display.h"

void rig_draw(struct rig *rig, int width, int height)
{
    canvas_reset(&rig->canvas, width, height, rig->canvas.depth);
    display_draw(&rig->browser, &rig->canvas);
}

void rig_start(struct rig *rig, struct span base, struct presentation show)
{
    *rig = (struct rig){.canvas.depth = COLORS_256};
    loader_init(&rig->loader, (struct read_options){.keep = ALL_DETAIL});
    if (base.length)
        load_text(&rig->loader.builder, base, SIDE_BASE);
    browser_init(&rig->browser, &rig->loader, &(struct query){0}, &show, command_line_append);
}

void rig_open_pair(struct rig *rig, struct span base, struct span text, struct presentation show,
                   int width)
{
    rig_start(rig, base, show);
    load_text(&rig->loader.builder, text, SIDE_MAIN);
    assert_true(browser_analyse(&rig->browser, TASK_SHOW));
    rig_draw(rig, width, 10);
}

void rig_open(struct rig *rig, struct span text, struct presentation show, int width)
{
    rig_open_pair(rig, SPAN(""), text, show, width);
}

void rig_open_random(struct rig *rig, uint64_t seed, struct presentation show, int width)
{
    struct random_profile profile = random_profile(seed);
    struct buffer text = {0};
    random_append_perf(&text, &profile);
    rig_open(rig, buffer_span(&text), show, width);
    buffer_free(&text);
}

void rig_close(struct rig *rig)
{
    browser_free(&rig->browser);
    loader_free(&rig->loader);

    canvas_free(&rig->canvas);
    strings_free(&rig->seen);
}

void rig_press(struct rig *rig, uint32_t code)
{
    dispatch_key(&rig->browser, (struct key){.code = code});
    display_prepare(&rig->browser);
}
