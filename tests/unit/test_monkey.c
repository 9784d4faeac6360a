/*
 * Random keys, clicks and sizes in every view, during loading and after it. It finds most under
 * the sanitizers.
 * MONKEY_SEEDS=N makes a longer run.
 */
#include "rig.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "output/writer.h"
#include "tui/commands/commands.h"
#include "tui/dispatch.h"
#include "tui/display.h"
#include "tui/keymap.h"
#include "tui/loading.h"

enum {
    SEEDS = 48,
    STEPS = 500,
};

/* The pipe has the name that load_text() gives its input. */
#define PIPE "test"
#define OTHER_PROFILE "other.folded"

struct monkey {
    struct rig rig;
    struct random random;
    int pipe; /* through which the profile arrives; -1 once it has */
    struct span unsent;
    unsigned views_seen; /* bits, set while there was something to show */
};

static uint32_t pick(struct monkey *monkey, size_t limit)
{
    return random_below(&monkey->random, (uint32_t)limit);
}

static void send(struct monkey *monkey, struct key key)
{
    struct browser *browser = &monkey->rig.browser;
    if (key.code == '/' && browser->prompt.question)
        return; /* no file name may lead out of the scratch folder */
    if (key.code == CONTROL('c') && monkey->pipe >= 0)
        return; /* the whole profile is needed at the end */
    dispatch_key(browser, key);
}

static void finish_loading(struct monkey *monkey)
{
    while (loader_busy(&monkey->rig.loader))
        loading_step(&monkey->rig.browser);
}

static void load_more(struct monkey *monkey)
{
    if (monkey->pipe >= 0 && monkey->unsent.length) {
        struct span piece = span_head(monkey->unsent, 1 + pick(monkey, 2000));
        assert_int_equal(write(monkey->pipe, piece.data, piece.length), piece.length);
        monkey->unsent = span_from(monkey->unsent, piece.length);
        monkey->rig.browser.loading.next_analysis = 0; /* so that the clock decides nothing */
        loading_step(&monkey->rig.browser);
        return;
    }
    if (monkey->pipe >= 0)
        close(monkey->pipe);
    monkey->pipe = -1;
    finish_loading(monkey);
}

static void type_phrase(struct monkey *monkey)
{
    static const char *const phrases[] = {
        "/walk\r",
        "/.\r",
        "/(\r",
        "/nothing\r",
        "&!walk2\r",
        "&hide .\r",
        "&hide app\r",
        "&show-from main\r",
        "&thread 42\r",
        "&cpu 1\r",
        "&time 0.01-0.02\r",
        "&time 50%-\r",
        "&time 999-\r",
        "w\025view.txt\ry",
        "w\025view.folded\ry",
        ("d" OTHER_PROFILE "\r"),
        "5H\r",
        "5 lll\r",
        "5 llld",
        "5f++>l\r",
        "5++<-p",
        "Wj\r",
        "W\rd",
        "uuuu",
    };
    for (const char *at = phrases[pick(monkey, COUNT_OF(phrases))]; *at; at++)
        send(monkey, (struct key){.code = (uint8_t)*at});
}

static void use_mouse(struct monkey *monkey)
{
    static const uint32_t codes[] = {INPUT_PRESS,   INPUT_PRESS,   INPUT_DOUBLE_PRESS,
                                     INPUT_DRAG,    INPUT_RELEASE, INPUT_WHEEL_DOWN,
                                     INPUT_WHEEL_UP};
    struct key key = {.code = codes[pick(monkey, COUNT_OF(codes))]};
    key.x = (int)pick(monkey, (size_t)monkey->rig.canvas.width + 2);
    key.y = (int)pick(monkey, (size_t)monkey->rig.canvas.height + 2);
    send(monkey, key);
}

/* Filters soon leave nothing, so an empty screen is mostly undone. */
static void press_key(struct monkey *monkey)
{
    static const uint32_t common[] = {INPUT_UP,    INPUT_DOWN,   INPUT_LEFT, INPUT_RIGHT,
                                      INPUT_ENTER, INPUT_ESCAPE, ' ',        'H'};
    uint32_t code = action_at((enum action)pick(monkey, ACTIONS))->keys[0];
    if (pick(monkey, 2))
        code = common[pick(monkey, COUNT_OF(common))];
    if (!browser_has_graph(&monkey->rig.browser) && pick(monkey, 2))
        code = 'u';
    send(monkey, (struct key){.code = code});
}

