/*
 * V8's .cpuprofile: a list of nodes, the node of each sample, and the times between samples. An
 * older form has nested nodes under "head", and the times themselves.
 */
#include "formats/format.h"
#include "formats/json/keys.h"
#include "formats/json/parser.h"
#include "formats/json/v8_tree.h"

#define TITLE "V8 profile"
#define MICROSECOND 1000.0

enum {
    ITEMS_PER_STEP = 8192,
    FARTHEST_MOVE = 64, /* in samples, of one that came late */
};

enum place {
    WHOLE,
    NODES,
    NODE,
    HEAD,
    CALL_FRAME,
    FUNCTION_NAME,
    URL,
    LINE_FROM_0,
    LINE_FROM_1,
    ID,
    HIT_COUNT,
    PARENT,
    CHILD_IDS,
    CHILD_ID,
    CHILDREN,
    POSITIONS,
    POSITION,
    LINE,
    TICKS,
    SAMPLES,
    SAMPLE,
    DELTAS,
    DELTA,
    STAMPS,
    STAMP,
    START_TIME,
    END_TIME,
    PLACES,
};

static const struct json_place places[PLACES] = {
    [WHOLE] = {JSON_OBJECT, 0, NULL},
    [NODES] = {JSON_ARRAY, JSON_IN(WHOLE), "nodes"},
    [NODE] = {JSON_OBJECT, JSON_IN(NODES), NULL},
    [HEAD] = {JSON_OBJECT, JSON_IN(WHOLE) | JSON_IN(CHILDREN), "head"},
    [CALL_FRAME] = {JSON_OBJECT, JSON_IN(NODE), "callFrame"},
    [FUNCTION_NAME] = {JSON_STRING, JSON_IN(CALL_FRAME) | JSON_IN(HEAD), "functionName"},
    [URL] = {JSON_STRING, JSON_IN(CALL_FRAME) | JSON_IN(HEAD), "url"},
    [LINE_FROM_0] = {JSON_NUMBER, JSON_IN(CALL_FRAME), "lineNumber"},
    [LINE_FROM_1] = {JSON_NUMBER, JSON_IN(HEAD), "lineNumber"},
    [ID] = {JSON_INDEX, JSON_IN(NODE) | JSON_IN(HEAD), "id"},
    [HIT_COUNT] = {JSON_INDEX, JSON_IN(NODE) | JSON_IN(HEAD), "hitCount"},
    [PARENT] = {JSON_INDEX, JSON_IN(NODE), "parent"},
    [CHILD_IDS] = {JSON_ARRAY, JSON_IN(NODE), "children"},
    [CHILD_ID] = {JSON_INDEX, JSON_IN(CHILD_IDS), NULL},
    [CHILDREN] = {JSON_ARRAY, JSON_IN(HEAD), "children"},
    [POSITIONS] = {JSON_ARRAY, JSON_IN(NODE), "positionTicks"},
    [POSITION] = {JSON_OBJECT, JSON_IN(POSITIONS), NULL},
    [LINE] = {JSON_NUMBER, JSON_IN(POSITION), "line"},
    [TICKS] = {JSON_INDEX, JSON_IN(POSITION), "ticks"},
    [SAMPLES] = {JSON_ARRAY, JSON_IN(WHOLE), "samples"},
    [SAMPLE] = {JSON_INDEX, JSON_IN(SAMPLES), NULL},
    [DELTAS] = {JSON_ARRAY, JSON_IN(WHOLE), "timeDeltas"},
    [DELTA] = {JSON_NUMBER, JSON_IN(DELTAS), NULL},
    [STAMPS] = {JSON_ARRAY, JSON_IN(WHOLE), "timestamps"},
    [STAMP] = {JSON_NUMBER, JSON_IN(STAMPS), NULL},
    [START_TIME] = {JSON_NUMBER, JSON_IN(WHOLE), "startTime"},
    [END_TIME] = {JSON_NUMBER, JSON_IN(WHOLE), "endTime"},
};

/* The file's times are in microseconds. */
struct cpuprofile {
    struct reader_context *context;
    struct json_parser parser;
    struct v8_tree tree;
    uint32_t node; /* that is being read */
    uint32_t line;
    uint32_t ticks;
    ARRAY(uint32_t) samples;
    ARRAY(int64_t) times; /* in nanoseconds; from the start, unless they are stamps */
    bool has_stamps;
    double start;
    double end;

    bool parsed;
    size_t done; /* of the links, and then of the samples */
    size_t sorted;
    uint16_t series;
    int64_t origin; /* of the times */
    int64_t now;
    int64_t last_end;
};

/* Parsing */

