/* Spins for argv[1] milliseconds of CPU time, in a leaf and under the C library's qsort(). */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FRAME __attribute__((noinline))

static volatile long sink;

static FRAME void leaf(void)
{
    for (int i = 0; i < 100000; i++)
        sink += i;
}

static FRAME int compare(const void *a, const void *b)
{
    leaf();
    return *(const int *)a - *(const int *)b;
}

static FRAME void outer(void)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof *numbers, compare);
}

int main(int argc, char **argv)
{
    puts("spinning");
    fflush(stdout);
    clock_t start = clock();
    while (argc < 2 || clock() - start < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000))
        outer();
    return 7;
}
