/* An analysis in words, for titles, reports and status lines. */
#ifndef NCFLAME_QUERY_SUMMARY_H
#define NCFLAME_QUERY_SUMMARY_H

#include "query/analysis.h"
#include "query/events.h"

/* The share that `costs` are of the chosen events before any filter. */
double summary_share(const struct analysis *analysis, struct costs costs);

/* What the filters of summary_append_filters() keep. Hidden idle time is not their doing. */
double summary_kept_share(const struct analysis *analysis);

/* Appends what one side is: "a.perf", "a.perf +2" or, of one recording, "1-2 s" or "the rest". */
void summary_append_side(struct buffer *out, const struct analysis *analysis, enum side side);

/* What was recorded, in a word: a program, or an interpreter's script. Empty if it is not known. */
struct span summary_program(const struct profile *profile, const struct input *input);

/* An amount that several threads may add to: "2.47 s", but of wall time "12.3 thread-seconds". */
struct number summary_amount(const struct analysis *analysis, double amount);

/* That of one of the profile's events. */
struct number summary_event_amount(const struct analysis *analysis, const struct event *event);

/* Appends one line with the inputs, event, totals and filters. */
void summary_append_profile(struct buffer *out, const struct analysis *analysis);

struct filter {
    enum omission omission; /* OMIT_NOTHING for a step */
    bool drops;             /* it can remove samples */
    struct costs removed;
};

/* Takes the next filter in force, and sets `text` to its words. `next` starts at zero. */
bool summary_next_filter(const struct analysis *analysis, size_t *next, struct filter *filter,
                         struct buffer *text);

/* Appends the filters in force, apart from hiding the idle task: "time 1-2 s, focus decode". */
void summary_append_filters(struct buffer *out, const struct analysis *analysis);

struct thread_counts {
    size_t processes; /* 0 if not known */
    size_t threads;
};

struct thread_counts summary_thread_counts(const struct analysis *analysis);

/* Of a comparison: "+361 ms", and "2.95×" or nothing. */
struct number summary_difference(const struct analysis *analysis, struct costs costs);
struct number summary_ratio(const struct analysis *analysis, struct costs costs);

/* A change as a label has it: "+12%", or by the frame's `total` "new +3%" or "gone -5%". */
struct number summary_brief_change(const struct analysis *analysis, struct costs costs,
                                   struct costs total);

/* A side's total as it was recorded, for one run: averaged but not normalised. */
double summary_recorded(const struct analysis *analysis, enum side side);

/* Appends how the total changed: "5.2× less CPU time", "10% more samples" or the like. */
void summary_append_result(struct buffer *out, const struct analysis *analysis);

/* If the command of a run failed, says so in its place, as no result holds then. */
bool summary_append_failure(struct buffer *out, const struct selection *selection);

/* Whether the totals differ much, and neither one command nor a function is known to be why. */
bool summary_is_uneven(const struct analysis *analysis);

/* Appends "normalize none", "normalize total" or the like. */
void summary_append_normalization(struct buffer *out, const struct analysis *analysis);

/* Appends the shift that all functions share, if it is worth telling: "all functions +12%". */
void summary_append_shift(struct buffer *out, const struct analysis *analysis);

/* Appends the change in the total with its verdict, and those two, with `separator` between. */
void summary_append_verdict(struct buffer *out, const struct analysis *analysis,
                            const char *separator);

#endif
