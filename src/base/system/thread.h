/* Worker threads. */
#ifndef NCFLAME_BASE_SYSTEM_THREAD_H
#define NCFLAME_BASE_SYSTEM_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread with a small stack. All but the fatal signals go to the main thread. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
