/* Activity over time, and the choice of a time range for every view. */
#include <math.h>

#include "layout/shorten.h"
#include "query/pattern.h"
#include "tui/views/timeline.h"

enum {
    PAGE_COLUMNS = 10,
    TALLEST_CHART = 14,
    NAME_WIDTH = 30,
};

static void release(void *state)
{
    struct timeline *timeline = state;
    activity_free(&timeline->activity);
    search_free(&timeline->function_marks);
    timeline->built = false;
}

static struct activity_rules rules_for(struct timeline *timeline, const struct scene *scene)
{
    int height = timeline->region.height;
    struct activity_rules rules = {
        .search = scene->search.active ? &scene->search : &timeline->function_marks,
        .self = scene->show.self,
        .columns = (size_t)MAX(timeline->region.width - timeline->label_width - 1, 1),
    };
    if (height >= 12)
        rules.slots = height >= 19 ? 10 : 5;
    if (height >= 40)
        rules.slots = 20;
    rules.most_lanes = (size_t)MAX(height - 2 - (int)rules.slots, 0) * 3 / 5;
    return rules;
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct timeline *timeline = state;
    struct activity *activity = &timeline->activity;
    if (timeline->built && timeline->search_revision == scene->search_revision &&
        activity->rules.self == scene->show.self && timeline->region.width == region.width &&
        timeline->region.height == region.height)
        return;
    release(timeline);
    timeline->built = true;
    timeline->search_revision = scene->search_revision;
    timeline->region = region;
    timeline->label_width = region.width >= 140 ? 28 : MIN(13, region.width / 4);
    timeline->next_burst = 0;
    if (timeline->function != ROOT_NAME)
        search_function(&timeline->function_marks, &scene->analysis, timeline->function);
    activity_build(activity, &scene->analysis, rules_for(timeline, scene));

    int others = (int)timeline_levels(timeline) + (activity->period != 0);
    timeline->chart_rows = CLAMP(region.height - others, 1, TALLEST_CHART);
    timeline->column = MIN(timeline->column, activity->rules.columns - 1);
    timeline->level = MIN(timeline->level, timeline_levels(timeline) - 1);
}

/* Selecting */

static struct interval time_under_cursor(const struct timeline *timeline)
{
    if (timeline->level < timeline_first_slot(timeline))
        return activity_column(&timeline->activity, timeline->column);
    return activity_cell(&timeline->activity, timeline->column,
                         timeline->level - timeline_first_slot(timeline));
}

struct interval timeline_selection(const struct timeline *timeline)
{
    return timeline->chosen.to ? timeline->chosen : time_under_cursor(timeline);
}

static void deselect(struct timeline *timeline)
{
    timeline->anchor = timeline->chosen = (struct interval){0, 0};
}

static void move_to(struct timeline *timeline, ptrdiff_t column, ptrdiff_t level)
{
    timeline->column = (size_t)CLAMP(column, 0, (ptrdiff_t)timeline->activity.rules.columns - 1);
    timeline->level = (size_t)CLAMP(level, 0, (ptrdiff_t)timeline_levels(timeline) - 1);
    struct interval here = time_under_cursor(timeline);
    if (timeline->anchor.to)
        timeline->chosen = (struct interval){MIN(here.from, timeline->anchor.from),
                                             MAX(here.to, timeline->anchor.to)};
    else
        deselect(timeline);
    timeline->next_burst = 0;
}

/* In the map, the columns of one period are one cell, and are passed in one step. */
static void step_sideways(struct timeline *timeline, ptrdiff_t direction)
{
    int64_t from = time_under_cursor(timeline).from;
    for (size_t before = NOT_FOUND;
         before != timeline->column && time_under_cursor(timeline).from == from;) {
        before = timeline->column;
        move_to(timeline, (ptrdiff_t)timeline->column + direction, (ptrdiff_t)timeline->level);
    }
}

static void step_to_marked(struct timeline *timeline, struct scene *scene, bool forward)
{
    size_t count = timeline->activity.rules.columns;
    for (size_t i = 1; i <= count; i++) {
        size_t column = (timeline->column + (forward ? i : count - i)) % count;
        if (timeline->activity.all[column].marked > 0) {
            move_to(timeline, (ptrdiff_t)column, (ptrdiff_t)timeline->level);
            return;
        }
    }
    scene_say(scene, ROLE_WARNING, "Nothing here matches");
}

static void select_burst(struct timeline *timeline, struct scene *scene)
{
    struct interval burst =
        activity_burst(&timeline->activity, &scene->analysis, timeline->next_burst);
    if (burst.from == burst.to)
        burst = activity_burst(&timeline->activity, &scene->analysis, timeline->next_burst = 0);
    if (burst.from == burst.to) {
        scene_say(scene, ROLE_PLAIN, "No stretch of time stands out");
        return;
    }
    timeline->anchor = (struct interval){0, 0};
    timeline->chosen = burst;
    timeline->column = activity_column_at(&timeline->activity, burst.from);
    timeline->level = 0;
    scene_say(scene, ROLE_PLAIN, "Burst %zu%s: Enter narrows, d compares with the rest, H goes on",
              ++timeline->next_burst, timeline->activity.sum.marked > 0 ? " of the marks" : "");
}

