/* The browser, driven by keys without a terminal. */
#include "rig.h"

#include "base/text.h"
#include "tui/dispatch.h"
#include "tui/widgets/flame_pane.h"

/* The state of the flame view starts with its pane. */
static const struct navigator *navigator_of(const struct rig *rig)
{
    const struct flame_pane *pane = rig->browser.states[VIEW_FLAME];
    return &pane->nav;
}

/* Notes the stack under the cursor, if it is on a frame. Returns whether it is. */
static bool note_cursor(struct rig *rig)
{
    const struct view *view = browser_view(&rig->browser);
    if (view->function(browser_state(&rig->browser)) == NO_ID)
        return false;
    struct selected_stack at = view->stack(browser_state(&rig->browser));
    struct buffer stack = {0};
    graph_append_stack(&stack, at.graph, at.node, ";");
    strings_intern(&rig->seen, buffer_span(&stack));
    buffer_free(&stack);
    return true;
}

static void check_all_seen(const struct rig *rig)
{
    assert_int_equal(strings_count(&rig->seen),
                     calltree_count(&rig->browser.scene.answer.analysis.tree) - 1);
}

/* Presses a key, and returns whether that moved the cursor or the zoom. */
static bool moves(struct rig *rig, uint32_t code)
{
    const struct navigator *nav = navigator_of(rig);
    uint32_t cursor = nav->cursor;
    uint32_t box = nav->box;
    rig_press(rig, code);
    return nav->cursor != cursor || nav->box != box;
}

/* Goes from the base of the zoom to the first box on it. False if there is none. */
static bool go_to_first_child(struct rig *rig)
{
    while (navigator_of(rig)->box != 0)
        assert_true(moves(rig, INPUT_DOWN));
    if (!moves(rig, INPUT_UP))
        return false;
    while (moves(rig, INPUT_LEFT))
        continue;
    return true;
}

/* Zooms into every box in turn, depth first, with nothing but arrows, Enter and Esc. */
static void explore(struct rig *rig)
{
    bool on_new_box = go_to_first_child(rig);
    for (int depth = 0; on_new_box || depth > 0;) {
        if (on_new_box) {
            note_cursor(rig);
            rig_press(rig, INPUT_ENTER);
            assert_in_range(++depth, 1, 100);
            on_new_box = go_to_first_child(rig);
        } else {
            rig_press(rig, INPUT_ESCAPE);
            depth--;
            on_new_box = moves(rig, INPUT_RIGHT);
        }
    }
}

TEST(arrows_and_enter_reach_every_node)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct presentation show = {.chains = CHAINS_SHOW};
        show.order = seed % 2 ? ORDER_NAME : ORDER_WEIGHT;
        struct rig rig;
        rig_open_random(&rig, seed, show, LEAST_WIDTH + (int)seed);
        explore(&rig);
        check_all_seen(&rig);
        rig_close(&rig);
    }
}

TEST(so_they_do_among_a_thousand_siblings)
{
    struct buffer text = {0};
    struct rig rig;
    buffer_add(&text, "main;heavy 1000000000\n");
    for (int i = 0; i < 1000; i++)
        buffer_printf(&text, "main;f%d;leaf %d\n", i, 1 + i % 3);
    rig_open(&rig, buffer_span(&text), (struct presentation){0}, LEAST_WIDTH);
    explore(&rig);
    check_all_seen(&rig);
    rig_close(&rig);
    buffer_free(&text);
}

TEST(stepping_through_a_search_reaches_every_node)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct presentation show = {.chains = CHAINS_SHOW, .search = "."};
        struct rig rig;
        rig_open_random(&rig, seed, show, LEAST_WIDTH + (int)seed);
        for (uint32_t i = 1; i < calltree_count(&rig.browser.scene.answer.analysis.tree); i++) {
            rig_press(&rig, seed % 2 ? 'n' : 'N');
            assert_true(note_cursor(&rig));
        }
        check_all_seen(&rig);
        rig_close(&rig);
    }
}

