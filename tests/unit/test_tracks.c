/* The index by thread and time, and the flame chart, against walks over every piece. */
#include "support.h"

#include "layout/chart.h"

enum {
    SEEDS = 20,
    TURNS = 400,
    TRIALS = 200,
};

/* Two threads whose stacks stay the same for long stretches, which span several blocks. */
static void open_random_waits(struct fixture *fixture, struct random *random)
{
    struct buffer text = {0};
    buffer_add(&text, "# event : name = switch-out, , type = 1\n");
    const char *caller = "first";
    for (int turn = 0, time = 0; turn < TURNS; turn++) {
        int tid = 42 + turn % 2;
        caller = random_below(random, 60) ? caller : random_name(random_below(random, 3));
        buffer_printf(&text, "app 41/%d 100.%06d: PERF_RECORD_SWITCH IN\n", tid, time);
        for (int i = 0; i < 2; i++) {
            time += 1 + (int)random_below(random, 999);
            buffer_printf(&text, "app 41/%d 100.%06d: 1 %s:\n\t1 %s (/a)\n\t2 %s (/a)\n\n", tid,
                          time, i ? "switch-out" : "cpu-clock", i ? "nap" : "work", caller);
        }
        buffer_printf(&text, "app 41/%d 100.%06d: PERF_RECORD_SWITCH OUT\n", tid, time);
    }
    fixture_open(fixture, buffer_span(&text), NULL);
    assert_true(fixture->analysis.selection.intervals);
    buffer_free(&text);
}

static struct interval random_interval(const struct tracks *tracks, struct random *random)
{
    int64_t from = random_below(random, (uint32_t)tracks->whole.to);
    return (struct interval){from,
                             from + 1 + random_below(random, (uint32_t)(tracks->whole.to - from))};
}

static void check_tally(const struct tracks *tracks, const struct track *track,
                        struct random *random)
{
    struct interval time = random_interval(tracks, random);
    struct tally expected = {0};
    for (size_t i = track->first; i < track->end; i++) {
        struct piece piece = tracks_piece(tracks, track, i);
        expected.in_state[piece.state] += (uint64_t)interval_overlap(piece.time, time);
    }
    struct tally tally = tracks_within(tracks, track, time);
    assert_memory_equal(&tally, &expected, sizeof tally);
    assert_true(tally_total(&tally) <= (uint64_t)interval_length(time));
}

static bool is_under(const struct calltree *tree, uint32_t node, uint32_t caller)
{
    while (node > caller)
        node = calltree_at(tree, node)->parent;
    return node == caller;
}

static void check_stay(const struct tracks *tracks, const struct track *track,
                       struct random *random)
{
    const struct calltree *tree = &tracks->analysis->tree;
    size_t piece = track->first + random_below(random, (uint32_t)(track->end - track->first));
    uint32_t node = tracks_piece(tracks, track, piece).node;
    for (uint32_t up = random_below(random, 3); up > 0; up--)
        node = calltree_at(tree, node)->parent;
    size_t first = piece;
    size_t last = piece;
    while (first > track->first &&
           is_under(tree, tracks_piece(tracks, track, first - 1).node, node))
        first--;
    while (last + 1 < track->end &&
           is_under(tree, tracks_piece(tracks, track, last + 1).node, node))
        last++;
    struct interval stay = tracks_stay(tracks, track, piece, node);
    assert_int_equal(stay.from, tracks_piece(tracks, track, first).time.from);
    assert_int_equal(stay.to, tracks_piece(tracks, track, last).time.to);
}

/* The columns are so narrow that every piece is counted, and none is probed. */
static void check_chart(const struct tracks *tracks, const struct track *track,
                        struct random *random)
{
    int64_t from = random_interval(tracks, random).from;
    struct ruler ruler = {{from, from + 5000000}, 5};
    struct chart chart;
    chart_build(&chart, tracks, track, ruler);
    for (size_t column = 0; column < ruler.columns; column++) {
        uint32_t node = chart.columns[column].node;
        int64_t all = 0;
        int64_t under = 0;
        for (size_t i = track->first; node != NO_ID && i < track->end; i++) {
            struct piece piece = tracks_piece(tracks, track, i);
            int64_t part = interval_overlap(piece.time, ruler_column(ruler, column));
            all += part;
            under += is_under(&tracks->analysis->tree, piece.node, node) ? part : 0;
        }
        assert_true(node == NO_ID || (all > 0 && under * 2 >= all));
    }
    chart_free(&chart);
}

static void check_random_tracks(void (*check)(const struct tracks *, const struct track *,
                                              struct random *))
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {seed};
        struct fixture fixture;
        struct tracks tracks;
        open_random_waits(&fixture, &random);
        tracks_build(&tracks, &fixture.analysis);
        assert_int_equal(tracks.list.count, 2);
        for (size_t trial = 0; trial < TRIALS; trial++)
            check(&tracks, &tracks.list.items[trial % 2], &random);
        tracks_free(&tracks);
        fixture_close(&fixture);
    }
}

TEST(a_range_clips_running_and_waiting)
{
    check_random_tracks(check_tally);
}

TEST(a_stay_ends_where_the_thread_leaves_the_function)
{
    check_random_tracks(check_stay);
}

TEST(a_column_shows_what_held_for_half_of_its_time)
{
    check_random_tracks(check_chart);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_clips_running_and_waiting),
        cmocka_unit_test(a_stay_ends_where_the_thread_leaves_the_function),
        cmocka_unit_test(a_column_shows_what_held_for_half_of_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
