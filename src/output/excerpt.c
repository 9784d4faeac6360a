#include "output/excerpt.h"

#include "query/compare/pairing.h"
#include "query/events.h"
#include "query/heap/live_bytes.h"
#include "query/select.h"

/* The inputs as one */

/* A time range counts from each input's own start, so the inputs are made to start together. */
static void add_times(struct excerpt *excerpt, uint32_t index, struct time_window window)
{
    const struct input *input = &excerpt->profile->inputs.items[index];
    if (input->first_time == NO_TIME)
        return;
    int64_t first = CLAMP(window.from, input->first_time, input->last_time);
    int64_t last = CLAMP(window.to, first, input->last_time);
    excerpt->first_time = excerpt->first_time == NO_TIME ? first : excerpt->first_time;
    excerpt->shifts[index] = excerpt->first_time - first;
    excerpt->last_time = MAX(excerpt->last_time, last + excerpt->shifts[index]);
}

static void join_inputs(struct excerpt *excerpt)
{
    const struct profile *profile = excerpt->profile;
    excerpt->shifts = allocate(profile->inputs.count, sizeof *excerpt->shifts);
    excerpt->first_time = excerpt->last_time = NO_TIME;
    uint32_t last = NO_ID;
    size_t joined = 0;
    for (size_t i = 0; i < profile->series.count; i++) {
        uint32_t input = profile->series.items[i].input;
        if (!excerpt_has_series(excerpt, i) || input == last)
            continue;
        last = input;
        joined++;
        recording_merge(&excerpt->recording, &profile->inputs.items[input].recording, NULL);
        const struct series_choice *choice = &excerpt->selection.series[i];
        add_times(excerpt, input, choice->window[SIDE_MAIN]);
        excerpt->recording.heap.peak_time = MAX(choice->peak[SIDE_MAIN].time, 0);
    }
    /* No one clock holds for samples that were shifted. */
    if (joined > 1) {
        excerpt->recording.clock = (struct clock_reading){0};
        excerpt->recording.trigger = (struct trigger){0};
        excerpt->recording.heap.peak_time = 0;
    }
    excerpt->recording.duration = excerpt->selection.duration[SIDE_MAIN];
}

/* Stacks */

static void index_stacks(struct excerpt *excerpt)
{
    const struct shape *shape = &excerpt->shape;
    excerpt->shown = allocate(shape->stack_count, sizeof *excerpt->shown);
    for (uint32_t id = ROOT_STACK + 1; id < shape->stack_count; id++)
        excerpt->shown[id] = shape->hidden[id] ? excerpt->shown[shape_caller(shape, id)] : id;
}

static void index_modules(struct excerpt *excerpt)
{
    const struct profile *profile = excerpt->profile;
    excerpt->module_of_name =
        allocate(frames_name_count(&excerpt->frames), sizeof *excerpt->module_of_name);
    for (size_t i = profile->modules.count; i-- > 0;) {
        const struct module *module = &profile->modules.items[i];
        uint32_t name = frames_find_text(&excerpt->frames, span_basename(span_of(module->path)));
        if (name != NO_ID && excerpt_has_input(excerpt, module->input))
            excerpt->module_of_name[name] = (uint32_t)i + 1;
    }
}

uint32_t excerpt_caller(const struct excerpt *excerpt, uint32_t stack)
{
    return excerpt->shown[shape_caller(&excerpt->shape, stack)];
}

const struct module *excerpt_module(const struct excerpt *excerpt, uint32_t stack)
{
    const struct profile *profile = excerpt->profile;
    uint32_t name = frames_at(&excerpt->frames, excerpt_frame(excerpt, stack))->module;
    if (name == NO_ID || !excerpt->module_of_name[name])
        return NULL;
    /* Several may have that name, and a location tells which. */
    uint32_t location = stacks_location(&profile->stacks, stack);
    uint32_t module = location ? locations_at(&profile->locations, location)->module : NO_ID;
    return &profile->modules.items[module == NO_ID ? excerpt->module_of_name[name] - 1 : module];
}

