/*
 * A make-believe flight controller that misses its deadlines: it steers every 10 ms, but needs a
 * lock that the mapper holds while it writes to a slow card.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#define MILLISECOND 1000000L
#define SECOND 1000000000L

enum {
    TICKS = 150,
    TICK_MS = 10,
    SAVE_EVERY_MS = 400,
    CARD_MS = 45,
};

static pthread_mutex_t pose_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool flying = 1;
static volatile double pose;

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (long long)time.tv_sec * SECOND + time.tv_nsec;
}

static inline __attribute__((always_inline)) void sleep_until(long long end)
{
    struct timespec time = {(time_t)(end / SECOND), (long)(end % SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static inline __attribute__((always_inline)) void compute(int rounds)
{
    volatile double sum = 0;
    for (int i = 0; i < rounds; i++)
        sum = sum * 0.5 + i;
}

static void write_card(void)
{
    sleep_until(now() + CARD_MS * MILLISECOND);
}

static void save_map(void)
{
    pthread_mutex_lock(&pose_lock);
    write_card();
    pthread_mutex_unlock(&pose_lock);
}

static void await_scan(void)
{
    sleep_until(now() + SAVE_EVERY_MS * MILLISECOND);
}

static void *map(void *unused)
{
    pthread_setname_np(pthread_self(), "mapper");
    for (await_scan(); flying; await_scan())
        save_map();
    return unused;
}

static void read_pose(void)
{
    pthread_mutex_lock(&pose_lock);
    pose = pose + 1;
    pthread_mutex_unlock(&pose_lock);
}

static void steer(void)
{
    compute(500000);
}

static void await_tick(long long tick)
{
    sleep_until(tick);
}

static void *fly(void *unused)
{
    pthread_setname_np(pthread_self(), "pilot");
    int missed = 0;
    long long deadline = now();
    for (int i = 0; i < TICKS; i++) {
        deadline += TICK_MS * MILLISECOND;
        read_pose();
        steer();
        missed += now() > deadline;
        deadline = now() > deadline ? now() : deadline;
        await_tick(deadline);
    }
    printf("missed %d deadlines\n", missed);
    flying = 0;
    return unused;
}

int main(void)
{
    pthread_t mapper;
    pthread_t pilot;
    pthread_create(&mapper, NULL, map, NULL);
    pthread_create(&pilot, NULL, fly, NULL);
    pthread_join(pilot, NULL);
    pthread_join(mapper, NULL);
    return 0;
}
