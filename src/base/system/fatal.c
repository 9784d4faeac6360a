/*
 * A failing worker does not run the cleanup itself, because the main thread would go on drawing
 * during and after it. It signals the main thread, waits, and then ends the process, so that a core
 * dump shows the thread that failed.
 */
#include "base/system/fatal.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/system/clock.h"
#include "base/system/descriptor.h"

#define CLEANUP_SIGNAL SIGRTMIN

enum {
    TIMEOUT_MS = 5000 /* the cleanup may need a lock that the failed thread holds */
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT, SIGXCPU};

static pthread_t main_thread;
static void (*_Atomic registered_cleanup)(void);
static const char *_Atomic temporary_path;
static atomic_bool failing;
static atomic_bool cleaned_up;

/* Waits until `done` is set, if it is not NULL, or until the timeout. */
static void wait_for(const atomic_bool *done)
{
    for (int64_t end = clock_ms() + TIMEOUT_MS; !(done && *done) && clock_ms() < end;)
        poll(NULL, 0, 1);
}

static void handle_cleanup_signal(int number)
{
    (void)number;
    if (!failing)
        return;
    registered_cleanup();
    cleaned_up = true;
    for (;;)
        pause();
}

static void clean_up(void)
{
    const char *temporary = temporary_path;
    if (temporary)
        unlink(temporary);
    if (atomic_exchange(&failing, true)) {
        wait_for(NULL); /* the first thread to fail ends the process */
    } else if (registered_cleanup && pthread_equal(pthread_self(), main_thread)) {
        registered_cleanup();
    } else if (registered_cleanup) {
        pthread_kill(main_thread, CLEANUP_SIGNAL);
        wait_for(&cleaned_up);
    }
}

static void handle_fatal_signal(int number)
{
    clean_up();
    signal(number, SIG_DFL);
    raise(number);
}

void fatal_set_cleanup(void (*cleanup)(void))
{
    static char stack[FATAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = handle_cleanup_signal, .sa_flags = SA_ONSTACK};
    sigaction(CLEANUP_SIGNAL, &action, NULL);
    main_thread = pthread_self();
    registered_cleanup = cleanup;

    action.sa_handler = handle_fatal_signal;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        /* An ignored signal stays ignored, and a sanitizer keeps its handlers. */
        struct sigaction old;
        if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static void handle_bus_error(int number, siginfo_t *cause, void *context)
{
    (void)context;
    char *page = (char *)cause->si_addr - (uintptr_t)cause->si_addr % (size_t)getpagesize();
    if (cause->si_code != BUS_ADRERR ||
        mmap(page, 1, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
            MAP_FAILED)
        handle_fatal_signal(number);
}

void fatal_survive_truncation(void)
{
    struct sigaction action = {.sa_sigaction = handle_bus_error,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGBUS, &action, NULL);
}

void fatal_set_temporary(const char *path)
{
    temporary_path = path;
}

void fatal_remove_signals(sigset_t *mask)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigdelset(mask, fatal_signals[i]);
}

void fatal_exit(const char *message)
{
    clean_up();
    /* Without stdio and exit handlers: the main thread may have been stopped holding a lock. */
    write_all(STDERR_FILENO, span_of(message));
    _exit(EXIT_FAILURE);
}
