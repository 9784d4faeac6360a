/*
 * Waits for a fast timer's signal in epoll_pwait(), for argv[1] milliseconds of CPU time. Each call
 * must end with EINTR after just one signal.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t handled;
static volatile sig_atomic_t latest;

/* Built with -O2, this leaves its argument in x0. */
static void count(int number)
{
    handled++;
    latest = number;
}

/* A call that is repeated with the signal's number for its descriptor finds an event there. */
static void lay_trap(void)
{
    dup2(epoll_create1(0), SIGALRM);
    epoll_ctl(SIGALRM, EPOLL_CTL_ADD, eventfd(1, 0), &(struct epoll_event){.events = EPOLLIN});
}

int main(int argc, char **argv)
{
    int poller = epoll_create1(0);
    sigset_t blocked;
    sigset_t usual;
    if (argc != 2)
        return 2;
    lay_trap();
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGALRM);
    sigprocmask(SIG_BLOCK, &blocked, &usual);
    signal(SIGALRM, count);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);

    int strays = 0;
    int missed = 0;
    while (clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000)) {
        struct epoll_event event;
        handled = 0;
        strays += epoll_pwait(poller, &event, 1, -1, &usual) >= 0 || errno != EINTR;
        missed += handled > 1;
    }
    printf("%d calls went astray, %d outlasted a signal\n", strays, missed);
    return 0;
}