/* Two that pass can be added, and are still a time. */
static bool is_time(double nanoseconds)
{
    return nanoseconds > (double)-LATEST_TIME / 2 && nanoseconds < (double)LATEST_TIME / 2;
}

static bool add_time(struct cpuprofile *v8, double value, bool is_stamp)
{
    int64_t base = is_stamp || v8->times.count == 0 ? 0 : ARRAY_LAST(v8->times);
    v8->has_stamps = is_stamp;
    if (!is_time(value * MICROSECOND) || !is_time((double)base + value * MICROSECOND))
        return FAIL(&v8->context->error, "a time is out of range");
    ARRAY_PUSH(v8->times, base + (int64_t)(value * MICROSECOND));
    return true;
}

static void describe_node(struct cpuprofile *v8, enum place place, const struct json_value *value)
{
    struct v8_tree *tree = &v8->tree;
    struct v8_node *node = &tree->nodes.items[v8->node];
    if (place == FUNCTION_NAME)
        node->function.name = script_name(&tree->functions, value->text);
    else if (place == URL)
        node->function.file = script_file(&tree->functions, value->text);
    else if (place == LINE_FROM_0 || place == LINE_FROM_1)
        node->function.line = script_line(value->number + (place == LINE_FROM_0));
    else if (place == ID)
        node->id = (uint32_t)value->number;
    else if (place == HIT_COUNT)
        node->hits = (uint32_t)value->number;
    else if (place == LINE)
        v8->line = script_line(value->number);
    else if (place == TICKS)
        v8->ticks = (uint32_t)value->number;
    else
        ARRAY_PUSH(tree->links,
                   (struct v8_link){v8->node, (uint32_t)value->number, place == CHILD_ID});
}

static bool take(void *reader, unsigned place, const struct json_value *value)
{
    struct cpuprofile *v8 = reader;
    if (place == DELTA || place == STAMP)
        return add_time(v8, value->number, place == STAMP);
    if (place == SAMPLE)
        ARRAY_PUSH(v8->samples, (uint32_t)value->number);
    else if (place == START_TIME)
        v8->start = value->number;
    else if (place == END_TIME)
        v8->end = value->number;
    else
        describe_node(v8, place, value);
    return true;
}

static bool enter(void *reader, unsigned place)
{
    struct cpuprofile *v8 = reader;
    if (place == NODE || place == HEAD)
        v8->node = v8_add_node(&v8->tree, v8->node);
    else if (place == POSITION)
        v8->line = v8->ticks = 0;
    else if (place == DELTAS || place == STAMPS)
        v8->times.count = 0; /* a converted file may have both */
    return true;
}

static bool leave(void *reader, unsigned place)
{
    struct cpuprofile *v8 = reader;
    uint32_t node = v8->node;
    if (place == POSITION)
        v8_add_line(&v8->tree, v8->line, v8->ticks);
    if (place != NODE && place != HEAD)
        return true;
    v8->node = v8->tree.nodes.items[node].parent;
    return v8_end_node(&v8->tree, node);
}

static const struct json_schema schema = {TITLE, places, PLACES, enter, take, leave};

static bool feed(void *reader, struct span bytes)
{
    return json_feed(&((struct cpuprofile *)reader)->parser, bytes);
}

/* Samples */

/* The older form has its start and end in whole seconds, which is too coarse to use. */
static void set_clock(struct cpuprofile *v8)
{
    bool usable =
        !v8->has_stamps && is_time(v8->start * MICROSECOND) && is_time(v8->end * MICROSECOND);
    v8->origin = usable && v8->start > 0 ? (int64_t)(v8->start * MICROSECOND) : 0;
    v8->last_end = usable ? (int64_t)((v8->end - v8->start) * MICROSECOND) : 0;
}

/* V8 samples by the clock, whether the thread runs or waits. */
static bool begin_samples(struct cpuprofile *v8)
{
    size_t samples = v8->samples.count;
    size_t times = v8->times.count;
    v8->parsed = true;
    if (!json_finish(&v8->parser))
        return false;
    if (times && times != samples && !(v8->has_stamps && times == samples + 1))
        return FAIL(&v8->context->error, TITLE ", \"%s\": %s for %s",
                    places[v8->has_stamps ? STAMPS : DELTAS].key,
                    format_counted(times, "time").text, format_counted(samples, "sample").text);
    v8->times.count = MIN(times, samples);
    set_clock(v8);
    return reader_series(v8->context, SPAN(EVENT_WALL),
                         span_of(v8->times.count ? UNIT_NANOSECONDS : UNIT_SAMPLES), &v8->series);
}

