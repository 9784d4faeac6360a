/*
 * Usage: mapper ROUNDS [PAUSE_US]
 * Allocates in known amounts: much that is short-lived, a large peak, and a slow leak. Writes the
 * true totals to mapper.json. A round is 1,000 allocations.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    POINTS = 990,
    POSES = 10,
    POSE_SIZE = 1000,
    TILE_SIZE = 4000,
    TILES_PER_ROUND = 6,
    WORK = 65, /* that brings the rate down to about five million allocations a second */
};

struct truth {
    uint64_t allocated;
    uint64_t live;
    uint64_t peak;
    uint64_t count;
    uint64_t noise;
};

static void count(struct truth *truth, size_t size)
{
    truth->allocated += size;
    truth->live += size;
    truth->count++;
    truth->peak = truth->live > truth->peak ? truth->live : truth->peak;
}

static APART void filter_scan(struct truth *truth)
{
    for (int i = 0; i < POINTS; i++) {
        for (int k = 0; k < WORK; k++)
            truth->noise = (truth->noise ^ truth->noise >> 29) * 0x9e3779b97f4a7c15U + 1;
        size_t size = 16 + truth->noise % 256;
        void *volatile point = malloc(size);
        count(truth, size);
        free(point);
        truth->live -= size;
    }
}

static APART void remember_pose(struct truth *truth, void *volatile *last)
{
    for (int i = 0; i < POSES; i++) {
        *last = malloc(POSE_SIZE);
        count(truth, POSE_SIZE);
    }
}

static APART void load_map(struct truth *truth, size_t tiles)
{
    void **list = NULL;
    for (size_t i = 0; i < tiles; i++) {
        void **tile = (void **)malloc(TILE_SIZE);
        *tile = (void *)list;
        list = tile;
        count(truth, TILE_SIZE);
    }
    usleep(20000);
    while (list) {
        void **next = (void **)*list;
        free((void *)list);
        list = next;
    }
    truth->live -= tiles * TILE_SIZE;
}

int main(int argc, char **argv)
{
    struct truth truth = {0};
    struct timespec start;
    struct timespec end;
    void *volatile last = NULL;
    size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t i = 0; i < rounds; i++) {
        filter_scan(&truth);
        remember_pose(&truth, &last);
        if (i == rounds / 2)
            load_map(&truth, rounds * TILES_PER_ROUND);
        if (argc > 2)
            usleep((useconds_t)strtoul(argv[2], NULL, 10));
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    FILE *out = fopen("mapper.json", "w");
    if (!out)
        return 1;
    fprintf(out,
            "{\"alloc_space\": %ju, \"peak_space\": %ju, \"inuse_space\": %ju, "
            "\"alloc_objects\": %ju, \"seconds\": %f}\n",
            (uintmax_t)truth.allocated, (uintmax_t)truth.peak, (uintmax_t)truth.live,
            (uintmax_t)truth.count,
            (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9);
    return fclose(out) != 0;
}
