#include "query/time/tracks.h"

#include "query/time/track_owners.h"

enum {
    BLOCK = 16,
    GAPS_TRIED = 255,
    USUAL_PERIOD = 1000000,
};

/* What lets a query pass over BLOCK pieces at once. Blocks take no notice of where tracks end. */
struct track_block {
    struct tally before; /* of all earlier pieces */
    int64_t start;       /* of its first piece */
    uint32_t lowest;     /* of the numbers of its nodes */
    uint32_t highest;
    bool joined; /* each piece starts where the one before it ends, on the same track */
};

uint64_t tally_total(const struct tally *tally)
{
    uint64_t total = 0;
    for (size_t state = 0; state < COUNT_OF(tally->in_state); state++)
        total += tally->in_state[state];
    return total;
}

/* Pieces */

static uint64_t weight_at(const struct tracks *tracks, size_t piece)
{
    return selection_weight(&tracks->analysis->selection, tracks_sample(tracks, piece));
}

static int64_t start_at(const struct tracks *tracks, size_t piece)
{
    return timing_of(tracks->analysis->profile, tracks_sample(tracks, piece)).from;
}

static uint32_t node_at(const struct tracks *tracks, size_t piece)
{
    return tracks->analysis->node_of_stack[tracks_sample(tracks, piece)->stack];
}

static bool is_marked(const struct tracks *tracks, size_t piece)
{
    return tracks->marks.search &&
           marks_hold(tracks->marks, tracks->analysis, node_at(tracks, piece));
}

static int64_t length_of_instant(const struct tracks *tracks, const struct track *track,
                                 size_t piece)
{
    const struct analysis *analysis = tracks->analysis;
    const struct sample *sample = tracks_sample(tracks, piece);
    const struct series *series = &analysis->profile->series.items[sample->series];
    int64_t period = MAX(track->period, interval_length(timing_spread(analysis, sample)));
    if (series->quantity == QUANTITY_CPU_TIME && strcmp(series->unit, UNIT_NANOSECONDS) == 0)
        period =
            (int64_t)CLAMP(sample->weight / analysis->scale.weight_of_one, 1U, (uint64_t)INT32_MAX);
    if (piece + 1 == track->end)
        return period;
    /* Samples come a little early or late, which is no gap. */
    int64_t to_next = start_at(tracks, piece + 1) - start_at(tracks, piece);
    return to_next - period <= period / 2 ? MAX(to_next, 1) : period;
}

struct piece tracks_piece(const struct tracks *tracks, const struct track *track, size_t piece)
{
    const struct profile *profile = tracks->analysis->profile;
    const struct sample *sample = tracks_sample(tracks, piece);
    struct interval time = timing_of(profile, sample);
    enum run_state state = timing_state(profile, sample);
    if (state == STATE_NONE)
        time.to += length_of_instant(tracks, track, piece);
    time = (struct interval){MAX(time.from, tracks->whole.from), MIN(time.to, tracks->whole.to)};
    return (struct piece){time, node_at(tracks, piece), state, sample};
}

/* Narrows a search to one block without touching the samples, which are far apart in memory. */
static void seek_block(const struct tracks *tracks, size_t *first, size_t *end, int64_t time)
{
    for (size_t low = (*first + BLOCK - 1) / BLOCK, high = (*end + BLOCK - 1) / BLOCK;
         low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tracks->blocks[middle].start < time) {
            low = middle + 1;
            *first = middle * BLOCK + 1;
        } else {
            high = middle;
            *end = middle * BLOCK;
        }
    }
}

