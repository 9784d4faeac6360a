/* The tracer and a program that execs from a thread must not wait for each other. */
#include "support.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/proc.h"
#include "record/samplers/tracing.h"

enum {
    TIMEOUT_SECONDS = 60,
};

struct program {
    pid_t pid;
    int ids[2]; /* a pipe, by which its threads tell theirs */
    int go[2];
    bool has_seized_bystander;
    bool has_seized_replacement;
};

static void tell_id(const struct program *program)
{
    pid_t tid = (pid_t)syscall(SYS_gettid);
    if (write(program->ids[1], &tid, sizeof tid) != sizeof tid)
        abort();
}

static pid_t hear_id(const struct program *program)
{
    pid_t tid = 0;
    return read(program->ids[0], &tid, sizeof tid) == sizeof tid ? tid : 0;
}

static void *leave(void *argument)
{
    const struct program *program = argument;
    tell_id(program);
    if (read(program->go[0], &(char){0}, 1) == 1)
        execlp("sleep", "sleep", "60", NULL);
    abort();
}

static void *stand_by(void *argument)
{
    pthread_t leaver;
    tell_id(argument);
    pthread_create(&leaver, NULL, leave, argument);
    pthread_join(leaver, NULL);
    return NULL;
}

static void start(struct program *program)
{
    assert_true(pipe(program->ids) == 0 && pipe(program->go) == 0);
    program->pid = fork();
    assert_true(program->pid >= 0);
    if (program->pid > 0)
        return;
    pthread_t bystander;
    pthread_create(&bystander, NULL, stand_by, program);
    pthread_join(bystander, NULL);
    abort();
}

/* Seizes the leaver while its exec waits for the bystander to be collected. */
static void *trace(void *argument)
{
    struct program *program = argument;
    pid_t bystander = hear_id(program);
    pid_t leaver = hear_id(program);
    program->has_seized_bystander = tracing_seize(bystander, 0);
    if (write(program->go[1], "", 1) != 1)
        return NULL;
    while (proc_stat(program->pid, bystander).state != 'Z')
        poll(NULL, 0, 1);
    tracing_seize(leaver, 0);
    program->has_seized_replacement = tracing_seize(program->pid, 0);
    return NULL;
}

TEST(a_thread_may_be_seized_as_it_execs)
{
    struct program program = {0};
    start(&program);
    alarm(TIMEOUT_SECONDS);
    tracing_run(trace, &program);
    kill(program.pid, SIGKILL);
    waitpid(program.pid, NULL, 0);
    assert_true(program.has_seized_bystander);
    assert_true(program.has_seized_replacement);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_may_be_seized_as_it_execs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
