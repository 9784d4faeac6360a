/*
 * An index of an analysis by thread and time, so that a question about any stretch of time costs
 * a search and not a pass over the samples. It takes 9 bytes for a sample.
 */
#ifndef NCFLAME_QUERY_TIME_TRACKS_H
#define NCFLAME_QUERY_TIME_TRACKS_H

#include "query/time/timing.h"

/* Weights, which analysis.scale.of_sample turns into amounts. */
struct tally {
    uint64_t in_state[RUN_STATES];
    uint64_t marked;
};

uint64_t tally_total(const struct tally *tally);

/* One thread's samples in the order of time: the pieces from `first` up to `end`. */
struct track {
    uint32_t thread; /* or NO_ID */
    size_t first;
    size_t end;
    int64_t period; /* how long an instant lasts, unless its weight tells */
    struct tally sum;
};

/* A sample with a length. An instant lasts one period of sampling, or until the next. */
struct piece {
    struct interval time; /* clipped to the whole */
    uint32_t node;
    enum run_state state;
    const struct sample *sample;
};

/* A node of the call tree, numbered depth first, so that its subtree is a range of numbers. */
struct node_place {
    uint32_t number;
    uint32_t size;
    uint32_t depth;
};

/* All zeros is an index of nothing. It leaves out another recording that is the base. */
struct tracks {
    const struct analysis *analysis;
    struct interval whole;
    ARRAY(struct track) list; /* the busiest first */
    uint32_t *owners;         /* by thread, and last for none: the thread whose track it is on */
    size_t thread_count;
    uint32_t *samples; /* by piece */
    size_t piece_count;
    struct track_block *blocks;
    struct node_place *places; /* by node */
    struct marks marks;
};

void tracks_build(struct tracks *tracks, const struct analysis *analysis);
void tracks_free(struct tracks *tracks);

/* The index of the track that has a thread's samples; 0 if none has. */
size_t tracks_find(const struct tracks *tracks, uint32_t thread);

/* Takes a pass over the samples, unless nothing was marked before or is now. */
void tracks_mark(struct tracks *tracks, struct marks marks);

static inline const struct sample *tracks_sample(const struct tracks *tracks, size_t piece)
{
    return &tracks->analysis->profile->samples.items[tracks->samples[piece]];
}

struct piece tracks_piece(const struct tracks *tracks, const struct track *track, size_t piece);

/* The first piece from `first` on that starts at `time` or later; `end` if none before it does. */
size_t tracks_seek(const struct tracks *tracks, size_t first, size_t end, int64_t time);

/* Adds what lies in each column to `columns`, for drawing: see timing_spread(). */
void tracks_tally(const struct tracks *tracks, const struct track *track, struct ruler ruler,
                  struct tally *columns);

/* What a time range would select; on all tracks if `track` is NULL. */
struct tally tracks_within(const struct tracks *tracks, const struct track *track,
                           struct interval time);

/* Whether `node` is `caller`, or is called from it however deeply. */
static inline bool tracks_is_under(const struct tracks *tracks, uint32_t node, uint32_t caller)
{
    return node != NO_ID && tracks->places[node].number - tracks->places[caller].number <
                                tracks->places[caller].size;
}

/* The time around a piece in which the thread stayed under `node` without a gap. */
struct interval tracks_stay(const struct tracks *tracks, const struct track *track, size_t piece,
                            uint32_t node);

/* The first or last marked piece from `first` up to `end`; or NOT_FOUND. */
size_t tracks_find_marked(const struct tracks *tracks, size_t first, size_t end, bool last);

#endif