/* A negative delta means a sample that was written late. It goes back to where its time says. */
static void sort_up_to(struct cpuprofile *v8, size_t end)
{
    int64_t *times = v8->times.items;
    uint32_t *samples = v8->samples.items;
    for (; v8->sorted < MIN(end, v8->times.count); v8->sorted++) {
        size_t at = v8->sorted;
        int64_t time = times[at];
        uint32_t sample = samples[at];
        for (; at > 0 && v8->sorted - at < FARTHEST_MOVE && times[at - 1] > time; at--) {
            times[at] = times[at - 1];
            samples[at] = samples[at - 1];
        }
        times[at] = time;
        samples[at] = sample;
    }
}

/* A sample lasts until the next. Without an end, the last one is as long as the others were. */
static void time_sample(struct cpuprofile *v8, size_t index, struct sample *sample)
{
    sort_up_to(v8, index + FARTHEST_MOVE + 2);
    const int64_t *times = v8->times.items;
    bool is_last = index + 1 == v8->times.count;
    v8->now = MAX(v8->now, times[index]);
    int64_t end = is_last ? v8->last_end : times[index + 1];
    if (is_last && end < v8->now && index > 0)
        end = v8->now + (v8->now - times[0]) / (int64_t)index;
    sample->time = v8->origin + v8->now;
    sample->weight = (uint64_t)MAX(end - v8->now, 0);
}

/* A profile without a list of samples has only each node's count. */
static bool add_sample(struct cpuprofile *v8, size_t index)
{
    const struct v8_node *node = v8->samples.count ? NULL : &v8->tree.nodes.items[index];
    uint32_t count = node ? node->hits : 1;
    struct sample sample = plain_sample(v8->series, ROOT_STACK, count, count);
    if (v8->times.count)
        time_sample(v8, index, &sample);
    if (count == 0 ||
        (v8_sample_stack(&v8->tree, node ? node->id : v8->samples.items[index], &sample.stack) &&
         reader_add(v8->context, sample)))
        return true;
    error_locate(&v8->context->error, TITLE ", %s %zu", node ? "node" : "sample",
                 node ? node->id : index + 1);
    return false;
}

static bool follow_link(struct cpuprofile *v8, struct v8_link link)
{
    if (v8_follow_link(&v8->tree, link))
        return true;
    error_locate(&v8->context->error, TITLE ", node %u", v8->tree.nodes.items[link.node].id);
    return false;
}

static enum step_result step(void *reader)
{
    struct cpuprofile *v8 = reader;
    if (!v8->parsed && !begin_samples(v8))
        return STEP_FAILED;
    size_t links = v8->tree.links.count;
    size_t all = links + (v8->samples.count ? v8->samples.count : v8->tree.nodes.count);
    for (size_t end = MIN(v8->done + ITEMS_PER_STEP, all); v8->done < end; v8->done++) {
        if (v8->done < links ? !follow_link(v8, v8->tree.links.items[v8->done])
                             : !add_sample(v8, v8->done - links))
            return STEP_FAILED;
    }
    v8->context->share = json_share(v8->done, all);
    return v8->done < all ? STEP_MORE : STEP_DONE;
}

static void *open_reader(struct reader_context *context)
{
    struct cpuprofile *v8 = allocate(1, sizeof *v8);
    v8->context = v8->tree.functions.context = context;
    v8->parser = (struct json_parser){&schema, context, v8, NULL};
    v8->node = NO_ID;
    return v8;
}

static void close_reader(void *reader)
{
    struct cpuprofile *v8 = reader;
    json_free(&v8->parser);
    v8_tree_free(&v8->tree);
    ARRAY_FREE(v8->samples);
    ARRAY_FREE(v8->times);
    free(v8);
}

/* Detection */

/* Whether the head ends in this array, and it holds no objects. */
static bool fills_head(struct span head, enum place place)
{
    struct span value = json_value_of(head, 1, places[place].key);
    return span_starts(value, "[") && !span_contains(value, "]") && !span_contains(value, "{");
}

static enum confidence detect(struct span head)
{
    if (json_has_key(head, 1, "timeDeltas") ||
        (json_has_key(head, 1, "nodes") && json_has_key(head, 3, "callFrame")) ||
        (json_has_key(head, 1, "head") &&
         (json_has_key(head, 2, "hitCount") || json_has_key(head, 4, "hitCount"))))
        return CONFIDENCE_HIGH;
    return fills_head(head, SAMPLES) || fills_head(head, STAMPS) ? CONFIDENCE_LOW : CONFIDENCE_NONE;
}

const struct format cpuprofile_format = {
    .name = "cpuprofile",
    .reading = READS_CHUNKS,
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .feed_share = JSON_PARSING_SHARE,
    .step = step,
    .close = close_reader,
};