/* Making one */

static void begin(struct excerpt *excerpt, const struct profile *profile, const struct query *query,
                  struct line_table *lines)
{
    *excerpt = (struct excerpt){.profile = profile, .query = query, .default_event = ""};
    excerpt->lines = lines ? lines : &excerpt->own_lines;
    frames_extend(&excerpt->frames, &profile->frames);
    shape_init(&excerpt->shape, &profile->stacks, &excerpt->frames);
}

static void finish(struct excerpt *excerpt)
{
    join_inputs(excerpt);
    index_stacks(excerpt);
    index_modules(excerpt);
}

/* The selection has one event of each input. This adds the others, with the same time range. */
static void take_other_events(struct excerpt *excerpt)
{
    const struct profile *profile = excerpt->profile;
    struct series_choice *choices = excerpt->selection.series;
    struct series_choice *of_input = allocate(profile->inputs.count, sizeof *of_input);
    for (size_t i = 0; i < profile->series.count; i++) {
        if (excerpt_has_series(excerpt, i))
            of_input[profile->series.items[i].input] = choices[i];
    }
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (series->side == SIDE_MAIN)
            choices[i] = of_input[series->input];
    }
    free(of_input);
}

static const char *first_chosen_event(const struct excerpt *excerpt)
{
    for (size_t i = 0; i < excerpt->profile->series.count; i++) {
        if (excerpt_has_series(excerpt, i))
            return excerpt->profile->series.items[i].event;
    }
    return "";
}

static bool reshape(struct excerpt *excerpt, struct progress *progress, struct error *error)
{
    struct ownership ownership;
    if (excerpt->query->strip_hex)
        pairing_strip_hex(&excerpt->shape);
    bool ok = ownership_init(&ownership, excerpt->profile, &excerpt->frames, excerpt->lines,
                             &excerpt->query->own, error) &&
              shape_apply(&excerpt->shape, excerpt->query, &ownership, progress, error);
    ownership_free(&ownership);
    return ok;
}

bool excerpt_of_query(struct excerpt *excerpt, const struct profile *profile,
                      const struct query *query, struct line_table *lines,
                      struct progress *progress, struct error *error)
{
    begin(excerpt, profile, query, lines);
    struct warnings known = {0}; /* the analysis of the same query has given them */
    bool ok = selection_build(&excerpt->selection, profile, query, &known, error);
    warnings_free(&known);
    if (ok && excerpt->selection.comparing)
        return FAIL(error, "a comparison cannot be exported; export each side, and give both to "
                           "ncflame diff");
    if (!ok || !reshape(excerpt, progress, error))
        return false;
    excerpt->default_event = first_chosen_event(excerpt);
    excerpt->has_off_cpu =
        !query->events || events_include(excerpt->selection.event, EVENT_OFF_CPU);
    if (excerpt->selection.block_event) {
        excerpt->default_event = excerpt->selection.event;
        excerpt->selection.block_event = BLOCKS_OVERLAPPING;
    }
    if (!query->events || excerpt->selection.block_event)
        take_other_events(excerpt);
    finish(excerpt);
    return true;
}

void excerpt_of_input(struct excerpt *excerpt, const struct profile *profile, uint32_t input)
{
    static const struct query everything = {0};
    begin(excerpt, profile, &everything, NULL);
    struct selection *selection = &excerpt->selection;
    *selection = (struct selection){
        .profile = profile,
        .sample_count = profile->samples.count,
        .series = allocate(profile->series.count, sizeof *selection->series),
        .series_count = profile->series.count,
        .on_side = allocate(profile->inputs.count, sizeof *selection->on_side),
        .input_count = profile->inputs.count,
        .duration = {input_duration(&profile->inputs.items[input])},
    };
    selection->on_side[input][SIDE_MAIN] = true;
    excerpt->has_off_cpu = true;
    bool has_preferred = false;
    for (size_t i = profile->series.count; i-- > 0;) {
        const struct series *series = &profile->series.items[i];
        if (series->input != input)
            continue;
        selection->series[i] =
            (struct series_choice){.on = {true}, .window = {{INT64_MIN, INT64_MAX, false}}};
        if (series->preferred || (series->state == STATE_NONE && !has_preferred))
            excerpt->default_event = series->event;
        has_preferred |= series->preferred;
        selection->block_event = series->block_event ? BLOCKS_OVERLAPPING : BLOCKS_NONE;
    }
    heap_find_peaks(selection);
    finish(excerpt);
}

