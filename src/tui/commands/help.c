/* Help: first a page on the view in use, and then every key. */
#include "tui/commands/commands.h"
#include "tui/keymap.h"

/* A key or a symbol, and what it does or means. Lists end with an empty one. */
struct tip {
    const char *lead;
    const char *text;
};

static const struct tip flame_tips[] = {
    {"Enter Esc", "zoom in on a frame; back"},
    {"H", "go to the hottest function; again for the next"},
    {"O", "own code: give the cost of libraries to your functions"},
    {"7 E", "the function's lines; open them in your editor"},
    {"/", "search; n goes to the next match"},
    {"s r C", "self weight; bottom-up; fold or unfold"},
    {"t w", "choose threads; write a picture or a profile"},
    {0},
};

static const struct tip functions_tips[] = {
    {"Enter 7", "who calls the function; its lines"},
    {"Left Right", "order by self, total or name"},
    {"O M", "only your own code; by module"},
    {"/", "show only the functions that match"},
    {"F x u", "focus on the function; exclude it; undo"},
    {0},
};

static const struct tip callers_tips[] = {
    {"Up Down", "go out to the callers, or to the callees"},
    {"Enter Esc", "put a function in the middle; back"},
    {"s", "follow only the function's self weight"},
    {"O 7", "only your own code; the function's lines"},
    {0},
};

static const struct tip tree_tips[] = {
    {"Right Left", "open a call; close it"},
    {"H", "open the way to the hottest code"},
    {"r", "bottom-up: hot functions first, then their callers"},
    {"O 7", "only your own code; the function's lines"},
    {0},
};

static const struct tip timeline_tips[] = {
    {"Up Down", "choose a thread; f goes to its flame chart and back"},
    {"+ - < >", "zoom in and out; pan"},
    {"Space", "start or end a selection"},
    {"Enter", "narrow every view to the box or selection; u undoes that"},
    {"d", "compare it with the rest"},
    {"H W J", "find a burst; list the longest waits; jump to a waker"},
    {"p", "the heat map of periodic work"},
    {0},
};

static const struct tip evidence_tips[] = {
    {"e t", "choose the event; choose threads"},
    {"u", "undo the last filter"},
    {0},
};

static const struct tip source_tips[] = {
    {"H", "go to the next hottest line"},
    {"Enter Esc", "follow the line's call; back"},
    {"A E", "the instructions; open the line in $VISUAL or $EDITOR"},
    {"Left Right", "scroll long lines; in a comparison, change sides"},
    {"O L", "only your own code; join names that differ in their line"},
    {0},
};

static const struct tip comparison_tips[] = {
    {"] [", "go to the next change; the previous"},
    {"| = X", "lay out the sides; normalise; swap them"},
    {0},
};

static const struct tip graph_symbols[] = {
    {"width", "the weight of a frame, with all that it calls"},
    {"+12", "12 frames that are too narrow to draw"},
    {"a › … › z", "a folded chain that only passes weight on; also ›z"},
    {"f ×9", "recursion, 9 deep"},
    {"▲ ▼", "the tower goes on off the screen"},
    {0},
};

static const struct tip table_symbols[] = {
    {"self", "the weight spent in the function itself"},
    {"total", "that, and the weight of all that it calls"},
    {0},
};

static const struct tip timeline_symbols[] = {
    {"width", "time, from left to right"},
    {"lanes", "what each thread did; the chart shows the chosen one's stacks"},
    {0},
};

static const struct tip evidence_symbols[] = {
    {"!", "a fault of the recording, with its cause and remedy"},
    {0},
};

static const struct tip source_symbols[] = {
    {"self", "the weight spent on the line itself"},
    {"total", "that, and the weight of its calls"},
    {"→ f", "the function that most of its calls go to"},
    {0},
};

static const struct {
    const char *title;
    const struct tip *tips;
    const struct tip *symbols;
} pages[VIEWS] = {
    [VIEW_FLAME] = {"Flame: the whole picture", flame_tips, graph_symbols},
    [VIEW_FUNCTIONS] = {"Functions: what is hot", functions_tips, table_symbols},
    [VIEW_CALLERS] = {"Callers: who calls it, and what it calls", callers_tips, graph_symbols},
    [VIEW_TREE] = {"Tree: an outline of the calls", tree_tips, table_symbols},
    [VIEW_TIMELINE] = {"Timeline: what each thread did when", timeline_tips, timeline_symbols},
    [VIEW_EVIDENCE] = {"Evidence: whether the recording can be trusted", evidence_tips,
                       evidence_symbols},
    [VIEW_SOURCE] = {"Source: the function's lines", source_tips, source_symbols},
};

static void add_tip(struct panel *panel, const char *lead, const char *text)
{
    panel_add(panel, (struct panel_row){.lead = lead, .text = text});
}

static void add_tips(struct panel *panel, const struct tip *tips)
{
    for (; tips->lead; tips++)
        add_tip(panel, tips->lead, tips->text);
}

static void add_colors(struct panel *panel, const struct palette *palette)
{
    if (palette_shows_change(palette))
        add_tip(panel, "colour", "red (+) grew, blue (-) shrank, and grey is noise");
    else if (palette_shows_states(palette))
        add_tip(panel, "colour", "orange (█) ran, blue (░) was blocked, violet (▒) preempted");
    else if (palette->scheme == SCHEME_HEAT)
        add_tip(panel, "colour", "red spends the weight itself; pale frames pass it on");
}

static void add_page(struct panel *panel, const struct scene *scene)
{
    enum view_id view = scene->show.view;
    panel_add_heading(panel, pages[view].title);
    if (scene->answer.ready && scene->answer.analysis.comparison && view <= VIEW_TREE)
        add_tips(panel, comparison_tips);
    add_tips(panel, pages[view].tips);
    add_tip(panel, "Tab 1-7", "Flame Functions Callers Tree Timeline Evidence Source");
    panel_add_heading(panel, "Reading it");
    if (scene->answer.ready && (pages[view].symbols == graph_symbols || view == VIEW_TIMELINE))
        add_colors(panel, &scene->answer.palette);
    add_tips(panel, pages[view].symbols);
}

void command_help(struct browser *browser)
{
    struct panel *panel = &browser->panel;
    panel_open(panel, "Help", READING_HINT);
    add_page(panel, &browser->scene);
    struct buffer keys = {0};
    for (enum action action = ACTION_NONE; action < ACTIONS; action++) {
        const struct action_entry *entry = action_at(action);
        if (entry->heading)
            panel_add_heading(panel, entry->heading);
        keys.length = 0;
        action_append_keys(&keys, action);
        if (entry->help)
            add_tip(panel, buffer_string(&keys), entry->help);
    }
    add_tip(panel, "mouse", "click to select, twice to zoom; the wheel scrolls");
    buffer_free(&keys);
}