static struct key random_key(struct random *random, const struct canvas *canvas)
{
    static const uint32_t codes[] = {
        INPUT_UP,
        INPUT_UP,
        INPUT_UP,
        INPUT_DOWN,
        INPUT_LEFT,
        INPUT_RIGHT,
        INPUT_RIGHT,
        INPUT_ENTER,
        INPUT_ENTER,
        INPUT_ESCAPE,
        INPUT_PAGE_UP,
        INPUT_PAGE_DOWN,
        INPUT_WHEEL_UP,
        INPUT_PRESS,
        INPUT_DOUBLE_PRESS,
        'g',
        'G',
        '0',
        'H',
        '/',
        '*',
        'n',
        'N',
        's',
        'i',
        'r',
        'C',
        'c',
        'o',
    };
    struct key key = {.code = codes[random_below(random, COUNT_OF(codes))]};
    key.x = (int)random_below(random, (uint32_t)canvas->width);
    key.y = 1 + (int)random_below(random, (uint32_t)canvas->height - 1); /* not on the tabs */
    return key;
}

static void check_cursor_is_in_sight(struct rig *rig)
{
    const struct navigator *nav = navigator_of(rig);
    assert_true(zoom_contains(nav->graph, nav->zoom, nav->cursor));
    assert_in_range(navigator_box(nav)->row, nav->scroll,
                    nav->scroll + (uint32_t)rig->browser.region.height - 1);
}

TEST(no_keys_or_sizes_lose_the_cursor)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct random random = {seed};
        struct rig rig;
        rig_open_random(&rig, seed, (struct presentation){0}, 80);
        for (int step = 0; step < 300; step++) {
            bool resize = random_below(&random, 10) == 0;
            dispatch_key(&rig.browser, random_key(&random, &rig.canvas));
            rig_draw(&rig, resize ? LEAST_WIDTH + (int)random_below(&random, 80) : rig.canvas.width,
                     resize ? LEAST_HEIGHT + (int)random_below(&random, 15) : rig.canvas.height);
            check_cursor_is_in_sight(&rig);
        }
        rig_close(&rig);
    }
}

/* The picture as text, with the message cleared. */
static void append_picture(struct buffer *out, struct rig *rig)
{
    rig->browser.scene.message.text.length = 0;
    rig_draw(rig, 100, 24);
    for (int y = 0; y < rig->canvas.height; y++)
        canvas_append_row(out, &rig->canvas, y, false);
}

static void check_picture(struct rig *rig, struct buffer *expected)
{
    struct buffer picture = {0};
    append_picture(&picture, rig);
    assert_span(buffer_span(&picture), buffer_string(expected));
    buffer_free(&picture);
}

/* Cancels once, at a chosen report. */
struct countdown {
    struct progress progress;
    int reports;
};

static bool count_down(struct progress *progress, double share, bool can_fail)
{
    (void)share;
    return !can_fail || ((struct countdown *)progress)->reports-- != 0;
}

TEST(a_change_that_is_cancelled_at_any_stage_changes_nothing)
{
    struct rig rig;
    struct buffer before = {0};
    rig_open_pair(&rig, SPAN("a;b;b 5\na;c 7\n"), SPAN("a;b;b 50\na;d 7\n"),
                  (struct presentation){0}, 80);
    append_picture(&before, &rig);
    struct countdown countdown = {{count_down}, 0};
    rig.browser.progress = &countdown.progress;
    int stages = 0;
    for (;; stages++) {
        countdown.reports = stages;
        rig_press(&rig, 'R');
        if (rig.browser.undo.count)
            break;
        assert_span(buffer_span(&rig.browser.scene.message.text), CANCELLED);
        check_picture(&rig, &before);
    }
    assert_true(stages >= 8);
    buffer_free(&before);
    rig_close(&rig);
}

TEST(turning_the_graph_without_a_new_analysis_gives_the_same_picture)
{
    static const char *const scripts[] = {"r",  "rr",  "ru",  "rru",  "rruu",
                                          "Rr", "rRr", "rRu", "rRuu", "RruR"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct rig rig;
        struct buffer quick = {0};
        rig_open_random(&rig, i, (struct presentation){0}, 100);
        for (const char *key = scripts[i]; *key; key++)
            rig_press(&rig, (uint8_t)*key);
        append_picture(&quick, &rig);
        assert_true(browser_analyse(&rig.browser, TASK_SHOW));
        check_picture(&rig, &quick);
        buffer_free(&quick);
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrows_and_enter_reach_every_node),
        cmocka_unit_test(so_they_do_among_a_thousand_siblings),
        cmocka_unit_test(stepping_through_a_search_reaches_every_node),
        cmocka_unit_test(no_keys_or_sizes_lose_the_cursor),
        cmocka_unit_test(a_change_that_is_cancelled_at_any_stage_changes_nothing),
        cmocka_unit_test(turning_the_graph_without_a_new_analysis_gives_the_same_picture),
    };
    text_set_locale();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
