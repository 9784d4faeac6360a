/*
 * V8's .cpuprofile: a list of nodes, the node of each sample, and the times between samples. An
 * older form has nested nodes under "head", and the times themselves.
 */
#include "formats/format.h"
#include "formats/json/keys.h"
#include "formats/json/parser.h"
#include "formats/json/v8_samples.h"
#include "formats/json/v8_tree.h"

#define TITLE "V8 profile"

enum {
    ITEMS_PER_STEP = 8192,
    LOOK_AHEAD = 16, /* in samples, for prefetching */
};

enum field {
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
    FIELDS,
};

static const struct json_field fields[FIELDS] = {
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

struct tally {
    uint64_t weight;
    uint32_t count;
};

struct cpuprofile {
    struct reader_context *context;
    struct json_parser parser;
    struct v8_tree tree;
    struct v8_samples samples;
    uint32_t node; /* that is being read */
    uint32_t line;
    uint32_t ticks;
    double start;
    double end;

    /* By node, what is still to be added. Adding each sample alone takes as long as parsing. */
    struct tally *tallies; /* NULL until the file is parsed */
    bool one_by_one;       /* as their times or lines are kept */
    size_t done;           /* of the links, then of the samples, and then of the tallies */
    uint16_t series;
};

/* Parsing */

static void describe_node(struct cpuprofile *v8, enum field field, const struct json_value *value)
{
    struct v8_tree *tree = &v8->tree;
    struct v8_node *node = &tree->nodes.items[v8->node];
    if (field == FUNCTION_NAME)
        node->function.name = script_name(&tree->functions, value->text);
    else if (field == URL)
        node->function.file = script_file(&tree->functions, value->text);
    else if (field == LINE_FROM_0 || field == LINE_FROM_1)
        node->function.line = script_line(value->number + (field == LINE_FROM_0));
    else if (field == ID)
        node->id = (uint32_t)value->number;
    else if (field == HIT_COUNT)
        node->hits = (uint32_t)value->number;
    else if (field == LINE)
        v8->line = script_line(value->number);
    else if (field == TICKS)
        v8->ticks = (uint32_t)value->number;
    else
        ARRAY_PUSH(tree->links,
                   (struct v8_link){v8->node, (uint32_t)value->number, field == CHILD_ID});
}

static bool take(void *reader, unsigned field, const struct json_value *value)
{
    struct cpuprofile *v8 = reader;
    if (field == DELTA || field == STAMP)
        return v8_add_time(&v8->samples, value->number, field == STAMP) ||
               FAIL(&v8->context->error, "a time is out of range");
    if (field == SAMPLE)
        ARRAY_PUSH(v8->samples.nodes, (uint32_t)value->number);
    else if (field == START_TIME)
        v8->start = value->number;
    else if (field == END_TIME)
        v8->end = value->number;
    else
        describe_node(v8, field, value);
    return true;
}

static bool enter(void *reader, unsigned field)
{
    struct cpuprofile *v8 = reader;
    if (field == NODE || field == HEAD)
        v8->node = v8_add_node(&v8->tree, v8->node);
    else if (field == POSITION)
        v8->line = v8->ticks = 0;
    else if (field == DELTAS || field == STAMPS)
        v8->samples.times.count = 0; /* a converted file may have both */
    return true;
}

static bool leave(void *reader, unsigned field)
{
    struct cpuprofile *v8 = reader;
    uint32_t node = v8->node;
    if (field == POSITION)
        v8_add_line(&v8->tree, v8->line, v8->ticks);
    if (field != NODE && field != HEAD)
        return true;
    v8->node = v8->tree.nodes.items[node].parent;
    return v8_end_node(&v8->tree, node);
}

static const struct json_schema schema = {TITLE, fields, FIELDS, enter, take, leave};

static bool feed(void *reader, struct span bytes)
{
    return json_feed(&((struct cpuprofile *)reader)->parser, bytes);
}

/* Samples */

/* V8 samples by the clock, whether the thread runs or waits. */
static bool begin_samples(struct cpuprofile *v8)
{
    if (!json_finish(&v8->parser))
        return false;
    size_t samples = v8->samples.nodes.count;
    size_t times = v8->samples.times.count;
    bool has_stamps = v8->samples.has_stamps;
    if (times && times != samples && !(has_stamps && times == samples + 1))
        return FAIL(&v8->context->error, TITLE ", \"%s\": %s for %s",
                    fields[has_stamps ? STAMPS : DELTAS].key, format_counted(times, "time").text,
                    format_counted(samples, "sample").text);
    v8->samples.times.count = MIN(times, samples);
    v8_set_clock(&v8->samples, v8->start, v8->end);

    struct detail_kept keep = v8->context->builder->keep;
    v8->one_by_one = keep.times || keep.lines || keep.order || samples > UINT32_MAX;
    v8->tallies = allocate(v8->tree.nodes.count + 1, sizeof *v8->tallies);
    /* A profile without a list of samples has only each node's count. */
    for (size_t i = 0; samples == 0 && i < v8->tree.nodes.count; i++)
        v8->tallies[i] = (struct tally){v8->tree.nodes.items[i].hits, v8->tree.nodes.items[i].hits};
    return reader_series(v8->context,
                         event_type_of(EVENT_WALL,
                                       times && samples ? UNIT_NANOSECONDS : UNIT_SAMPLES,
                                       QUANTITY_WALL),
                         &v8->series);
}

static bool add_to_node(struct cpuprofile *v8, uint32_t node, struct sample sample)
{
    if (v8_sample_stack(&v8->tree, node, &sample.stack) && reader_add(v8->context, sample))
        return true;
    error_locate(&v8->context->error, TITLE ", node %u", v8->tree.nodes.items[node].id);
    return false;
}

static bool take_sample(struct cpuprofile *v8, size_t index)
{
    struct v8_samples *samples = &v8->samples;
    struct sample sample = plain_sample(v8->series, ROOT_STACK, 1, 1);
    uint32_t node = NO_ID;
    if (samples->times.count)
        v8_time_sample(samples, index, &sample);
    size_t ahead = MIN(index + LOOK_AHEAD, samples->nodes.count - 1);
    uint32_t coming = v8_peek_node(&v8->tree, samples->nodes.items[ahead]);
    if (coming != NO_ID)
        __builtin_prefetch(&v8->tallies[coming]);
    if (!v8_find_node(&v8->tree, samples->nodes.items[index], &node)) {
        error_locate(&v8->context->error, TITLE ", sample %zu", index + 1);
        return false;
    }
    /* The first and the last tell how long the recording is. */
    if (v8->one_by_one || index == 0 || index + 1 == samples->nodes.count)
        return add_to_node(v8, node, sample);
    v8->tallies[node].weight += sample.weight;
    v8->tallies[node].count++;
    return true;
}

static bool add_tally(struct cpuprofile *v8, uint32_t node)
{
    struct tally tally = v8->tallies[node];
    return tally.count == 0 ||
           add_to_node(v8, node, plain_sample(v8->series, ROOT_STACK, tally.weight, tally.count));
}

static bool follow_link(struct cpuprofile *v8, struct v8_link link)
{
    if (v8_follow_link(&v8->tree, link))
        return true;
    error_locate(&v8->context->error, TITLE ", node %u", v8->tree.nodes.items[link.node].id);
    return false;
}

static bool take_item(struct cpuprofile *v8, size_t index)
{
    if (index < v8->tree.links.count)
        return follow_link(v8, v8->tree.links.items[index]);
    index -= v8->tree.links.count;
    if (index < v8->samples.nodes.count)
        return take_sample(v8, index);
    return add_tally(v8, (uint32_t)(index - v8->samples.nodes.count));
}

static enum step_result step(void *reader)
{
    struct cpuprofile *v8 = reader;
    if (!v8->tallies && !begin_samples(v8))
        return STEP_FAILED;
    size_t all = v8->tree.links.count + v8->samples.nodes.count + v8->tree.nodes.count;
    for (size_t end = MIN(v8->done + ITEMS_PER_STEP, all); v8->done < end; v8->done++) {
        if (!take_item(v8, v8->done))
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
    v8_samples_free(&v8->samples);
    free(v8->tallies);
    free(v8);
}

/* Detection */

/* Whether the head ends in this array, and it holds no objects. */
static bool fills_head(struct span head, enum field field)
{
    struct span value = json_value_of(head, 1, fields[field].key);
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
