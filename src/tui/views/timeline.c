/* What each thread did when, and the choice of a time range for every view. */
#include "tui/views/timeline.h"

#include <math.h>

#include "query/pattern.h"
#include "query/time/wait_list.h"

/* With fewer periods, the heat map is a few blobs. */
#define LEAST_MAPPED_TIME INT64_C(30000000000)

enum {
    TALLEST_STRIP = 5,
    WAKER_ROWS = 7,
    LEAST_MAP_SLOTS = 10,
    MOST_PRINTED_ROWS = 200,
};

static void drop_overview(struct timeline *timeline)
{
    activity_free(&timeline->activity);
    search_free(&timeline->function_marks);
    chart_free(&timeline->chart);
    ARRAY_FREE(timeline->chart_rows);
    free(timeline->lanes);
    timeline->lanes = NULL;
    timeline->has_overview = false;
}

static void release(void *state)
{
    struct timeline *timeline = state;
    drop_overview(timeline);
    tracks_free(&timeline->tracks);
}

bool timeline_shows_map(const struct timeline *timeline)
{
    const struct analysis *analysis = timeline->tracks.analysis;
    if (timeline->lower != LOWER_DEFAULT || !timeline->activity.period)
        return timeline->lower == LOWER_MAP && timeline->activity.period;
    return interval_length(timeline->tracks.whole) >= LEAST_MAPPED_TIME &&
           timeline->activity.rules.slots >= LEAST_MAP_SLOTS && !analysis->selection.intervals &&
           !analysis->query.thread;
}

static struct timeline_rows place_rows(const struct timeline *timeline, int height)
{
    const struct analysis *analysis = timeline->tracks.analysis;
    bool has_base = analysis->comparison && !analysis->selection.one_recording;
    struct timeline_rows rows = {.axis = CLAMP((height - 6) / 5, 1, TALLEST_STRIP) + has_base};
    rows.lanes = rows.axis + 1;
    size_t most_lanes = (size_t)MAX(height / 4, 1);
    rows.caption = rows.lanes + (int)MIN(timeline->tracks.list.count, most_lanes);
    rows.lower = rows.caption + 1;
    return rows;
}

/* So that a slot is a round part of its period. */
static size_t slots_for(int rows)
{
    static const int counts[] = {20, 10, 5, 4, 2};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (rows >= counts[i])
            return (size_t)counts[i];
    }
    return 0;
}

static void build_overview(struct timeline *timeline, struct scene *scene, struct region region)
{
    drop_overview(timeline);
    timeline->has_overview = true;
    timeline->search_revision = scene->search.revision;
    timeline->region = region;
    timeline->rows = place_rows(timeline, region.height);
    timeline->label_width = region.width >= 140 ? 28 : MIN(13, region.width / 4);
    timeline->next_burst = 0;
    if (timeline->function != ROOT_NAME)
        search_function(&timeline->function_marks, &scene->answer.analysis, timeline->function);
    struct activity_rules rules = {
        .marks = {scene->search.matches.active ? &scene->search.matches : &timeline->function_marks,
                  scene->show.self},
        .columns = (size_t)MAX(region.width - timeline->label_width - 1, 1),
        .slots = slots_for(region.height - timeline->rows.lower),
    };
    activity_build(&timeline->activity, &scene->answer.analysis, rules);
    tracks_mark(&timeline->tracks, rules.marks);
    timeline->slot = MIN(timeline->slot, MAX(rules.slots, 1) - 1);
    if (timeline->zoom.to)
        timeline_set_window(timeline, (double)timeline->zoom.from,
                            (double)interval_length(timeline->zoom));
}

static void update_lanes(struct timeline *timeline, struct ruler window)
{
    size_t count = timeline_lane_count(timeline);
    size_t top =
        MIN(MIN(timeline->top_track, timeline->track), timeline->tracks.list.count - count);
    top = timeline->track >= top + count ? timeline->track + 1 - count : top;
    if (timeline->lanes && top == timeline->top_track &&
        memcmp(&timeline->lanes_window, &window.time, sizeof window.time) == 0)
        return;
    timeline->top_track = top;
    timeline->lanes_window = window.time;
    free(timeline->lanes);
    timeline->lanes = allocate(count * window.columns, sizeof *timeline->lanes);
    for (size_t i = 0; i < count; i++)
        tracks_tally(&timeline->tracks, &timeline->tracks.list.items[top + i], window,
                     &timeline->lanes[i * window.columns]);
}

