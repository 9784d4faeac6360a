#include "record/samplers/pid_table.h"

static pid_t id_at(const struct pid_table *table, size_t index)
{
    return *(const pid_t *)pid_table_at(table, index);
}

/* Where it is, or would be. */
static size_t index_of(const struct pid_table *table, pid_t id)
{
    size_t low = 0;
    for (size_t high = pid_table_count(table); low < high;) {
        size_t middle = (low + high) / 2;
        if (id_at(table, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *pid_table_find(const struct pid_table *table, pid_t id)
{
    size_t index = index_of(table, id);
    return index < pid_table_count(table) && id_at(table, index) == id ? pid_table_at(table, index)
                                                                       : NULL;
}

void *pid_table_add(struct pid_table *table, pid_t id)
{
    void *item = pid_table_find(table, id);
    if (item)
        return item;
    size_t index = index_of(table, id);
    size_t after = table->items.length - index * table->item_size;
    buffer_reserve(&table->items, table->item_size);
    table->items.length += table->item_size;
    item = pid_table_at(table, index);
    memmove(pid_table_at(table, index + 1), item, after);
    memset(item, 0, table->item_size);
    *(pid_t *)item = id;
    return item;
}

void pid_table_remove(struct pid_table *table, pid_t id)
{
    if (pid_table_find(table, id))
        buffer_splice(&table->items, index_of(table, id) * table->item_size, table->item_size,
                      SPAN(""));
}