/* The selection, widened to round numbers that people can read and type. */
static struct time_range range_of(const struct timeline *timeline)
{
    struct interval time = timeline_selection(timeline);
    double step = fmax(pow(10, floor(log10((double)MAX(time.to - time.from, 1))) - 2), 1000);
    return (struct time_range){
        .kind = TIME_RANGE,
        .from.value = floor((double)time.from / step) * step / 1e9,
        .to.value = ceil((double)time.to / step) * step / 1e9,
    };
}

/* The lane that Enter narrows to: one thread's, while no range is selected. Otherwise NULL. */
static const struct lane *lane_to_take(const struct timeline *timeline)
{
    const struct lane *lane = timeline_lane(timeline);
    return lane && lane->thread != NO_ID && !timeline->chosen.to ? lane : NULL;
}

static void narrow(struct timeline *timeline, struct scene *scene, bool compare)
{
    struct query query = scene->query;
    const struct lane *lane = lane_to_take(timeline);
    if (lane && !compare) {
        struct buffer pattern = {0};
        pattern_exactly(&pattern, strings_text(&scene->profile->thread_names, lane->thread));
        query.thread = scene_keep(scene, buffer_span(&pattern));
        buffer_free(&pattern);
    } else {
        query.time = range_of(timeline);
        query.base_time.kind = compare ? TIME_REST : TIME_ALL;
        timeline->column = 0;
    }
    timeline->level = 0;
    deselect(timeline);
    if (compare) {
        scene->show.view = VIEW_FLAME;
        scene_say(scene, ROLE_PLAIN,
                  "The range against the rest: ] goes to the largest change, u undoes");
    } else {
        scene_say(scene, ROLE_PLAIN,
                  "Every view is narrowed to this; 1 shows its flame graph, u undoes");
    }
    scene_set_query(scene, &query);
}

static bool go_back(struct timeline *timeline, struct scene *scene)
{
    if (timeline->chosen.to) {
        deselect(timeline);
    } else if (scene->analysis.selection.timed) {
        struct query query = scene->query;
        query.time.kind = query.base_time.kind = TIME_ALL;
        scene_set_query(scene, &query);
    } else if (timeline->function != ROOT_NAME && !scene->search.active) {
        timeline->function = ROOT_NAME;
        timeline->built = false;
    } else {
        return false;
    }
    return true;
}

static bool move(struct timeline *timeline, enum action action)
{
    static const struct {
        enum action action;
        ptrdiff_t columns;
        ptrdiff_t levels;
    } moves[] = {
        {ACTION_UP, 0, -1},
        {ACTION_DOWN, 0, 1},
        {ACTION_SCROLL_UP, -1, 0},
        {ACTION_SCROLL_DOWN, 1, 0},
        {ACTION_PAGE_UP, -PAGE_COLUMNS, 0},
        {ACTION_PAGE_DOWN, PAGE_COLUMNS, 0},
        {ACTION_TOP, -INT16_MAX, 0},
        {ACTION_BOTTOM, INT16_MAX, 0},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (moves[i].action == action) {
            move_to(timeline, (ptrdiff_t)timeline->column + moves[i].columns,
                    (ptrdiff_t)timeline->level + moves[i].levels);
            return true;
        }
    }
    return false;
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct timeline *timeline = state;
    if (!timeline->activity.all)
        return false;
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        step_sideways(timeline, action == ACTION_RIGHT ? 1 : -1);
        return true;
    case ACTION_MARK:
        timeline->anchor =
            timeline->anchor.to ? (struct interval){0, 0} : time_under_cursor(timeline);
        timeline->chosen = timeline->anchor.to ? timeline->anchor : timeline->chosen;
        return true;
    case ACTION_COMPARE:
        if (scene->analysis.comparing && !scene->analysis.selection.one_recording)
            return false;
        narrow(timeline, scene, true);
        return true;
    case ACTION_OPEN:
        narrow(timeline, scene, false);
        return true;
    case ACTION_RESET:
        deselect(timeline);
        return go_back(timeline, scene);
    case ACTION_BACK:
        return go_back(timeline, scene);
    case ACTION_HOTTEST:
        select_burst(timeline, scene);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        step_to_marked(timeline, scene, action == ACTION_NEXT_MATCH);
        return true;
    default:
        return move(timeline, action);
    }
}