size_t tracks_seek(const struct tracks *tracks, size_t first, size_t end, int64_t time)
{
    seek_block(tracks, &first, &end, time);
    for (size_t piece = first; piece < end; piece++)
        __builtin_prefetch(tracks_sample(tracks, piece));
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (start_at(tracks, middle) < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Sums. They may wrap around, which their differences undo. */

static void count_piece(const struct tracks *tracks, struct tally *tally, size_t piece,
                        uint64_t weight)
{
    tally->in_state[timing_state(tracks->analysis->profile, tracks_sample(tracks, piece))] +=
        weight;
    tally->marked += is_marked(tracks, piece) ? weight : 0;
}

/* A place on a track that only moves on, with the sum of all pieces before it. */
struct reading {
    size_t piece;
    struct tally sum;
};

static struct tally read_until(const struct tracks *tracks, const struct track *track,
                               struct reading *reading, int64_t time, bool spread)
{
    size_t end = tracks_seek(tracks, MAX(reading->piece, track->first), track->end, time);
    if (reading->piece < end - end % BLOCK)
        *reading = (struct reading){end - end % BLOCK, tracks->blocks[end / BLOCK].before};
    for (; reading->piece < end; reading->piece++)
        count_piece(tracks, &reading->sum, reading->piece, weight_at(tracks, reading->piece));

    struct tally sum = reading->sum;
    if (end > track->first) {
        const struct sample *last = tracks_sample(tracks, end - 1);
        struct interval extent = spread ? timing_spread(tracks->analysis, last)
                                        : timing_of(tracks->analysis->profile, last);
        int64_t beyond = extent.to - time;
        count_piece(tracks, &sum, end - 1,
                    -((uint64_t)MAX(beyond, 0) * tracks->analysis->scale.weight_of_one));
    }
    return sum;
}

/* Several recordings of one thread overlap, and can make a difference negative. */
static uint64_t growth(uint64_t before, uint64_t after)
{
    return after - before <= MAX_WEIGHT ? after - before : 0;
}

static void add_growth(struct tally *sum, const struct tally *before, const struct tally *after)
{
    for (size_t state = 0; state < COUNT_OF(sum->in_state); state++)
        sum->in_state[state] += growth(before->in_state[state], after->in_state[state]);
    sum->marked += growth(before->marked, after->marked);
}

static void tally_columns(const struct tracks *tracks, const struct track *track,
                          struct ruler ruler, struct tally *columns, bool spread)
{
    struct reading reading = {0};
    struct tally before = read_until(tracks, track, &reading, ruler.time.from, spread);
    for (size_t column = 0; column < ruler.columns; column++) {
        struct tally after =
            read_until(tracks, track, &reading, ruler_column(ruler, column).to, spread);
        add_growth(&columns[column], &before, &after);
        before = after;
    }
}

void tracks_tally(const struct tracks *tracks, const struct track *track, struct ruler ruler,
                  struct tally *columns)
{
    tally_columns(tracks, track, ruler, columns, true);
}

struct tally tracks_within(const struct tracks *tracks, const struct track *track,
                           struct interval time)
{
    struct tally sum = {0};
    time = (struct interval){MAX(time.from, tracks->whole.from), MIN(time.to, tracks->whole.to)};
    for (size_t i = 0; time.from < time.to && i < (track ? 1 : tracks->list.count); i++)
        tally_columns(tracks, track ? track : &tracks->list.items[i], (struct ruler){time, 1}, &sum,
                      false);
    return sum;
}

void tracks_mark(struct tracks *tracks, struct marks marks)
{
    bool any = marks.search->active || tracks->marks.search;
    tracks->marks = marks.search->active ? marks : (struct marks){0};
    uint64_t marked = 0;
    for (size_t piece = 0; any && piece < tracks->piece_count;) {
        marked += is_marked(tracks, piece) ? weight_at(tracks, piece) : 0;
        if (++piece % BLOCK == 0)
            tracks->blocks[piece / BLOCK].before.marked = marked;
    }
}

size_t tracks_find_marked(const struct tracks *tracks, size_t first, size_t end, bool last)
{
    while (first < end) {
        size_t piece = last ? end - 1 : first;
        const struct track_block *block = &tracks->blocks[piece / BLOCK];
        bool skips = (last ? end : first) % BLOCK == 0 && end - first >= BLOCK &&
                     block[0].before.marked == block[1].before.marked;
        if (!skips && is_marked(tracks, piece))
            return piece;
        size_t step = skips ? BLOCK : 1;
        first += last ? 0 : step;
        end -= last ? step : 0;
    }
    return NOT_FOUND;
}

/* Stays */

static bool joins_previous(const struct tracks *tracks, const struct track *track, size_t piece)
{
    return piece > track->first && piece < track->end &&
           tracks_piece(tracks, track, piece - 1).time.to >= start_at(tracks, piece);
}

static bool block_stays(const struct tracks *tracks, size_t first, uint32_t node)
{
    const struct track_block *block = &tracks->blocks[first / BLOCK];
    struct node_place place = tracks->places[node];
    return first % BLOCK == 0 && block->joined && block->lowest >= place.number &&
           block->highest < place.number + place.size;
}

struct interval tracks_stay(const struct tracks *tracks, const struct track *track, size_t piece,
                            uint32_t node)
{
    size_t first = piece;
    while (joins_previous(tracks, track, first) &&
           tracks_is_under(tracks, node_at(tracks, first - 1), node))
        first -= first >= BLOCK && block_stays(tracks, first - BLOCK, node) ? BLOCK : 1;
    size_t end = piece + 1;
    while (joins_previous(tracks, track, end) &&
           tracks_is_under(tracks, node_at(tracks, end), node))
        end += end + BLOCK <= track->end && block_stays(tracks, end, node) ? BLOCK : 1;
    return (struct interval){tracks_piece(tracks, track, first).time.from,
                             tracks_piece(tracks, track, end - 1).time.to};
}

/* Building */

static struct node_place *place_nodes(const struct calltree *tree)
{
    uint32_t count = calltree_count(tree);
    struct node_place *places = allocate(count, sizeof *places);
    /* At first a number is the distance from the parent's. */
    for (uint32_t node = count - 1; node > ROOT_STACK; node--) {
        struct node_place *parent = &places[calltree_at(tree, node)->parent];
        places[node].number = parent->size + 1;
        parent->size += ++places[node].size;
    }
    places[ROOT_STACK].size++;
    for (uint32_t node = ROOT_STACK + 1; node < count; node++) {
        const struct node_place *parent = &places[calltree_at(tree, node)->parent];
        places[node].number += parent->number;
        places[node].depth = parent->depth + 1;
    }
    return places;
}

static void gather(struct tracks *tracks)
{
    const struct analysis *analysis = tracks->analysis;
    const struct profile *profile = analysis->profile;
    size_t threadless = profile->threads.count;
    size_t *next = allocate(threadless + 1, sizeof *next);
    const uint32_t *owners = tracks->owners = track_owners_find(analysis);
    tracks->thread_count = threadless;
    for (struct selected at = {0}; timing_next(analysis, &at);)
        next[owners[MIN(at.sample->thread, threadless)]] += !timing_is_base(analysis, &at);
    for (size_t i = 0; i <= threadless; i++) {
        struct track track = {.thread = i < threadless ? (uint32_t)i : NO_ID,
                              .first = tracks->piece_count,
                              .end = tracks->piece_count + next[i]};
        if (next[i])
            ARRAY_PUSH(tracks->list, track);
        next[i] = track.first;
        tracks->piece_count = track.end;
    }
    tracks->samples = allocate(tracks->piece_count, sizeof *tracks->samples);
    for (struct selected at = {0}; timing_next(analysis, &at);) {
        if (!timing_is_base(analysis, &at))
            tracks->samples[next[owners[MIN(at.sample->thread, threadless)]]++] =
                (uint32_t)(at.sample - profile->samples.items);
    }
    free(next);
}

struct timed_index {
    int64_t time;
    uint32_t sample;
};

static int compare_times(const void *left, const void *right)
{
    const struct timed_index *a = left;
    const struct timed_index *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->sample, b->sample);
}

/* A thread's samples nearly always come in order. */
static void sort_track(struct tracks *tracks, const struct track *track)
{
    size_t sorted = track->first + 1;
    while (sorted < track->end && start_at(tracks, sorted - 1) <= start_at(tracks, sorted))
        sorted++;
    if (sorted == track->end)
        return;
    size_t count = track->end - track->first;
    uint32_t *samples = &tracks->samples[track->first];
    struct timed_index *order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct timed_index){start_at(tracks, track->first + i), samples[i]};
    qsort(order, count, sizeof *order, compare_times);
    for (size_t i = 0; i < count; i++)
        samples[i] = order[i].sample;
    free(order);
}