void timeline_update(struct timeline *timeline)
{
    struct ruler window = timeline_window(timeline);
    struct chart *chart = &timeline->chart;
    timeline->time = CLAMP(timeline->time, window.time.from, window.time.to - 1);
    update_lanes(timeline, window);
    if (chart->track != timeline_track(timeline) ||
        memcmp(&chart->ruler.time, &window.time, sizeof window.time) != 0) {
        chart_free(chart);
        chart_build(chart, &timeline->tracks, timeline_track(timeline), window);
    }
    uint32_t node = timeline_cursor_box(timeline).node;
    int rows = MAX(timeline->region.height - timeline->rows.lower, 0);
    if (rows >= 3 * WAKER_ROWS && timeline_shows_wakers(timeline))
        rows -= WAKER_ROWS;
    chart_choose_rows(chart, (size_t)rows,
                      node == NO_ID ? NO_ID : timeline->tracks.places[node].depth - 1,
                      &timeline->chart_rows);
}

static void prepare(void *state, struct scene *scene, struct region region)
{
    struct timeline *timeline = state;
    if (!timeline->tracks.analysis) {
        tracks_build(&timeline->tracks, &scene->answer.analysis);
        timeline->track =
            timeline->has_thread ? tracks_find(&timeline->tracks, timeline->thread) : 0;
    }
    if (timeline_is_empty(timeline))
        return;
    if (!timeline->has_overview || timeline->search_revision != scene->search.revision ||
        timeline->activity.rules.marks.self != scene->show.self ||
        timeline->region.width != region.width || timeline->region.height != region.height)
        build_overview(timeline, scene, region);
    timeline_update(timeline);
}

static bool is_on_wait(const struct timeline *timeline, struct interval wait)
{
    return (double)interval_length(wait) >=
           (double)interval_length(timeline_selection(timeline)) * WHOLE_WAIT;
}

void timeline_show_wait(struct timeline *timeline, const struct sample *wait)
{
    if (timeline_is_empty(timeline))
        return;
    const struct analysis *analysis = timeline->tracks.analysis;
    struct frame_path path = {0};
    wait_path(&path, analysis, wait->stack);
    size_t place = wait_place(analysis, &path);
    uint32_t row = place < path.count ? (uint32_t)(path.count - 1 - place) : 0;
    size_t depth = path.count;
    ARRAY_FREE(path);

    struct interval time = timing_of(analysis->profile, wait);
    struct interval whole = timeline->tracks.whole;
    time = (struct interval){MAX(time.from, whole.from), MIN(time.to, whole.to)};
    double length = (double)interval_length(time);
    timeline_deselect(timeline);
    timeline_choose_track(timeline, tracks_find(&timeline->tracks, wait->thread));
    timeline_set_window(timeline, (double)time.from - length, length * 3);
    timeline_reveal(timeline, time, row);
    /* A function that waits in its own loop lasts far longer, and may have no callee that waits. */
    while (!is_on_wait(timeline, time) && ++row < depth)
        timeline_reveal(timeline, time, row);
    if (!is_on_wait(timeline, time))
        timeline->chosen = time;
    timeline->function = ROOT_NAME;
    timeline->has_overview = false;
}

/* Acting */

static void select_burst(struct timeline *timeline, struct scene *scene)
{
    struct interval burst =
        activity_burst(&timeline->activity, &scene->answer.analysis, timeline->next_burst);
    if (burst.from == burst.to)
        burst =
            activity_burst(&timeline->activity, &scene->answer.analysis, timeline->next_burst = 0);
    if (burst.from == burst.to) {
        message_say(&scene->message, ROLE_PLAIN, "No stretch of time stands out");
        return;
    }
    size_t number = timeline->next_burst + 1;
    timeline_deselect(timeline);
    timeline->part = PART_STRIP;
    timeline_move_to(timeline, interval_middle(burst));
    timeline->chosen = burst;
    timeline->next_burst = number;
    message_say(&scene->message, ROLE_PLAIN,
                "Burst %zu%s: Enter narrows, d compares with the rest, H goes on", number,
                timeline->activity.has_marks ? " of the marks" : "");
}

/* The selection, widened to round numbers that people can read and type. */
static struct time_range range_of(const struct timeline *timeline)
{
    struct interval time = timeline_selection(timeline);
    double step = fmax(pow(10, floor(log10((double)MAX(time.to - time.from, 1))) - 2), 1000);
    /* The samples that bound a box are not its own, and must stay outside. */
    step = timeline_in_chart(timeline) ? 1 : step;
    return (struct time_range){
        .kind = TIME_RANGE,
        .from.value = floor((double)time.from / step) * step / 1e9,
        .to.value = ceil((double)time.to / step) * step / 1e9,
    };
}