void excerpt_free(struct excerpt *excerpt)
{
    selection_free(&excerpt->selection);
    shape_free(&excerpt->shape);
    frames_free(&excerpt->frames);
    line_table_free(&excerpt->own_lines);
    free(excerpt->shifts);
    free(excerpt->shown);
    free(excerpt->module_of_name);
}

/* Samples */

bool excerpt_has_state(const struct excerpt *excerpt, enum run_state state)
{
    for (size_t i = 0; i < excerpt->profile->series.count; i++) {
        if (excerpt_has_series(excerpt, i) && excerpt->profile->series.items[i].state == state)
            return true;
    }
    return false;
}

static uint32_t shown_stack(const struct excerpt *excerpt, uint32_t stack)
{
    return excerpt->shown[shape_end(&excerpt->shape, stack)];
}

/* Its end is set so that it counts for the same events once the time range is forgotten. */
static void take_block(const struct excerpt *excerpt, struct excerpted *at)
{
    const struct sample *sample = at->at.sample;
    struct time_window window = excerpt->selection.series[sample->series].window[SIDE_MAIN];
    int64_t shift = excerpt->shifts[at->series->input];
    bool is_new = sample->time >= window.from;
    at->block = *sample_block(excerpt->profile, sample);
    at->sample.time = sample->time + shift;
    for (enum block_event event = BLOCKS_AT_PEAK; event < BLOCK_EVENTS; event++) {
        bool counts = (is_new || event == BLOCKS_AT_PEAK) &&
                      selection_has_block(&excerpt->selection, sample, SIDE_MAIN, event);
        uint64_t objects = at->block.objects * power_of_ten(excerpt->profile->decimals);
        at->weights[event] = counts ? (event == BLOCKS_COUNTED ? objects : sample->weight) : 0;
    }
    at->block.is_abandoned &= is_new && at->block.end < window.to;
    if (is_new && at->block.end >= window.to)
        at->block.end = STILL_LIVE;
    else
        at->block.end = MIN(at->block.end, window.to) + shift;
}

bool excerpt_next(const struct excerpt *excerpt, struct excerpted *at)
{
    do {
        at->at.comes_again = false; /* there is only one side */
        if (!selection_next(&excerpt->selection, &at->at))
            return false;
    } while (at->at.omission != OMIT_NOTHING || excerpt->shape.dropped_by[at->at.sample->stack]);

    const struct sample *sample = at->at.sample;
    at->series = &excerpt->profile->series.items[sample->series];
    at->sample = *sample;
    at->sample.stack = shown_stack(excerpt, sample->stack);
    at->sample.weight = at->at.weight;
    if (sample->time != NO_TIME)
        at->sample.time =
            MAX(sample->time, excerpt->selection.series[sample->series].window[SIDE_MAIN].from) +
            excerpt->shifts[at->series->input];
    const struct waker *waker = sample_waker(excerpt->profile, sample);
    at->waker = NO_WAKER;
    if (at->series->block_event)
        take_block(excerpt, at);
    if (waker)
        at->waker = (struct waker){waker->thread, shown_stack(excerpt, waker->stack), NO_TIME};
    if (state_is_waiting(at->series->state)) {
        int64_t shift = excerpt->shifts[at->series->input];
        at->waker.run_queue =
            sample_run_queue_within(excerpt->profile, sample, at->sample.time - shift,
                                    sample_end(excerpt->profile, &at->sample) - shift);
    }
    return true;
}
