#include "symbols/file_copies.h"

#include <fcntl.h>
#include <unistd.h>

static void drop_oldest(struct file_copies *copies)
{
    close(copies->items[0].fd);
    copies->size -= copies->items[0].size;
    memmove(copies->items, copies->items + 1, --copies->count * sizeof *copies->items);
}

void file_copies_add(struct file_copies *copies, struct file_copy copy)
{
    pthread_mutex_lock(&copies->lock);
    while (copies->count == MOST_FILE_COPIES ||
           (copies->count && copies->size + copy.size > ROOM_FOR_FILE_COPIES))
        drop_oldest(copies);
    copies->items[copies->count++] = copy;
    copies->size += copy.size;
    pthread_mutex_unlock(&copies->lock);
}

int file_copies_open(struct file_copies *copies, struct build_id id)
{
    int fd = -1;
    if (!copies)
        return fd;
    pthread_mutex_lock(&copies->lock);
    for (size_t i = 0; i < copies->count && fd < 0; i++) {
        if (build_id_equal(copies->items[i].id, id))
            fd = fcntl(copies->items[i].fd, F_DUPFD_CLOEXEC, 0);
    }
    pthread_mutex_unlock(&copies->lock);
    return fd;
}

void file_copies_free(struct file_copies *copies)
{
    while (copies->count)
        drop_oldest(copies);
}
