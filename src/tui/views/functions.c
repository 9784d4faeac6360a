/* The table of functions. */
#include "base/text.h"
#include "query/compare/noise.h"
#include "query/graphs/processes.h"
#include "query/ranking.h"
#include "tui/views/view.h"
#include "tui/widgets/columns.h"
#include "tui/widgets/list.h"

enum {
    PROCESS_WIDTH = 16
};

struct table {
    struct ranking ranking;
    struct function_process *processes; /* or NULL */
    struct list list;
    bool built;
    uint64_t search_revision;
    enum measure measure;
    enum order order;
    uint32_t name; /* that the cursor stays with when the table changes; or ROOT_NAME */
    int width;
};

static const struct function *selected(const struct table *table)
{
    return table->ranking.count ? table->ranking.items[table->list.cursor].function : NULL;
}

/* With ROOT_NAME it goes to the hottest function if that is on the first page, else to the top. */
static void go_to(void *state, struct scene *scene, uint32_t name)
{
    struct table *table = state;
    size_t rows = table->ranking.count;
    table->name = name;
    table->list.cursor = 0;
    if (name == ROOT_NAME && !scene->answer.analysis.comparison) {
        name = scene->answer.palette.hottest_name;
        rows = MIN(rows, table->list.height);
    }
    for (size_t i = 0; i < rows; i++) {
        if (table->ranking.items[i].function->name == name)
            table->list.cursor = i;
    }
    list_fit(&table->list, table->ranking.count, (int)table->list.height);
}

static int process_width(const struct table *table, int width)
{
    return table->processes && width >= 4 * PROCESS_WIDTH ? PROCESS_WIDTH : 0;
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct table *table = state;
    bool stale = !table->built || table->search_revision != scene->search.revision ||
                 table->measure != presentation_measure(&scene->show) ||
                 table->order != scene->show.order;
    if (stale) {
        table->built = true;
        table->search_revision = scene->search.revision;
        table->measure = presentation_measure(&scene->show);
        table->order = scene->show.order;
        ranking_build(&table->ranking, &scene->answer.analysis, &scene->search.matches,
                      table->measure, table->order == ORDER_NAME);
        free(table->processes);
        table->processes = scene->unattended
                               ? NULL
                               : processes_of_functions(&scene->answer.analysis, table->measure);
        table->list.top = 0;
    }
    table->width = region.width - process_width(table, region.width);
    list_fit(&table->list, table->ranking.count, region.height - 1);
    if (stale)
        go_to(table, scene, table->name);
}

static void release(void *state)
{
    struct table *table = state;
    ARRAY_FREE(table->ranking);
    free(table->processes);
    table->processes = NULL;
    table->built = false;
}

static struct figures figures_of(const struct scene *scene, const struct function *function)
{
    struct figures figures = {function->name, function->self, function->total, VERDICT_NOISE};
    if (scene->answer.analysis.comparison) {
        figures.verdict = noise_judge_function(&scene->answer.analysis, function,
                                               presentation_measure(&scene->show));
        figures.self = function_costs(function, ranking_measure(&scene->answer.analysis, function,
                                                                MEASURE_SELF, figures.verdict));
    }
    return figures;
}

/* It takes its room from the right, before the figures choose theirs. */
static struct pen take_process_column(const struct table *table, struct pen *pen)
{
    return pen_take_end(pen, process_width(table, pen_room(pen)));
}

static void draw_process(const struct scene *scene, struct function_process process, struct pen pen)
{
    struct buffer others = {0};
    struct buffer text = {0};
    if (process.others)
        buffer_printf(&others, " +%u", process.others);
    text_append_cut(&text, answer_name(&scene->answer, process.name),
                    PROCESS_WIDTH - 1 - (int)others.length);
    buffer_append(&text, buffer_span(&others));
    pen_say(&pen, ROLE_PLAIN, process.weight > 0 ? buffer_string(&text) : "");
    buffer_free(&others);
    buffer_free(&text);
}

static void draw(void *state, const struct scene *scene, struct canvas *canvas,
                 struct region region)
{
    const struct table *table = state;
    struct pen heading = pen_in(canvas, region, 0);
    struct pen process = take_process_column(table, &heading);
    pen_say(&process, ROLE_STRONG, "process");
    columns_draw_heading(&scene->answer, &scene->show, &heading);
    size_t top = scene->printing ? 0 : table->list.top;
    for (int row = 1; row < region.height && top + (size_t)row <= table->ranking.count; row++) {
        size_t index = top + (size_t)row - 1;
        const struct function *function = table->ranking.items[index].function;
        struct figures figures = figures_of(scene, function);
        struct pen pen = pen_in(canvas, region, row);
        process = take_process_column(table, &pen);
        if (table->processes)
            draw_process(scene, table->processes[function->name], process);
        columns_draw(&scene->answer, &scene->show, &figures, &pen);
        size_t others = homonyms_others(&scene->answer.analysis.homonyms, function->name).count;
        columns_draw_name(&scene->answer.analysis, &scene->search.matches, function->frame, others,
                          "", &pen);
        if (index == table->list.cursor && !scene->printing)
            columns_draw_cursor(&scene->answer.analysis, pen_in(canvas, region, row));
    }
}

