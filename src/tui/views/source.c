/* The lines of the selected function; of a comparison, each side's. */
#include "layout/shorten.h"

#include "tui/views/view.h"
#include "tui/widgets/listing.h"

enum {
    SHIFT_COLUMNS = 8,
    MOST_SHIFT = 400,
    CALLEE_WIDTH = 32,
    SIDE_BY_SIDE_WIDTH = 140,
};

/* A function, and the line that the cursor was on. */
struct visit {
    uint32_t name;    /* or ROOT_NAME */
    uint32_t number;  /* 0 for the hottest */
    uint64_t address; /* in its place, among instructions */
};

struct source_view {
    struct visit wanted;
    uint32_t shown; /* ROOT_NAME until the listings are built */
    ARRAY(struct visit) history;
    struct line_costs costs;
    struct listing listings[SIDES];
    struct region regions[SIDES];
    enum side focus;
    bool comparing;
    bool instructions;
    int shift;
};

static const struct listing_row *selected_row(const struct source_view *view)
{
    const struct listing *listing = &view->listings[view->focus];
    return listing->rows.count ? &listing->rows.items[listing->list.cursor] : NULL;
}

static void release(void *state)
{
    struct source_view *view = state;
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        listing_free(&view->listings[side]);
    ARRAY_FREE(view->costs);
    view->shown = ROOT_NAME;
}

static void destroy(void *state)
{
    release(state);
    ARRAY_FREE(((struct source_view *)state)->history);
}

static int rows_needed(const struct source_view *view, enum side side, int width)
{
    const struct listing *listing = &view->listings[side];
    return listing_head_rows(listing, (struct region){0, 0, width, INT16_MAX}) +
           (int)MIN(listing->rows.count, INT16_MAX);
}

/* Before is on the left, or above. */
static void fit_listings(struct source_view *view, struct region whole, bool printing)
{
    struct region *before = &view->regions[SIDE_BASE];
    struct region *after = &view->regions[SIDE_MAIN];
    *after = whole;
    *before = (struct region){whole.x, whole.y, 0, 0};
    if (view->comparing && whole.width >= SIDE_BY_SIDE_WIDTH) {
        *before = (struct region){whole.x, whole.y, whole.width / 2, whole.height};
        *after = (struct region){whole.x + before->width, whole.y, whole.width - before->width,
                                 whole.height};
    } else if (view->comparing) {
        int needed = rows_needed(view, SIDE_BASE, whole.width);
        *before = (struct region){whole.x, whole.y, whole.width,
                                  printing ? needed : MIN(needed, whole.height / 2)};
        *after = (struct region){whole.x, whole.y + before->height, whole.width,
                                 whole.height - before->height};
    }
}

static void fit(struct source_view *view, struct region region)
{
    fit_listings(view, (struct region){0, 0, region.width, region.height}, false);
    for (enum side side = SIDE_MAIN; side < SIDES; side++) {
        struct listing *listing = &view->listings[side];
        list_fit(&listing->list, listing->rows.count,
                 view->regions[side].height - listing_head_rows(listing, view->regions[side]));
    }
}

static struct visit visit_of(uint32_t name, const struct listing_row *row)
{
    if (row && row->annotated)
        return (struct visit){name, 0, row->annotated->instruction.address};
    return (struct visit){name, row ? row->number : 0, 0};
}

static void go_to_place(struct listing *listing, struct visit place)
{
    for (size_t row = listing->rows.count; (place.number || place.address) && row-- > 0;) {
        struct visit here = visit_of(place.name, &listing->rows.items[row]);
        if (here.number == place.number && here.address == place.address)
            listing->list.cursor = row;
    }
    list_fit(&listing->list, listing->rows.count, (int)listing->list.height);
}