/* The median time between neighbours, or `most` if that is less or there are none. */
static int64_t usual_gap(const struct tracks *tracks, size_t first, size_t end, int64_t most)
{
    struct timed_index gaps[GAPS_TRIED];
    size_t count = 0;
    for (size_t i = first + 1; i < end; i += (end - first) / GAPS_TRIED + 1) {
        int64_t gap = start_at(tracks, i) - start_at(tracks, i - 1);
        if (gap > 0 && tracks_sample(tracks, i)->thread == tracks_sample(tracks, i - 1)->thread)
            gaps[count++] = (struct timed_index){gap, 0};
    }
    if (count == 0)
        return MIN(most, USUAL_PERIOD);
    qsort(gaps, count, sizeof *gaps, compare_times);
    return MIN(gaps[(count - 1) / 2].time, most);
}

/* A thread that runs seldom has long gaps, which must not be taken for its period. */
static void find_periods(struct tracks *tracks)
{
    const struct selection *selection = &tracks->analysis->selection;
    uint64_t frequency = selection->recording.sampling.frequency;
    int64_t most = usual_gap(tracks, 0, tracks->piece_count, INT32_MAX);
    if (frequency)
        most = MAX((int64_t)(1000000000 / frequency), 1);
    for (size_t i = 0; i < tracks->list.count; i++) {
        struct track *track = &tracks->list.items[i];
        track->period = frequency ? most : usual_gap(tracks, track->first, track->end, most);
    }
}

