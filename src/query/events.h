/* The events of a profile, and the choice among them. */
#ifndef NCFLAME_QUERY_EVENTS_H
#define NCFLAME_QUERY_EVENTS_H

#include "query/selection.h"

struct event {
    const char *name;
    const char *unit;
    double weight; /* in whole units */
    uint64_t samples;
    enum block_event block_event; /* if it has one, only an analysis knows its weight */
    bool derived;                 /* from switch records */
};

struct event_list {
    struct event *items;
    size_t count;
    size_t capacity;
};

/* Each named event of the inputs that the query uses, once, in the order met. */
struct event_list events_list(const struct profile *profile, const struct query *query);

/* Whether `event` is one of the comma-separated `names`. A name may hold commas itself. */
bool events_include(const char *names, const char *event);

/* Appends the events that are not among `names`, separated by ", ". */
void events_append_others(struct buffer *out, const struct event_list *events, const char *names);

/*
 * Turns on the series that the query's events (or the default) stand for, and sets the
 * selection's event and unit. Fails for an unknown name, and for inputs of different units.
 */
bool events_choose(struct selection *selection, const struct query *query,
                   struct warnings *warnings, struct error *error);

#endif
