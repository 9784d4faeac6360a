/*
 * Two threads deadlock, and others wait for ever, each in another part of the C library. With an
 * argument, the program ends that many milliseconds later.
 */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t b = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;
static volatile long sink; /* keeps calls from becoming jumps */

static FRAME void take(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both);
    sink += pthread_mutex_lock(second);
}

static void *forward(void *unused)
{
    take(&a, &b);
    return unused;
}

static void *backward(void *unused)
{
    take(&b, &a);
    return unused;
}

static void *reader(void *unused)
{
    int ends[2];
    if (pipe(ends) == 0)
        sink += fgetc(fdopen(ends[0], "r"));
    return unused;
}

static void *poller(void *unused)
{
    struct epoll_event event;
    sink += epoll_wait(epoll_create1(0), &event, 1, -1);
    return unused;
}

static void *listener(void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t news = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    while (pthread_cond_wait(&news, &lock) == 0)
        sink++;
    return unused;
}

/* syscall() is a leaf, whose caller is only in the link register. */
static FRAME void idle(void)
{
    sink += syscall(SYS_ppoll, NULL, 0, NULL, NULL);
}

static void *idler(void *unused)
{
    idle();
    return unused;
}

/* Nothing on the stack names this function, as it was called through a pointer. */
static void *nameless(void *unused)
{
    sink += syscall(SYS_pselect6, 0, NULL, NULL, NULL, NULL, NULL);
    return unused;
}

static FRAME void nap(int milliseconds)
{
    sink += poll(NULL, 0, milliseconds);
}

int main(int argc, char **argv)
{
    void *(*const starts[])(void *) = {forward,  backward, reader,  poller,
                                       listener, idler,    nameless};
    pthread_t thread;
    pthread_barrier_init(&both, NULL, 2);
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        pthread_create(&thread, NULL, starts[i], NULL);
    nap(argc > 1 ? (int)strtol(argv[1], NULL, 10) : -1);
    return 0;
}