static void build(struct source_view *view, struct scene *scene, uint32_t name,
                  struct region region)
{
    release(view);
    view->shown = name;
    view->comparing = scene->answer.analysis.comparison;
    struct error error;
    if (view->instructions != scene->show.instructions)
        view->wanted = (struct visit){.name = view->wanted.name};
    view->instructions = scene->show.instructions;
    if (name != ROOT_NAME && !(view->instructions ? line_costs_build_addresses : line_costs_build)(
                                 &view->costs, &scene->answer.analysis, name, &error)) {
        view->costs.count = 0;
        message_say(&scene->message, ROLE_WARNING, "The search for its lines was stopped");
    }
    for (enum side side = SIDE_MAIN; side < (view->comparing ? SIDES : SIDE_BASE); side++) {
        if (view->instructions)
            listing_build_instructions(&view->listings[side], &scene->answer, &scene->show,
                                       &view->costs, side);
        else
            listing_build(&view->listings[side], &scene->answer, &scene->show, &view->costs, side,
                          !scene->unattended);
    }
    if (view->listings[view->focus].rows.count == 0)
        view->focus = view->listings[SIDE_BASE].rows.count ? SIDE_BASE : SIDE_MAIN;

    fit(view, region);
    for (enum side side = SIDE_MAIN; side < SIDES; side++)
        listing_go_to_hottest(&view->listings[side], &scene->answer, &scene->show, true);
    if (name == view->wanted.name)
        go_to_place(&view->listings[view->focus], view->wanted);
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct source_view *view = state;
    if (view->wanted.name == ROOT_NAME && scene->function != NO_ID)
        view->wanted.name = scene->function;
    const struct function *function =
        functions_find(&scene->answer.analysis.functions, view->wanted.name);
    uint32_t name = function && costs_any(function->total) ? function->name
                                                           : scene->answer.palette.hottest_name;
    if (name != view->shown || name == ROOT_NAME || view->instructions != scene->show.instructions)
        build(view, scene, name, region);
    fit(view, region);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    struct source_view placed = *(const struct source_view *)state;
    fit_listings(&placed, region, scene->printing);
    for (enum side side = SIDE_MAIN; side < (placed.comparing ? SIDES : SIDE_BASE); side++)
        listing_draw(&placed.listings[side], scene, placed.shown, side == placed.focus,
                     placed.shift, canvas, placed.regions[side]);
}

static void describe_costs(const struct source_view *view, const struct scene *scene,
                           const struct line_cost *cost, struct detail *detail)
{
    const struct analysis *analysis = &scene->answer.analysis;
    double amount = analysis_amount(analysis, cost->total, view->focus);
    double whole = analysis_amount(
        analysis, functions_find(&analysis->functions, view->shown)->total, view->focus);
    detail_add(detail, 0, "total", "%s", format_amount(amount, analysis->selection.unit).text);
    detail_add(detail, 2, "", "%s of the function", format_share(share_of(amount, whole)).text);
    if (cost->callee != NO_ID)
        shorten(&detail_add(detail, 1, "calls", "%s", "")->value,
                answer_name(&scene->answer, cost->callee), CALLEE_WIDTH);
    else if (cost->library != NO_ID)
        shorten(&detail_add(detail, 1, "in", "%s", "")->value,
                answer_name(&scene->answer, cost->library), CALLEE_WIDTH);
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    static const struct hint hints[] = {
        {ACTION_RIGHT, "other side"},
        {ACTION_OPEN, "follow call"},
        {ACTION_HOTTEST, "next hottest"},
        {ACTION_INSTRUCTIONS, "asm"},
        {ACTION_EDIT, "edit"},
        {ACTION_BACK, "back"},
        {ACTION_OWN_CODE, "own code"},
        {ACTION_SELF, "self"},
        {ACTION_RIGHT, "scroll"},
        {ACTION_NONE, NULL},
    };
    const struct source_view *view = state;
    const struct listing_row *row = selected_row(view);
    struct span file =
        row ? line_table_file(scene->answer.analysis.lines,
                              view->listings[view->focus].files.items[row->file].name)
            : SPAN("");
    buffer_append(&out->detail.name,
                  file.length ? span_basename(file) : answer_name(&scene->answer, view->shown));
    if (row && row->number)
        buffer_printf(&out->detail.name, ":%u", row->number);
    if (row && row->cost)
        describe_costs(view, scene, row->cost, &out->detail);
    out->hints = hints + !view->comparing;
}

static void go_to(void *state, struct scene *scene, uint32_t name)
{
    (void)scene;
    struct source_view *view = state;
    if (name != view->shown)
        view->history.count = 0;
    if (name != view->wanted.name)
        view->wanted = (struct visit){.name = name};
}

