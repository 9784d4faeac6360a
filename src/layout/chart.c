#include "layout/chart.h"

#include <math.h>

/* Spreads probes evenly without falling in step with periodic work. */
#define GOLDEN_RATIO 0.6180339887498949

enum {
    MOST_VOTES = 16 /* a column with more pieces is judged by this many probes */
};

struct vote {
    uint32_t node;
    size_t piece;
    double weight;
};

struct poll {
    struct vote votes[MOST_VOTES];
    size_t count;
    double total;
};

static void add_vote(struct poll *poll, uint32_t node, size_t piece, double weight)
{
    poll->total += weight;
    if (poll->count && poll->votes[poll->count - 1].piece == piece)
        poll->votes[poll->count - 1].weight += weight;
    else
        poll->votes[poll->count++] = (struct vote){node, piece, weight};
}

/* A piece that only reaches into a column leaves it empty, so that gaps keep their length. */
static void poll_all(struct poll *poll, const struct chart *chart, struct interval time,
                     size_t first, size_t end)
{
    bool is_home = false;
    for (size_t i = first; i < end; i++) {
        struct piece piece = tracks_piece(chart->tracks, chart->track, i);
        is_home = is_home || interval_has(time, interval_middle(piece.time));
        if (interval_overlap(piece.time, time))
            add_vote(poll, piece.node, i, (double)interval_overlap(piece.time, time));
    }
    if (!is_home && poll->total * 2 < (double)interval_length(time))
        poll->count = 0;
}

/* Instants are alike in length and are probed by number; intervals are probed by time. */
static void poll_some(struct poll *poll, const struct chart *chart, struct interval time,
                      size_t first, size_t end)
{
    const struct tracks *tracks = chart->tracks;
    for (int probe = 0; probe < MOST_VOTES; probe++) {
        double part = (probe + fmod((probe + 1) * GOLDEN_RATIO, 1)) / MOST_VOTES;
        int64_t moment = time.from + (int64_t)(part * (double)interval_length(time));
        bool by_time = tracks->analysis->selection.intervals;
        size_t index = by_time ? tracks_seek(tracks, first + 1, end, moment + 1) - 1
                               : first + 1 + (size_t)(part * (double)(end - first - 1));
        struct piece piece = tracks_piece(tracks, chart->track, index);
        if (!by_time || interval_has(piece.time, moment))
            add_vote(poll, piece.node, index, 1);
    }
    if (poll->count == 0)
        add_vote(poll, tracks_piece(tracks, chart->track, end - 1).node, end - 1, 1);
}

/* Keeps the votes in the order of their nodes, with one for each. Returns the new count. */
static size_t insert_vote(struct vote *votes, size_t count, struct vote vote)
{
    size_t at = count;
    while (at > 0 && votes[at - 1].node > vote.node)
        at--;
    if (at > 0 && votes[at - 1].node == vote.node) {
        votes[at - 1].weight += vote.weight;
        return count;
    }
    memmove(&votes[at + 1], &votes[at], (count - at) * sizeof *votes);
    votes[at] = vote;
    return count + 1;
}

/* The innermost node with half of the votes. The last node has no children left to hear from. */
static uint32_t find_majority(const struct calltree *tree, const struct poll *poll)
{
    struct vote votes[MOST_VOTES] = {{0}};
    size_t count = 0;
    for (size_t i = 0; i < poll->count; i++)
        count = insert_vote(votes, count, poll->votes[i]);
    while (count > 1 && votes[count - 1].weight * 2 < poll->total) {
        struct vote last = votes[count - 1];
        last.node = calltree_at(tree, last.node)->parent;
        count = insert_vote(votes, count - 1, last);
    }
    return votes[count - 1].node;
}

static struct chart_column decide(const struct chart *chart, const struct poll *poll)
{
    struct chart_column column = {.node = NO_ID};
    if (poll->count == 0)
        return column;
    column.node = find_majority(&chart->tracks->analysis->tree, poll);
    double heaviest = 0;
    double in_state[RUN_STATES] = {0};
    for (const struct vote *vote = poll->votes; vote < poll->votes + poll->count; vote++) {
        if (!tracks_is_under(chart->tracks, vote->node, column.node))
            continue;
        enum run_state state = tracks_piece(chart->tracks, chart->track, vote->piece).state;
        in_state[state] += vote->weight;
        column.state = in_state[state] > in_state[column.state] ? state : column.state;
        column.piece = vote->weight > heaviest ? vote->piece : column.piece;
        heaviest = fmax(heaviest, vote->weight);
    }
    return column;
}

/*
 * A row tells most where the user's code ends, then where a stack ends or enters a library, and
 * least in the middle of the kernel. Each new box adds to that.
 */
