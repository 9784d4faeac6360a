/*
 * Copies in memory of the programs that were mapped last, taken before they can be overwritten and
 * kept until the reader has caught up. Any thread may use them.
 */
#ifndef NCFLAME_SYMBOLS_FILE_COPIES_H
#define NCFLAME_SYMBOLS_FILE_COPIES_H

#include <pthread.h>

#include "symbols/build_id.h"

#define MOST_FILE_COPIES 32
#define ROOM_FOR_FILE_COPIES ((size_t)32 * 1024 * 1024)

struct file_copy {
    struct build_id id;
    int fd;
    size_t size;
};

struct file_copies {
    pthread_mutex_t lock;
    struct file_copy items[MOST_FILE_COPIES]; /* the oldest first */
    size_t count;
    size_t size;
};

#define NO_FILE_COPIES ((struct file_copies){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Takes over the descriptor of a copy, and drops the oldest ones to make room. */
void file_copies_add(struct file_copies *copies, struct file_copy copy);

/* A new descriptor, or -1. `copies` may be NULL. */
int file_copies_open(struct file_copies *copies, struct build_id id);

void file_copies_free(struct file_copies *copies);

#endif
