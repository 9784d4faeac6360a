/* The main thread waits for a byte that another sends after a sleep, five times. */
#include <pthread.h>
#include <unistd.h>

static int ends[2];

static void *sender(void *unused)
{
    while (usleep(40000) == 0 && write(ends[1], "x", 1) == 1)
        continue;
    return unused;
}

static int receive(void)
{
    char byte = 0;
    return read(ends[0], &byte, 1) == 1;
}

int main(void)
{
    pthread_t thread;
    int received = 0;
    if (pipe(ends) != 0 || pthread_create(&thread, NULL, sender, NULL) != 0)
        return 1;
    while (received < 5)
        received += receive();
    return 0;
}