static void follow(struct source_view *view, struct scene *scene)
{
    const struct listing_row *row = selected_row(view);
    if (row && row->annotated && row->annotated->instruction.branch == BRANCH_JUMP) {
        ARRAY_PUSH(view->history, visit_of(view->shown, row));
        view->wanted = (struct visit){view->shown, 0, row->annotated->instruction.target};
        go_to_place(&view->listings[view->focus], view->wanted);
        return;
    }
    if (!row || !row->cost ||
        !functions_find(&scene->answer.analysis.functions, row->cost->callee)) {
        message_say(&scene->message, ROLE_PLAIN, "No call%s was sampled on this line",
                    query_count_steps(&scene->query, STEP_OWN_CODE) ? " of your own code" : "");
        return;
    }
    ARRAY_PUSH(view->history, visit_of(view->shown, row));
    view->wanted = (struct visit){.name = row->cost->callee};
    view->shift = 0;
}

static void go_sideways(struct source_view *view, bool right)
{
    if (view->comparing && view->listings[!view->focus].rows.count)
        view->focus = view->focus == SIDE_MAIN ? SIDE_BASE : SIDE_MAIN;
    else
        view->shift = CLAMP(view->shift + (right ? SHIFT_COLUMNS : -SHIFT_COLUMNS), 0, MOST_SHIFT);
}

/* The cursor keeps its line while a recording grows. */
static void note_cursor(struct source_view *view)
{
    view->wanted = visit_of(view->shown, selected_row(view));
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct source_view *view = state;
    struct listing *listing = &view->listings[view->focus];
    if (action == ACTION_OPEN) {
        follow(view, scene);
        return true;
    }
    if (action == ACTION_BACK && view->history.count) {
        view->wanted = view->history.items[--view->history.count];
        view->shown = ROOT_NAME;
        return true;
    }

    if (action == ACTION_HOTTEST)
        listing_go_to_hottest(listing, &scene->answer, &scene->show, false);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        go_sideways(view, action == ACTION_RIGHT);
    else if (!list_move(&listing->list, action))
        return false;
    note_cursor(view);
    return true;
}

static void point(void *state, struct scene *scene, struct key key)
{
    struct source_view *view = state;
    for (enum side side = SIDE_MAIN;
         side < SIDES && (key.code == INPUT_PRESS || key.code == INPUT_DOUBLE_PRESS); side++) {
        struct listing *listing = &view->listings[side];
        struct region region = view->regions[side];
        if (!region_contains(region, key.x, key.y) ||
            !list_click(&listing->list, key.y - region.y - listing_head_rows(listing, region)))
            continue;
        view->focus = side;
        note_cursor(view);
        if (key.code == INPUT_DOUBLE_PRESS)
            follow(view, scene);
    }
}

static uint32_t function(const void *state)
{
    uint32_t name = ((const struct source_view *)state)->shown;
    return name == ROOT_NAME ? NO_ID : name;
}

static struct source_line line(const void *state)
{
    const struct source_view *view = state;
    const struct listing_row *row = selected_row(view);
    return row ? (struct source_line){view->listings[view->focus].files.items[row->file].name,
                                      row->number}
               : (struct source_line){NO_ID, 0};
}

static int height(const void *state)
{
    const struct source_view *view = state;
    int after = rows_needed(view, SIDE_MAIN, view->regions[SIDE_MAIN].width);
    int before = view->comparing ? rows_needed(view, SIDE_BASE, view->regions[SIDE_BASE].width) : 0;
    return MAX(view->regions[SIDE_MAIN].x ? MAX(before, after) : before + after, 6);
}

static void map_names(void *state, const struct name_map *map)
{
    struct source_view *view = state;
    name_map_apply(map, &view->wanted.name);
    for (size_t i = 0; i < view->history.count; i++)
        name_map_apply(map, &view->history.items[i].name);
}

const struct view source_view = {
    .title = "Source",
    .size = sizeof(struct source_view),
    .prepare = prepare,
    .release = release,
    .destroy = destroy,
    .draw = draw,
    .describe = describe,
    .act = act,
    .point = point,
    .function = function,
    .go_to = go_to,
    .line = line,
    .map_names = map_names,
    .height = height,
};