static void check_screen(const struct canvas *canvas)
{
    size_t unprintable = 0;
    size_t inked = 0;
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        unprintable += canvas->cells[i].code > 0 && canvas->cells[i].code < ' ';
        inked += canvas->cells[i].code > ' ';
    }
    assert_int_equal(unprintable, 0);
    assert_true(inked > 0);
}

/* A function under the cursor is one that the filters have left. */
static void check_cursor(struct monkey *monkey)
{
    struct browser *browser = &monkey->rig.browser;
    const struct view *view = browser_view(browser);
    display_prepare(browser);
    if (!browser_has_graph(browser))
        return;
    monkey->views_seen |= 1U << browser->scene.show.view;
    uint32_t name = view->function ? view->function(browser_state(browser)) : NO_ID;
    /* The timeline goes on marking a function that is absent from the chosen time. */
    if (name != NO_ID && browser->scene.show.view != VIEW_TIMELINE)
        assert_non_null(functions_find(&browser->scene.answer.analysis.functions, name));
}

/* The scene keeps some measurements from one query to the next, which must not show. */
static void check_evidence(const struct scene *scene)
{
    if (!scene->answer.ready)
        return;
    struct evidence fresh;
    evidence_build(&fresh, &scene->answer.analysis);
    assert_int_equal(scene->answer.evidence.diagnostics.count, fresh.diagnostics.count);
    for (size_t i = 0; i < fresh.diagnostics.count; i++)
        assert_string_equal(scene->answer.evidence.diagnostics.items[i].finding,
                            fresh.diagnostics.items[i].finding);
    evidence_free(&fresh);
}

static void step(struct monkey *monkey)
{
    struct rig *rig = &monkey->rig;
    uint32_t choice = pick(monkey, 23);
    if (choice == 0) {
        int width = 1 + (int)pick(monkey, 220);
        rig_draw(rig, width, 1 + (int)pick(monkey, 60));
    } else if (choice == 1) {
        type_phrase(monkey);
    } else if (choice < 5) {
        load_more(monkey);
    } else if (choice < 9) {
        use_mouse(monkey);
    } else {
        press_key(monkey);
    }
    /* Keys that arrive together are not drawn one by one. */
    if (pick(monkey, 3) == 0)
        return;
    rig_draw(rig, rig->canvas.width, rig->canvas.height);
    check_screen(&rig->canvas);
    check_cursor(monkey);
}

/* Two threads that run, wait and wake each other. */
static void append_waits(struct buffer *out, struct random random)
{
    double time = 100;
    buffer_add(out, "# event : name = switch-out, , type = 1\n");
    for (int turn = 0; turn < 80; turn++) {
        int tid = 42 + turn % 2;
        const char *events[] = {"1000 cpu-clock:", "1 sched:sched_waking: comm=app pid=42 prio=120",
                                "1 switch-out:"};
        buffer_printf(out, "app 41/%d [001] %.6f: PERF_RECORD_SWITCH IN\n", tid, time);
        for (size_t i = 0; i < COUNT_OF(events); i++) {
            time += (1 + random_below(&random, 3000)) / 1e6;
            buffer_printf(out, "app 41/%d [001] %.6f: %s\n", tid, time, events[i]);
            for (uint32_t depth = random_below(&random, 4); depth > 0; depth--)
                buffer_printf(out, "\t1 %s (/bin/app)\n",
                              random_name(random_below(&random, RANDOM_NAMES)));
            buffer_add(out, "\t2 main (/bin/app)\n\n");
        }
        buffer_printf(out, "app 41/%d [001] %.6f: PERF_RECORD_SWITCH OUT%s\n", tid, time,
                      random_below(&random, 4) ? "" : " preempt");
    }
}

/* Mostly with times, which for every other seed span seconds. */
static void append_profile(struct buffer *out, uint64_t seed, uint64_t kind)
{
    struct random_profile profile = random_profile(seed);
    if (kind % 4 == 3) {
        random_append_folded(out, &profile);
        return;
    }
    if (kind % 4 == 2) {
        append_waits(out, (struct random){seed});
        return;
    }
    random_append_perf(out, &profile);
    if (kind % 2)
        buffer_add(out, "swapper 0/0 [001] 102.5: 9 cycles:\n\t1 do_idle ([kernel.kallsyms])\n\n"
                        "job 7/7 [000] 104.0: 9 cycles:\n\t1 \033[2J (/bin/job)\n\n"
                        "job 7/7 [000] 104.1: 9 faults:\n\t1 [unknown] (/bin/job)\n\n");
}

