/* What the timeline says about the thing under its cursor. */
#include <math.h>
#include <stdio.h>

#include "base/system/wall_clock.h"
#include "layout/shorten.h"
#include "query/time/wait_list.h"
#include "tui/views/timeline.h"

enum {
    NAME_WIDTH = 30,
    WIDE = 110,
};

static int decimals_for(int64_t step)
{
    return CLAMP(9 - (int)floor(log10((double)MAX(step, 1))), 0, 6);
}

struct number timeline_clock(const struct timeline *timeline, int64_t time, int64_t step)
{
    int64_t origin = timing_wall_origin(&timeline->tracks.analysis->selection);
    return origin == NO_TIME ? (struct number){""}
                             : wall_clock_time(origin + time, decimals_for(step));
}

struct number timeline_seconds(int64_t time, int64_t step)
{
    struct number number;
    snprintf(number.text, sizeof number.text, "%.*f", decimals_for(step), (double)time / 1e9);
    return number;
}

static struct number length_of(struct interval time)
{
    return format_amount((double)interval_length(time), UNIT_NANOSECONDS);
}

bool timeline_takes_thread(const struct timeline *timeline)
{
    return timeline->part == PART_LANES && timeline_track(timeline)->thread != NO_ID &&
           !timeline->chosen.to;
}

static void describe_states(const struct tally *sum, struct detail *detail)
{
    for (enum run_state state = STATE_RUNNING; state < RUN_STATES; state++) {
        double share = share_of((double)sum->in_state[state], (double)tally_total(sum));
        if (share > 0)
            detail_add(detail, share >= 0.5 ? 1 : 2, run_state_name(state), "%s",
                       format_brief_share(share).text);
    }
}

static void describe_waker(const struct analysis *analysis, const struct sample *wait,
                           struct detail *detail)
{
    const struct waker *waker = sample_waker(analysis->profile, wait);
    if (!waker)
        return;
    struct whereabouts place = wait_waker_place(analysis, wait);
    struct fact *fact =
        detail_add(detail, 1, "woken by", "%.*s%s",
                   SPAN_ARGS(analysis->profile->threads.items[waker->thread].comm), place.word);
    shorten(&fact->value, place.name, NAME_WIDTH);
}

static void describe_wait(const struct analysis *analysis, struct piece wait, struct detail *detail)
{
    const struct profile *profile = analysis->profile;
    int64_t origin = wait.sample->time - timing_of(profile, wait.sample).from;
    int64_t run_queue = sample_run_queue_within(profile, wait.sample, origin + wait.time.from,
                                                origin + wait.time.to);
    int64_t blocked = interval_length(wait.time) - MAX(run_queue, 0);
    const char *reason = wait_reason(wait_kind(profile, wait.sample));
    detail_add(detail, 0, reason ? reason : run_state_name(wait.state), "%s",
               format_amount((double)blocked, UNIT_NANOSECONDS).text);
    if (run_queue != NO_TIME) /* a short one gives way to the waker in a narrow window */
        detail_add(detail, run_queue > blocked / 10 ? 0 : 2, "run queue", "%s",
                   format_amount((double)run_queue, UNIT_NANOSECONDS).text);
    describe_waker(analysis, wait.sample, detail);
}

static void describe_box(const struct timeline *timeline, struct chart_box box,
                         struct detail *detail)
{
    const struct tracks *tracks = &timeline->tracks;
    const struct analysis *analysis = tracks->analysis;
    const struct chart *chart = &timeline->chart;
    bool is_one = false;
    struct interval time = chart_box_time(chart, box, &is_one);
    struct piece piece =
        tracks_piece(tracks, chart->track, chart->columns[timeline_cursor_column(timeline)].piece);
    buffer_set(&detail->name, frames_text(analysis_frames(analysis),
                                          calltree_at(&analysis->tree, box.node)->label));
    int64_t step = MIN(interval_length(time) / 10, 1000000);
    struct number clock = timeline_clock(timeline, time.from, step);
    if (*clock.text)
        detail_add(detail, 1, "at", "%s", clock.text);
    else
        detail_add(detail, 1, "at", "%s s", timeline_seconds(time.from, step).text);
    if (is_one && state_is_waiting(piece.state) &&
        (double)interval_length(piece.time) >= (double)interval_length(time) * WHOLE_WAIT) {
        describe_wait(analysis, piece, detail);
        return;
    }
    detail_add(detail, 0, is_one ? "lasts" : "on and off for", "%s", length_of(time).text);
    struct tally sum = tracks_within(tracks, chart->track, time);
    describe_states(&sum, detail);
    size_t samples = tracks_seek(tracks, chart->track->first, chart->track->end, time.to) -
                     tracks_seek(tracks, chart->track->first, chart->track->end, time.from);
    if (is_one && !analysis->selection.intervals)
        detail_add(detail, 2, "", "%s", format_counted(samples, "sample").text);
}