static void narrow(struct timeline *timeline, struct scene *scene, bool compare)
{
    struct query query = scene->query;
    timeline_choose_track(timeline, timeline->track);
    if (timeline_takes_thread(timeline) && !compare) {
        struct buffer pattern = {0};
        pattern_exactly(&pattern, strings_text(&scene->profile->thread_names, timeline->thread));
        query.thread = scene_keep(scene, buffer_span(&pattern));
        buffer_free(&pattern);
    } else {
        query.time = range_of(timeline);
        query.base_time.kind = compare ? TIME_REST : TIME_ALL;
        timeline->zoom = compare ? timeline->zoom : (struct interval){0, 0};
    }
    timeline->part = timeline_in_chart(timeline) ? PART_LOWER : PART_STRIP;
    timeline_deselect(timeline);
    if (compare) {
        scene->show.view = VIEW_FLAME;
        message_say(&scene->message, ROLE_PLAIN,
                    "The range against the rest: ] goes to the largest change, u undoes");
    } else {
        message_say(&scene->message, ROLE_PLAIN,
                    "Every view is narrowed to this; 1 shows its flame graph, u undoes");
    }
    scene->request = (struct query_request){true, query};
}

static bool go_back(struct timeline *timeline, struct scene *scene)
{
    if (timeline->chosen.to) {
        timeline_deselect(timeline);
    } else if (timeline->zoom.to) {
        timeline->zoom = (struct interval){0, 0};
    } else if (scene->answer.analysis.selection.timed) {
        struct query query = scene->query;
        query.time.kind = query.base_time.kind = TIME_ALL;
        scene->request = (struct query_request){true, query};
    } else if (timeline->function != ROOT_NAME && !scene->search.matches.active) {
        timeline->function = ROOT_NAME;
        timeline->has_overview = false;
    } else {
        return false;
    }
    return true;
}

static void toggle_map(struct timeline *timeline, struct scene *scene)
{
    if (timeline->activity.period)
        timeline->lower = timeline_shows_map(timeline) ? LOWER_CHART : LOWER_MAP;
    else
        message_say(&scene->message, ROLE_WARNING, "The heat map needs %s",
                    timeline->activity.rules.slots ? "at least 150 ms" : "a taller window");
}

static void toggle_anchor(struct timeline *timeline)
{
    if (timeline->anchor.to) {
        timeline->anchor = (struct interval){0, 0};
        return;
    }
    timeline_deselect(timeline);
    timeline->anchor = timeline->chosen = timeline_selection(timeline);
}

static bool act(void *state, struct scene *scene, enum action action)
{
    struct timeline *timeline = state;
    if (timeline_is_empty(timeline))
        return false;
    switch (action) {
    case ACTION_MARK:
        toggle_anchor(timeline);
        return true;
    case ACTION_COMPARE:
        if (scene->answer.analysis.comparison && !scene->answer.analysis.selection.one_recording)
            return false;
        narrow(timeline, scene, true);
        return true;
    case ACTION_OPEN:
        narrow(timeline, scene, false);
        return true;
    case ACTION_RESET:
        timeline_deselect(timeline);
        return go_back(timeline, scene);
    case ACTION_BACK:
        return go_back(timeline, scene);
    case ACTION_HOTTEST:
        select_burst(timeline, scene);
        return true;
    case ACTION_WAKER:
        timeline_follow_waker(timeline, scene);
        return true;
    case ACTION_HEAT_MAP:
        toggle_map(timeline, scene);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        if (!timeline_step_to_marked(timeline, action == ACTION_NEXT_MATCH))
            message_say(&scene->message, ROLE_WARNING, "Nothing here matches");
        return true;
    default:
        return timeline_move(timeline, action);
    }
}

static void point(void *state, struct scene *scene, struct key key)
{
    if (!timeline_is_empty(state) && timeline_point(state, key))
        narrow(state, scene, false);
}

static uint32_t function(const void *state)
{
    const struct timeline *timeline = state;
    uint32_t node = timeline->chart.columns ? timeline_cursor_box(timeline).node : NO_ID;
    if (node != NO_ID)
        return calltree_at(&timeline->tracks.analysis->tree, node)->label;
    return timeline->function == ROOT_NAME ? NO_ID : timeline->function;
}

static void go_to(void *state, struct scene *scene, uint32_t name)
{
    (void)scene;
    struct timeline *timeline = state;
    if (function(timeline) == name)
        return;
    timeline->function = name;
    timeline->has_overview = false;
    timeline->part = timeline->part == PART_LOWER ? PART_LANES : timeline->part;
}

static void map_names(void *state, const struct name_map *map)
{
    name_map_apply(map, &((struct timeline *)state)->function);
}

static int height(const void *state)
{
    const struct timeline *timeline = state;
    if (timeline_is_empty(timeline))
        return 3;
    size_t rows = timeline_shows_map(timeline) ? timeline->activity.rules.slots
                                               : MIN(timeline->chart.rows, MOST_PRINTED_ROWS);
    return timeline->rows.lower + (int)rows;
}

const struct view timeline_view = {
    .title = "Timeline",
    .size = sizeof(struct timeline),
    .takes_wheel = true,
    .prepare = prepare,
    .release = release,
    .destroy = release,
    .draw = timeline_draw,
    .describe = timeline_describe,
    .act = act,
    .point = point,
    .function = function,
    .go_to = go_to,
    .map_names = map_names,
    .height = height,
};
