/* However a thread fails, the terminal is restored, and nothing is drawn on it afterwards. */
#include "support.h"

#include <alloca.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/system/thread.h"
#include "tui/term/screen.h"

enum {
    MOST_WORKERS = 4,
    ROUNDS = 5,
    TIMEOUT_SECONDS = 30,
    SETUP_FAILED = 2,
};

struct failure {
    void (*cause)(void);
    unsigned workers; /* that fail together; with none, the main thread does */
    pthread_barrier_t start;
};

static void write_to_protected_page(void)
{
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void write_past_end_of_file(void)
{
    *(volatile char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0) = 1;
}

static void overflow_stack(void)
{
    for (;;)
        *(volatile char *)alloca(256) = 1;
}

static void *fail_in_worker(void *argument)
{
    struct failure *failure = argument;
    pthread_barrier_wait(&failure->start);
    failure->cause();
    return NULL;
}

static void draw(struct screen *screen, struct canvas *canvas, uint32_t letter)
{
    screen_fit(screen, canvas);
    for (int i = 0; i < canvas->width * canvas->height; i++)
        canvas->cells[i].code = letter;
    screen_show(screen, canvas, (struct caret){0});
}

static _Noreturn void draw_until_failure(int terminal, struct failure *failure)
{
    /* The handlers of cmocka and the sanitizers would be left in place. */
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    signal(SIGABRT, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    alarm(TIMEOUT_SECONDS);
    dup2(terminal, STDERR_FILENO);
    setenv("TERM", "xterm-256color", true);

    struct error error;
    struct screen *screen = screen_open(terminal, true, true, &error);
    if (!screen)
        _exit(SETUP_FAILED);
    struct canvas canvas = {0};
    draw(screen, &canvas, '#');
    if (failure->workers == 0)
        failure->cause();
    pthread_barrier_init(&failure->start, NULL, failure->workers + 1);
    for (unsigned i = 0; i < failure->workers; i++) {
        pthread_t thread;
        if (!thread_start(&thread, fail_in_worker, failure))
            _exit(SETUP_FAILED);
    }
    pthread_barrier_wait(&failure->start);
    for (;;) {
        draw(screen, &canvas, '@');
        draw(screen, &canvas, '#');
    }
}

/* Runs a child on a pseudo-terminal, checks its modes afterwards, and returns its wait status. */
static int run_child(struct failure failure, struct buffer *output)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(master >= 0 && unlockpt(master) == 0);
    int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    struct termios before = {0};
    assert_int_equal(tcgetattr(terminal, &before), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        draw_until_failure(terminal, &failure);
    close(terminal);
    for (ssize_t got; (got = read(master, buffer_reserve(output, 4096), 4096)) > 0;)
        output->length += (size_t)got;
    int status = 0;
    waitpid(child, &status, 0);
    struct termios after = {0};
    assert_int_equal(tcgetattr(master, &after), 0);
    close(master);
    assert_int_equal(after.c_lflag, before.c_lflag);
    assert_int_equal(after.c_iflag, before.c_iflag);
    assert_int_equal(after.c_oflag, before.c_oflag);
    return status;
}

/* Checks that the screen was restored for good, and returns what was written after that. */
static struct span after_restoring(struct span output)
{
    assert_true(span_contains(span_from(output, span_find(output, "\033[?1000l")), "\033[?25h"));
    struct span rest = span_from(output, span_find(output, "\033[?1049l"));
    assert_true(rest.length > 0);
    assert_false(span_contains(rest, "\033[?1049h"));
    assert_false(span_contains(rest, "#") || span_contains(rest, "@"));
    return rest;
}

/* `number` is the signal that must end the process, or 0 for a message and status 1. */
static void check_once(struct failure failure, int number)
{
    struct buffer output = {0};
    int status = run_child(failure, &output);
    struct span rest = after_restoring(buffer_span(&output));
    if (number) {
        assert_true(WIFSIGNALED(status));
        assert_int_equal(WTERMSIG(status), number);
    } else {
        assert_true(WIFEXITED(status));
        assert_int_equal(WEXITSTATUS(status), 1);
        struct span message = span_from(rest, span_find(rest, "ncflame: out of memory"));
        assert_true(span_ends(span_take_line(&message), "or load less"));
        assert_span(message, "");
    }
    buffer_free(&output);
}

static void check(void (*cause)(void), int number)
{
    static const unsigned workers[] = {1, MOST_WORKERS, 0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(workers); i++)
            check_once((struct failure){.cause = cause, .workers = workers[i]}, number);
    }
}

TEST(a_segmentation_fault)
{
    check(write_to_protected_page, SIGSEGV);
}

TEST(a_bus_error)
{
    check(write_past_end_of_file, SIGBUS);
}

TEST(an_abort)
{
    check(abort, SIGABRT);
}

TEST(a_stack_overflow)
{
    check(overflow_stack, SIGSEGV);
}

TEST(lack_of_memory)
{
    check(memory_exhausted, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_segmentation_fault),
        cmocka_unit_test(a_bus_error),
        cmocka_unit_test(an_abort),
        cmocka_unit_test(a_stack_overflow),
        cmocka_unit_test(lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
