#include "query/lines/line_pairing.h"

#include <math.h>

#include "base/id_map.h"
#include "base/memory.h"

/* Lines are taken to have moved only if that pairs this much more of their worth. */
#define PRICE_OF_A_MOVE 0.03

/* The best pairing whose last pair is that of a line before with a line after. */
struct cell {
    double paired;     /* worth, less the price of its moves */
    uint32_t previous; /* the cell of its pair before that; or NO_ID */
    uint32_t best;     /* the best cell up to both of these lines; or NO_ID */
};

static int compare_lines(const void *left, const void *right)
{
    const struct weighed_line *a = left;
    const struct weighed_line *b = right;
    int order = span_compare(a->file, b->file);
    return order ? order : COMPARE(a->number, b->number);
}

/* Several light lines that fit are better evidence than one heavy one. */
static double worth(double weight)
{
    return sqrt(weight);
}

static double paired_in(const struct cell *cells, uint32_t cell)
{
    return cell == NO_ID ? 0 : cells[cell].paired;
}

static uint32_t better_of(const struct cell *cells, uint32_t a, uint32_t b)
{
    return paired_in(cells, b) > paired_in(cells, a) ? b : a;
}

/* `unmoved` is the last cell with the same distance between its lines. */
static struct cell extend(const struct cell *cells, uint32_t best, uint32_t unmoved,
                          bool is_in_place, double price)
{
    double moving = paired_in(cells, best) - price;
    if ((unmoved != NO_ID || is_in_place) && paired_in(cells, unmoved) >= moving)
        return (struct cell){paired_in(cells, unmoved), unmoved, NO_ID};
    return (struct cell){moving, best, NO_ID};
}

static void fill(struct cell *cells, const struct weighed_lines *before,
                 const struct weighed_lines *after, double price)
{
    struct id_map last_at = {0}; /* by the file and the distance */
    uint32_t width = (uint32_t)after->count;
    for (uint32_t i = 0, file = 0; i < before->count; i++) {
        const struct weighed_line *old = &before->items[i];
        file += i && !span_equal(old->file, before->items[i - 1].file);
        for (uint32_t k = 0; k < width; k++) {
            const struct weighed_line *line = &after->items[k];
            uint32_t at = i * width + k;
            uint32_t best = better_of(cells, i ? cells[at - width].best : NO_ID,
                                      k ? cells[at - 1].best : NO_ID);
            if (span_equal(old->file, line->file)) {
                uint32_t distance = line->number - old->number;
                cells[at] = extend(cells, i && k ? cells[at - width - 1].best : NO_ID,
                                   id_map_get(&last_at, file, distance), distance == 0, price);
                cells[at].paired += worth(fmin(old->weight, line->weight));
                id_map_set(&last_at, file, distance, at);
                best = better_of(cells, best, at);
            }
            cells[at].best = best;
        }
    }
    id_map_free(&last_at);
}

void line_pairing_find(struct weighed_lines *before, struct weighed_lines *after)
{
    double total = 0;
    ARRAY_SORT(*before, compare_lines);
    ARRAY_SORT(*after, compare_lines);
    for (size_t i = 0; i < before->count; i++) {
        before->items[i].partner = NO_ID;
        total += worth(before->items[i].weight);
    }
    if (before->count == 0 || after->count == 0)
        return;
    size_t count = before->count * after->count;
    struct cell *cells = allocate(count, sizeof *cells);
    fill(cells, before, after, total * PRICE_OF_A_MOVE);
    for (uint32_t at = cells[count - 1].best; at != NO_ID; at = cells[at].previous)
        before->items[at / after->count].partner = after->items[at % after->count].id;
    free(cells);
}
