#include "base/system/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "base/memory.h"

static volatile sig_atomic_t pending;
static volatile sig_atomic_t requested;

static void handle_signal(int number)
{
    pending = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = handle_signal};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        /* What nohup or a shell's background job has set to be ignored stays so. */
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void interrupt_catch_only_keyboard(void)
{
    sigset_t others;
    sigemptyset(&others);
    sigaddset(&others, SIGTERM);
    sigaddset(&others, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &others, NULL);
}

int interrupt_pending(void)
{
    return pending;
}

void interrupt_clear(void)
{
    pending = 0;
}

static void handle_request(int number)
{
    requested = number;
}

void interrupt_catch_requests(void)
{
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handle_request, .sa_flags = SA_RESTART},
              NULL);
}

bool interrupt_take_request(void)
{
    if (!requested)
        return false;
    requested = 0;
    return true;
}
