#include "base/system/thread.h"

#include "base/memory.h"
#include "base/system/fatal.h"

#define STACK_SIZE ((size_t)512 * 1024)

struct task {
    void *(*run)(void *);
    void *argument;
};

static void *run_with_signal_stack(void *argument)
{
    struct task task = *(struct task *)argument;
    free(argument);
    char stack[FATAL_STACK_SIZE];
    stack_t old;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &old);
    void *result = task.run(task.argument);
    sigaltstack(&old, NULL);
    return result;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    struct task *task = allocate(1, sizeof *task);
    *task = (struct task){run, argument};
    sigset_t blocked;
    sigset_t old;
    sigfillset(&blocked);
    fatal_remove_signals(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &old);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE + FATAL_STACK_SIZE);
    bool started = pthread_create(thread, &attributes, run_with_signal_stack, task) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (!started)
        free(task);
    return started;
}
