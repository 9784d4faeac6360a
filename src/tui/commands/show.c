/* Commands that change how things are shown. */
#include "tui/commands/commands.h"

void command_self(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    presentation_set_measure(&scene->show, presentation_measure(&scene->show) == MEASURE_SELF
                                               ? MEASURE_TOTAL
                                               : MEASURE_SELF);
}

void command_instructions(struct browser *browser)
{
    struct presentation *show = &browser->scene.show;
    show->instructions = show->view != VIEW_SOURCE || !show->instructions;
    show->view = VIEW_SOURCE;
}

void command_invert(struct browser *browser)
{
    browser->scene.show.inverted = !browser->scene.show.inverted;
}

void command_next_view(struct browser *browser)
{
    browser->scene.show.view = (browser->scene.show.view + 1) % VIEWS;
}

void command_previous_view(struct browser *browser)
{
    browser->scene.show.view = (browser->scene.show.view + VIEWS - 1) % VIEWS;
}

void command_colors(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    scene->show.colors = scene->show.colors < SCHEME_JS ? scene->show.colors + 1 : SCHEME_HEAT;
    if (browser->depth == COLORS_NONE)
        message_say(&scene->message, ROLE_PLAIN, "This terminal shows no colours; an SVG gets '%s'",
                    scheme_name(scene->show.colors));
}

void command_order(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    scene->show.order = scene->show.order == ORDER_NAME ? ORDER_WEIGHT : ORDER_NAME;
    message_say(&scene->message, ROLE_PLAIN, "%s",
                scene->show.order == ORDER_NAME ? "Ordered by name" : "Ordered by weight");
}
