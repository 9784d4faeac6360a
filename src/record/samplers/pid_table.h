/* Items by the id of a process or thread, for as long as that lives. */
#ifndef NCFLAME_RECORD_SAMPLERS_PID_TABLE_H
#define NCFLAME_RECORD_SAMPLERS_PID_TABLE_H

#include <sys/types.h>

#include "base/buffer.h"

/* Each item starts with its pid_t. They are in rising order, and move as others come and go. */
struct pid_table {
    size_t item_size;
    struct buffer items;
};

#define PID_TABLE(type) ((struct pid_table){.item_size = sizeof(type)})

static inline size_t pid_table_count(const struct pid_table *table)
{
    return table->items.length / table->item_size;
}

static inline void *pid_table_at(const struct pid_table *table, size_t index)
{
    return table->items.data + index * table->item_size;
}

/* NULL if there is none. */
void *pid_table_find(const struct pid_table *table, pid_t id);

/* A new one is all zeros but for its id. */
void *pid_table_add(struct pid_table *table, pid_t id);

void pid_table_remove(struct pid_table *table, pid_t id);

#endif