static void fill_blocks(struct tracks *tracks, struct track *track, struct tally *sum)
{
    int64_t last_end = INT64_MIN;
    for (size_t i = track->first; i < track->end; i++) {
        struct piece piece = tracks_piece(tracks, track, i);
        struct track_block *block = &tracks->blocks[i / BLOCK];
        uint32_t number = tracks->places[piece.node].number;
        bool opens = i % BLOCK == 0;
        block->start = opens ? start_at(tracks, i) : block->start;
        block->lowest = opens ? number : MIN(block->lowest, number);
        block->highest = opens ? number : MAX(block->highest, number);
        block->joined = (opens || block->joined) && last_end >= piece.time.from;
        last_end = piece.time.to;
        sum->in_state[piece.state] += weight_at(tracks, i);
        if ((i + 1) % BLOCK == 0)
            block[1].before = *sum;
    }
    track->sum = tracks_within(tracks, track, tracks->whole);
}

/* Threads that both work and wait matter more than those that only wait. */
static int compare_tracks(const void *left, const void *right)
{
    const struct track *a = left;
    const struct track *b = right;
    int order = COMPARE(b->sum.in_state[STATE_RUNNING], a->sum.in_state[STATE_RUNNING]);
    order = order ? order : COMPARE(tally_total(&b->sum), tally_total(&a->sum));
    return order ? order : COMPARE(a->thread, b->thread);
}

void tracks_build(struct tracks *tracks, const struct analysis *analysis)
{
    *tracks = (struct tracks){.analysis = analysis, .whole = timing_whole(&analysis->selection)};
    if (tracks->whole.to == 0)
        return;
    tracks->places = place_nodes(&analysis->tree);
    gather(tracks);
    for (size_t i = 0; i < tracks->list.count; i++)
        sort_track(tracks, &tracks->list.items[i]);
    find_periods(tracks);

    struct tally sum = {0};
    tracks->blocks = allocate(tracks->piece_count / BLOCK + 1, sizeof *tracks->blocks);
    for (size_t i = 0; i < tracks->list.count; i++)
        fill_blocks(tracks, &tracks->list.items[i], &sum);
    ARRAY_SORT(tracks->list, compare_tracks);
}

size_t tracks_find(const struct tracks *tracks, uint32_t thread)
{
    uint32_t owner = thread < tracks->thread_count ? tracks->owners[thread] : thread;
    for (size_t i = 0; i < tracks->list.count; i++) {
        if (tracks->list.items[i].thread == owner)
            return i;
    }
    return 0;
}

void tracks_free(struct tracks *tracks)
{
    ARRAY_FREE(tracks->list);
    free(tracks->owners);
    free(tracks->samples);
    free(tracks->blocks);
    free(tracks->places);
    *tracks = (struct tracks){0};
}