/* Appends Evidence and the folded stacks. */
static void describe(struct buffer *out, const struct scene *scene)
{
    static const enum output outputs[] = {OUTPUT_INFO, OUTPUT_INFO_JSON, OUTPUT_FOLDED};
    struct content content = {.analysis = &scene->answer.analysis,
                              .show = &(struct presentation){0}};
    assert_true(scene->answer.ready);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_true(output_write(outputs[i], "result", &content, NULL, &(struct error){""}));
        int file = open("result", O_RDONLY | O_CLOEXEC);
        append_file(out, file);
        close(file);
    }
}

/* Compares with a browser that has loaded the same and seen no key. */
static void check_undone(struct monkey *monkey, struct span base, struct span text)
{
    struct browser *browser = &monkey->rig.browser;
    while (monkey->pipe >= 0 || loader_busy(browser->loader))
        load_more(monkey);
    if (browser->loader->builder.frozen)
        command_freeze(browser);
    do
        check_evidence(&browser->scene);
    while (browser_undo(browser));

    struct rig fresh;
    struct buffer results[2] = {{0}};
    rig_open_pair(&fresh, base, text, (struct presentation){0}, 80);
    describe(&results[0], &browser->scene);
    describe(&results[1], &fresh.browser.scene);
    assert_string_equal(buffer_string(&results[0]), buffer_string(&results[1]));
    rig_close(&fresh);
    buffer_free(&results[0]);
    buffer_free(&results[1]);
}

static unsigned run_seed(uint64_t seed, bool comparing)
{
    struct buffer base = {0};
    struct buffer text = {0};
    append_profile(&text, seed, seed / VIEWS);
    if (comparing)
        append_profile(&base, seed + 1, seed / VIEWS);
    struct monkey monkey = {
        .random = {seed}, .pipe = open(PIPE, O_RDWR | O_CLOEXEC), .unsent = buffer_span(&text)};
    rig_start(&monkey.rig, buffer_span(&base),
              (struct presentation){.view = (enum view_id)(seed % VIEWS)});
    loader_add(&monkey.rig.loader, PIPE, SIDE_MAIN);
    monkey.rig.canvas.depth = seed % 5 ? COLORS_256 : COLORS_NONE;
    rig_draw(&monkey.rig, 80, 10);

    for (int i = 0; i < STEPS; i++)
        step(&monkey);
    check_undone(&monkey, buffer_span(&base), buffer_span(&text));
    rig_close(&monkey.rig);
    buffer_free(&base);
    buffer_free(&text);
    return monkey.views_seen;
}

static void run_seeds(bool comparing)
{
    uint64_t seeds = SEEDS;
    if (getenv("MONKEY_SEEDS"))
        assert_true(span_to_u64(span_of(getenv("MONKEY_SEEDS")), &seeds));
    unsigned views_seen = 0;
    for (uint64_t seed = 0; seed < seeds; seed++)
        views_seen |= run_seed(seed, comparing);
    assert_int_equal(views_seen, (1U << VIEWS) - 1);
}

TEST(any_input_leaves_a_sound_screen_and_can_be_undone)
{
    run_seeds(false);
}

TEST(so_it_does_in_a_comparison)
{
    run_seeds(true);
}

static char scratch[] = "/tmp/ncflame-monkey-XXXXXX";

static int enter_scratch(void **state)
{
    (void)state;
    FILE *file = mkdtemp(scratch) && chdir(scratch) == 0 ? fopen(OTHER_PROFILE, "we") : NULL;
    if (!file)
        return -1;
    /* It has things to warn of: an unknown symbol, a junk line and a second event. */
    fputs("app 1/1 1.0: 70000 cycles:\n\t1 [unknown] (/bin/other)\n\t2 main (/bin/app)\n\n"
          "junk\n"
          "app 1/1 1.1: 7 misses:\n\t1 walk (/bin/app)\n\t2 main (/bin/app)\n\n",
          file);
    return fclose(file) || mkfifo(PIPE, 0600);
}

static int remove_scratch(void **state)
{
    (void)state;
    DIR *folder = opendir(scratch);
    if (!folder)
        return -1;
    for (struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    return rmdir(scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_input_leaves_a_sound_screen_and_can_be_undone),
        cmocka_unit_test(so_it_does_in_a_comparison),
    };
    text_set_locale();
    return cmocka_run_group_tests(tests, enter_scratch, remove_scratch);
}