static void add_interest(struct chart *chart, size_t column)
{
    const struct analysis *analysis = chart->tracks->analysis;
    uint32_t row = chart_height(chart, column);
    uint32_t leaf = chart->columns[column].node;
    bool in_own_code = false;
    for (uint32_t node = leaf; row-- > 0; node = calltree_at(&analysis->tree, node)->parent) {
        uint32_t frame = analysis->tree.frames.items[node];
        bool own = analysis_owner(analysis, frame) == OWNER_USER;
        bool kernel = frames_at(analysis_frames(analysis), frame)->kind == KIND_KERNEL;
        bool goes_on =
            column && tracks_is_under(chart->tracks, chart->columns[column - 1].node, node);
        double worth = goes_on ? 1 : 4;
        double of_kind = kernel || goes_on ? 0.05 : 1;
        chart->interest[row] += worth * ((own ? 3 : of_kind) + 3 * (node == leaf));
        if (own && !in_own_code) {
            chart->interest[row] += worth * 32;
            chart->interest[row + 1] += node == leaf ? 0 : worth * 3;
        }
        in_own_code = in_own_code || own;
    }
}

void chart_build(struct chart *chart, const struct tracks *tracks, const struct track *track,
                 struct ruler ruler)
{
    *chart = (struct chart){.tracks = tracks, .track = track, .ruler = ruler};
    chart->columns = allocate(ruler.columns, sizeof *chart->columns);
    size_t end = tracks_seek(tracks, track->first, track->end, ruler.time.from);
    for (size_t column = 0; column < ruler.columns; column++) {
        struct interval time = ruler_column(ruler, column);
        size_t first = end - (end > track->first);
        end = tracks_seek(tracks, end, track->end, time.to);
        struct poll poll = {.count = 0};
        (end - first > MOST_VOTES ? poll_some : poll_all)(&poll, chart, time, first, end);
        chart->columns[column] = decide(chart, &poll);
        chart->rows = MAX(chart->rows, chart_height(chart, column));
    }
    chart->interest = allocate(chart->rows + 1, sizeof *chart->interest);
    for (size_t column = 0; column < ruler.columns; column++)
        add_interest(chart, column);
}

void chart_free(struct chart *chart)
{
    free(chart->columns);
    free(chart->interest);
    *chart = (struct chart){0};
}

uint32_t chart_height(const struct chart *chart, size_t column)
{
    uint32_t node = chart->columns[column].node;
    return node == NO_ID ? 0 : chart->tracks->places[node].depth;
}

struct chart_box chart_box_at(const struct chart *chart, size_t column, uint32_t row)
{
    struct chart_box box = {NO_ID, column, column + 1};
    uint32_t height = chart_height(chart, column);
    if (row >= height)
        return box;
    for (box.node = chart->columns[column].node; height > row + 1; height--)
        box.node = calltree_at(&chart->tracks->analysis->tree, box.node)->parent;
    while (box.left > 0 &&
           tracks_is_under(chart->tracks, chart->columns[box.left - 1].node, box.node))
        box.left--;
    while (box.right < chart->ruler.columns &&
           tracks_is_under(chart->tracks, chart->columns[box.right].node, box.node))
        box.right++;
    return box;
}

struct interval chart_box_time(const struct chart *chart, struct chart_box box, bool *is_one)
{
    size_t last = chart->columns[box.right - 1].piece;
    struct interval time =
        tracks_stay(chart->tracks, chart->track, chart->columns[box.left].piece, box.node);
    *is_one = time.to >= tracks_piece(chart->tracks, chart->track, last).time.to;
    if (!*is_one)
        time.to = tracks_stay(chart->tracks, chart->track, last, box.node).to;
    return time;
}

enum run_state chart_box_state(const struct chart *chart, struct chart_box box)
{
    size_t counts[RUN_STATES] = {0};
    enum run_state most = STATE_NONE;
    for (size_t column = box.left; column < box.right; column++) {
        enum run_state state = chart->columns[column].state;
        most = ++counts[state] > counts[most] ? state : most;
    }
    return most;
}

void chart_choose_rows(const struct chart *chart, size_t most, uint32_t wanted,
                       struct chart_rows *rows)
{
    bool *chosen = allocate(chart->rows, sizeof *chosen);
    for (size_t count = 0; count < MIN(most, chart->rows); count++) {
        uint32_t best = NO_ID;
        for (uint32_t row = 0; row < chart->rows; row++) {
            if (!chosen[row] && (best == NO_ID || chart->interest[row] >= chart->interest[best]))
                best = row;
        }
        bool is_last = count + 1 == most;
        chosen[is_last && wanted < chart->rows && !chosen[wanted] ? wanted : best] = true;
    }
    rows->count = 0;
    for (uint32_t row = 0; row < chart->rows; row++) {
        if (chosen[row])
            ARRAY_PUSH(*rows, row);
    }
    free(chosen);
}
