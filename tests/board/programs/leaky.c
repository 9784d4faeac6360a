/* Keeps 300,000 bytes for a while, and loses 5,000. */
#include <stdlib.h>

static void *volatile block;

static __attribute__((noinline)) void borrow(void)
{
    block = malloc(300000);
    free(block);
    block = NULL;
}

static __attribute__((noinline)) void lose(void)
{
    block = calloc(5, 1000);
}

int main(void)
{
    borrow();
    lose();
    return 0;
}