static void point(void *state, struct scene *scene, struct key key)
{
    struct timeline *timeline = state;
    if (!timeline->activity.all || (key.code >= INPUT_DRAG && !timeline->pressed))
        return;
    size_t level = 0;
    while (level + 1 < timeline_levels(timeline) && timeline_row_of(timeline, level + 1) <= key.y)
        level++;
    if (key.code == INPUT_PRESS)
        deselect(timeline);
    bool moved = key.x - timeline->label_width != (int)timeline->column || level != timeline->level;
    if (key.code >= INPUT_DRAG && moved && !timeline->anchor.to)
        timeline->anchor = time_under_cursor(timeline);
    move_to(timeline, key.x - timeline->label_width, (ptrdiff_t)level);
    timeline->pressed = key.code == INPUT_PRESS || key.code == INPUT_DRAG;
    if (key.code == INPUT_DOUBLE_PRESS || (key.code == INPUT_RELEASE && timeline->anchor.to))
        narrow(timeline, scene, false);
}

/* Telling */

static void describe_marks(const struct timeline *timeline, const struct scene *scene,
                           struct bucket sum, struct detail *detail)
{
    if (!timeline->activity.rules.search->active)
        return;
    struct fact *fact = detail_add(detail, 1, "", "%s", scene->search.active ? "matches" : "");
    if (!scene->search.active)
        shorten(&fact->value, scene_name(scene, timeline->function), NAME_WIDTH);
    buffer_printf(&fact->value, "%s %s of it", scene->show.self ? " self" : "",
                  format_share(share_of(sum.marked, sum.amount)).text);
    fact->role = ROLE_FOUND;
}

/* Only a range has to be summed from the samples; a column is at hand. */
static struct bucket weigh_selection(const struct timeline *timeline, const struct scene *scene)
{
    if (timeline->chosen.to || timeline->level >= timeline_first_slot(timeline))
        return activity_within(&timeline->activity, &scene->analysis, timeline_selection(timeline));
    const struct lane *lane = lane_to_take(timeline);
    return (lane ? lane->buckets : timeline->activity.all)[timeline->column];
}

static const struct hint *hints_for(const struct timeline *timeline)
{
    static const struct hint selecting[] = {
        {ACTION_RIGHT, "extend"}, {ACTION_OPEN, "narrow"}, {ACTION_COMPARE, "against the rest"},
        {ACTION_BACK, "cancel"},  {ACTION_NONE, NULL},
    };
    static const struct hint on_thread[] = {
        {ACTION_OPEN, "this thread only"},
        {ACTION_MARK, "select"},
        {ACTION_UNDO, "undo"},
        {ACTION_NONE, NULL},
    };
    static const struct hint usual[] = {
        {ACTION_MARK, "select"},
        {ACTION_OPEN, "narrow"},
        {ACTION_HOTTEST, "burst"},
        {ACTION_BACK, "widen"},
        {ACTION_COMPARE, "against the rest"},
        {ACTION_NONE, NULL},
    };
    if (timeline->anchor.to)
        return selecting;
    return lane_to_take(timeline) ? on_thread : usual;
}

static void describe(void *state, const struct scene *scene, struct view_status *out)
{
    const struct timeline *timeline = state;
    if (!timeline->activity.all)
        return;
    struct interval time = timeline_selection(timeline);
    int64_t length = time.to - time.from;
    struct bucket sum = weigh_selection(timeline, scene);
    const struct lane *lane = lane_to_take(timeline);
    buffer_printf(&out->detail.name, "%s-%s s", timeline_seconds(time.from, length / 10).text,
                  timeline_seconds(time.to, length / 10).text);
    if (lane)
        detail_add(&out->detail, 1, "", "%.*s",
                   SPAN_ARGS(strings_text(&scene->profile->thread_names, lane->thread)));
    detail_add(&out->detail, 2, "lasts", "%s",
               format_amount((double)length, UNIT_NANOSECONDS).text);
    detail_add(&out->detail, 0, "weight", "%s %s of all",
               format_amount(sum.amount, scene->analysis.unit).text,
               format_share(share_of(sum.amount, timeline->activity.sum.amount)).text);
    describe_marks(timeline, scene, sum, &out->detail);
    out->hints = hints_for(timeline);
}

static uint32_t function(const void *state)
{
    uint32_t name = ((const struct timeline *)state)->function;
    return name == ROOT_NAME ? NO_ID : name;
}

static void go_to(void *state, struct scene *scene, uint32_t name)
{
    (void)scene;
    struct timeline *timeline = state;
    timeline->function = name;
    timeline->built = false;
}

static void map_names(void *state, const struct name_map *map)
{
    name_map_apply(map, &((struct timeline *)state)->function);
}

const struct view timeline_view = {
    .title = "Timeline",
    .size = sizeof(struct timeline),
    .prepare = prepare,
    .release = release,
    .destroy = release,
    .draw = timeline_draw,
    .describe = describe,
    .act = act,
    .point = point,
    .function = function,
    .go_to = go_to,
    .map_names = map_names,
};