/* The row has the amounts already, so the detail line has room for what they mean. */
static void describe_function(const struct scene *scene, const struct function *function,
                              struct detail *detail)
{
    const struct analysis *analysis = &scene->answer.analysis;
    struct costs costs = function_costs(function, presentation_measure(&scene->show));
    bool self = presentation_measure(&scene->show) == MEASURE_SELF;
    detail_of_name(detail, analysis, function->frame);
    if (analysis->comparison) {
        struct figures figures = figures_of(scene, function);
        detail_add_change(detail, analysis, self ? figures.self : figures.total, figures.verdict,
                          self);
        return;
    }
    double margin = ranking_margin(analysis, costs);
    struct fact *fact = detail_add(detail, 0, self ? "self" : "total", "%s",
                                   format_share(analysis_share(analysis, costs)).text);
    if (margin >= 0)
        buffer_printf(&fact->value, " ±%s", format_share(margin).text);
    if (costs_any(costs) && !analysis->selection.intervals)
        ranking_append_bound(&detail_add(detail, 1, "without it:", "%s", "")->value, analysis,
                             costs);
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    static const struct hint hints[] = {
        {ACTION_OPEN, "callers"},        {ACTION_SOURCE_VIEW, "source"},
        {ACTION_SELF, "self"},           {ACTION_SEARCH, "search"},
        {ACTION_BY_MODULE, "by module"}, {ACTION_FOCUS, "focus"},
        {ACTION_ORDER, "by name"},       {ACTION_NONE, NULL},
    };
    const struct function *function = selected(state);
    if (function)
        describe_function(scene, function, &out->detail);
    else if (scene->search.matches.active)
        buffer_add(&out->detail.name, "No function matches the search; Esc ends it");
    else
        buffer_add(&out->detail.name, "The filters hide every function; u undoes the last");
    out->hints = hints;
}

/* Sorts by the next column to the left or right: self, total, name. */
static void shift_sort(struct scene *scene, bool right)
{
    int column = scene->show.order == ORDER_NAME ? 2 : scene->show.by_total;
    column = CLAMP(column + (right ? 1 : -1), 0, 2);
    scene->show.order = column == 2 ? ORDER_NAME : ORDER_WEIGHT;
    if (column < 2)
        presentation_set_measure(&scene->show, column == 0 ? MEASURE_SELF : MEASURE_TOTAL);
}

static void step_to_change(struct table *table, struct scene *scene, bool forward)
{
    size_t count = table->ranking.count;
    for (size_t i = 1; i <= count; i++) {
        size_t row = (table->list.cursor + (forward ? i : count - i)) % count;
        if (table->ranking.items[row].notable) {
            go_to(table, scene, table->ranking.items[row].function->name);
            return;
        }
    }
    message_say(&scene->message, ROLE_PLAIN, "No change stands out from the noise");
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct table *table = state;
    switch (action) {
    case ACTION_OPEN:
        scene->show.view = selected(table) ? VIEW_CALLERS : VIEW_FUNCTIONS;
        return true;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        shift_sort(scene, action == ACTION_RIGHT);
        return true;
    case ACTION_HOTTEST:
        presentation_set_measure(&scene->show, MEASURE_SELF);
        scene->show.order = ORDER_WEIGHT;
        go_to(table, scene, ROOT_NAME);
        return true;
    case ACTION_NEXT_CHANGE:
    case ACTION_PREVIOUS_CHANGE:
        step_to_change(table, scene, action == ACTION_NEXT_CHANGE);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        action = action == ACTION_NEXT_MATCH ? ACTION_DOWN : ACTION_UP;
        break;
    default:
        break;
    }
    bool moved = list_move(&table->list, action);
    if (moved && selected(table))
        table->name = selected(table)->name;
    return moved;
}

static void point(void *state, struct scene *scene, struct key key)
{
    struct table *table = state;
    if (key.code != INPUT_PRESS && key.code != INPUT_DOUBLE_PRESS)
        return;
    if (key.y == 0) {
        enum measure measure =
            columns_heading_at(&scene->answer, &scene->show, table->width, key.x);
        scene->show.order = measure == MEASURES ? ORDER_NAME : ORDER_WEIGHT;
        if (measure != MEASURES)
            presentation_set_measure(&scene->show, measure);
    } else if (list_click(&table->list, key.y - 1)) {
        table->name = table->ranking.items[table->list.cursor].function->name;
        if (key.code == INPUT_DOUBLE_PRESS)
            act(table, scene, ACTION_OPEN);
    }
}

static uint32_t function(const void *state)
{
    return selected(state) ? selected(state)->name : NO_ID;
}

static int height(const void *state)
{
    return (int)MIN(((const struct table *)state)->ranking.count + 1, INT16_MAX);
}

static void map_names(void *state, const struct name_map *map)
{
    name_map_apply(map, &((struct table *)state)->name);
}

const struct view functions_view = {
    .title = "Functions",
    .size = sizeof(struct table),
    .prepare = prepare,
    .release = release,
    .destroy = release,
    .draw = draw,
    .describe = describe,
    .act = act,
    .point = point,
    .function = function,
    .go_to = go_to,
    .map_names = map_names,
    .height = height,
};
