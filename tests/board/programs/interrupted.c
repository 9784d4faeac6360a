/*
 * Each thread repeats a call that fails with EINTR after a stop, and sends itself a signal in
 * between. After argv[1] milliseconds of CPU time, the program prints what it noticed.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <time.h>

static const struct timespec moment = {0, 1000000};
static int poller;
static int sockets[2];
static int semaphore;
static clock_t end;
static atomic_int undelivered;

static long call_epoll_wait(void)
{
    return epoll_wait(poller, &(struct epoll_event){0}, 1, 1);
}

static long call_recv(void)
{
    return recv(sockets[0], &(char){0}, 1, 0);
}

static long call_sigtimedwait(void)
{
    sigset_t none;
    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &moment);
}

static long call_semtimedop(void)
{
    return semtimedop(semaphore, &(struct sembuf){0, -1, 0}, 1, &moment);
}

struct caller {
    const char *name;
    long (*call)(void); /* can only time out */
    pthread_t thread;
    int failures;
};

static void count(int number)
{
    undelivered -= number == SIGUSR1;
}

static void *repeat(void *argument)
{
    struct caller *caller = argument;
    while (clock() < end) {
        undelivered++;
        raise(SIGUSR1);
        caller->failures += caller->call() < 0 && errno != EAGAIN;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct caller callers[] = {{.name = "epoll_wait", .call = call_epoll_wait},
                               {.name = "recv", .call = call_recv},
                               {.name = "sigtimedwait", .call = call_sigtimedwait},
                               {.name = "semtimedop", .call = call_semtimedop}};
    const size_t threads = sizeof callers / sizeof *callers;
    if (argc != 2 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
        return 2;
    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000},
               sizeof(struct timeval));
    poller = epoll_create1(0);
    semaphore = semget(IPC_PRIVATE, 1, 0600);
    signal(SIGUSR1, count);
    end = clock() + strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);

    for (size_t i = 0; i < threads; i++)
        pthread_create(&callers[i].thread, NULL, repeat, &callers[i]);
    for (size_t i = 0; i < threads; i++) {
        pthread_join(callers[i].thread, NULL);
        printf("%s failed %d times\n", callers[i].name, callers[i].failures);
    }
    printf("%d signals were lost\n", undelivered);
    return semctl(semaphore, 0, IPC_RMID);
}