static void describe_weight(const struct timeline *timeline, const struct tally *sum,
                            bool of_one_thread, struct detail *detail)
{
    const struct analysis *analysis = timeline->tracks.analysis;
    double weight = (double)tally_total(sum);
    double all = 0;
    for (size_t i = 0; i < timeline->tracks.list.count; i++)
        all += (double)tally_total(&timeline->tracks.list.items[i].sum);
    if (!analysis->selection.intervals)
        detail_add(detail, 0, "weight", "%s %s of all",
                   format_amount(weight * analysis->scale.of_sample, analysis->selection.unit).text,
                   format_share(share_of(weight, all)).text);
    else if (!of_one_thread)
        detail_add(detail, 1, "", "%.3g thread-seconds", weight * analysis->scale.of_sample / 1e9);
    describe_states(sum, detail);
}

static void describe_marks(const struct timeline *timeline, const struct scene *scene,
                           const struct tally *sum, struct detail *detail)
{
    if (!timeline->activity.rules.marks.search->active)
        return;
    struct fact *fact =
        detail_add(detail, 1, "", "%s", scene->search.matches.active ? "matches" : "");
    if (!scene->search.matches.active)
        shorten(&fact->value, answer_name(&scene->answer, timeline->function), NAME_WIDTH);
    buffer_printf(&fact->value, "%s %s of it", scene->show.self ? " self" : "",
                  format_share(share_of((double)sum->marked, (double)tally_total(sum))).text);
    fact->role = ROLE_FOUND;
}

static void describe_time(const struct timeline *timeline, const struct scene *scene,
                          struct detail *detail)
{
    struct interval time = timeline_selection(timeline);
    int64_t step = interval_length(time) / 10;
    bool of_one_thread = timeline->part != PART_STRIP && !timeline->chosen.to &&
                         (timeline->part == PART_LANES || timeline_in_chart(timeline));
    const struct track *track = of_one_thread ? timeline_track(timeline) : NULL;
    struct tally sum = tracks_within(&timeline->tracks, track, time);
    buffer_printf(&detail->name, "%s-%s s", timeline_seconds(time.from, step).text,
                  timeline_seconds(time.to, step).text);
    struct number clock = timeline_clock(timeline, time.from, step);
    if (*clock.text)
        detail_add(detail, 1, "at", "%s", clock.text);
    if (track && track->thread != NO_ID)
        detail_add(detail, 1, "", "%.*s",
                   SPAN_ARGS(strings_text(&scene->profile->thread_names, track->thread)));
    detail_add(detail, 3, "lasts", "%s", length_of(time).text);
    describe_weight(timeline, &sum, of_one_thread, detail);
    describe_marks(timeline, scene, &sum, detail);
}

static const struct hint *hints_for(const struct timeline *timeline)
{
    static const struct hint selecting[] = {
        {ACTION_RIGHT, "extend"}, {ACTION_OPEN, "narrow"}, {ACTION_COMPARE, "against the rest"},
        {ACTION_BACK, "cancel"},  {ACTION_NONE, NULL},
    };
    static const struct hint on_thread[] = {
        {ACTION_STACKS, "its stacks"}, {ACTION_OPEN, "this thread only"},
        {ACTION_ZOOM_IN, "zoom"},      {ACTION_MARK, "select"},
        {ACTION_UNDO, "undo"},         {ACTION_NONE, NULL},
    };
    static const struct hint on_box[] = {
        {ACTION_WAKER, "waker"},
        {ACTION_ZOOM_IN, "in"},
        {ACTION_ZOOM_OUT, "out"},
        {ACTION_OPEN, "narrow"},
        {ACTION_COMPARE, "against the rest"},
        {ACTION_STACKS, "threads"},
        {ACTION_PAN_RIGHT, "pan"},
        {ACTION_BACK, "widen"},
        {ACTION_NONE, NULL},
    };
    static const struct hint usual[] = {
        {ACTION_WAITS, "waits"},       {ACTION_ZOOM_IN, "zoom"},
        {ACTION_STACKS, "stacks"},     {ACTION_HOTTEST, "burst"},
        {ACTION_MARK, "select"},       {ACTION_OPEN, "narrow"},
        {ACTION_HEAT_MAP, "heat map"}, {ACTION_COMPARE, "against the rest"},
        {ACTION_BACK, "widen"},        {ACTION_NONE, NULL},
    };
    if (timeline->anchor.to)
        return selecting;
    if (timeline_in_chart(timeline))
        return timeline_woken_wait(timeline) ? on_box : on_box + 1;
    if (timeline_takes_thread(timeline))
        return on_thread;
    return timeline->tracks.analysis->selection.intervals ? usual : usual + 1;
}

void timeline_describe(void *state, const struct scene *scene, struct view_status *out)
{
    const struct timeline *timeline = state;
    if (timeline_is_empty(timeline))
        return;
    struct chart_box box = timeline_cursor_box(timeline);
    if (box.node != NO_ID && !timeline->chosen.to)
        describe_box(timeline, box, &out->detail);
    else
        describe_time(timeline, scene, &out->detail);
    out->hints = hints_for(timeline);
    /* The caption has the states, and in a narrow window the hints matter more than the heat. */
    bool is_needed =
        scene->printing || scene->answer.palette.scheme != SCHEME_HEAT ||
        (timeline->region.width >= WIDE && !palette_shows_states(&scene->answer.palette));
    if (is_needed && !timeline_shows_map(timeline) && !palette_shows_change(&scene->answer.palette))
        out->legend = palette_legend(&scene->answer.palette);
}
