/*
 * Usage: loads spin | crowd | switch
 * Loads for measuring a recorder. `spin` does fixed work under 16 KiB of stack, and writes its
 * seconds to the file "seconds". `crowd` keeps 200 threads runnable, and `switch` has threads leave
 * their CPU over 20,000 times a second; both for five seconds.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Each step waits for the one before, so a neighbour on the same core hardly slows it. */
__attribute__((noinline)) static uint64_t work(uint64_t steps)
{
    volatile uint64_t room[2048] = {steps};
    uint64_t value = room[0];
    while (steps-- > 0)
        value = value * value + 1;
    return room[1] = value;
}

static void *crowd(void *unused)
{
    while (work(100000) != 1)
        continue;
    return unused;
}

static void *doze(void *unused)
{
    while (usleep(900) == 0)
        continue;
    return unused;
}

static int spin(void)
{
    double start = now();
    work(300000000);
    double seconds = now() - start;
    FILE *file = fopen("seconds", "w");
    return !file || fprintf(file, "%f\n", seconds) < 0 || fclose(file) != 0;
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "spin") == 0)
        return spin();
    int crowds = strcmp(argv[1], "crowd") == 0;
    pthread_t thread;
    for (int i = 0; i < (crowds ? 200 : 22); i++)
        pthread_create(&thread, NULL, crowds ? crowd : doze, NULL);
    return (int)sleep(5);
}
