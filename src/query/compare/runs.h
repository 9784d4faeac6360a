/* The spread between the repeated runs on each side of a comparison. */
#ifndef NCFLAME_QUERY_COMPARE_RUNS_H
#define NCFLAME_QUERY_COMPARE_RUNS_H

#include "query/analysis.h"

/* Sets the design, and the variation of the total and of the interrupts. */
void runs_measure_totals(struct spread *spread, const struct analysis *analysis);

/* Then that of the functions. */
void runs_measure_functions(struct spread *spread, const struct analysis *analysis,
                            bool with_interrupts);

/* However steady runs seem, each may be off by a sample. */
struct variation runs_allow_for_sampling(const struct analysis *analysis, struct costs costs,
                                         struct variation variation);

/* Sums the weights of numbered items over each pair of runs, or each lone run, in turn. */
struct run_tally {
    const struct analysis *analysis;
    struct design design;
    uint32_t turn;
    double (*weights)[SIDES]; /* by item, in this turn */
    ARRAY(uint32_t) touched;  /* the items that have some */
    struct moments *moments;  /* by item */
};

void run_tally_init(struct run_tally *tally, const struct analysis *analysis, size_t items);
void run_tally_free(struct run_tally *tally);

/* Comes before a sample's weights are added. Samples come in order. */
void run_tally_move_to(struct run_tally *tally, const struct selected *at);

void run_tally_add(struct run_tally *tally, size_t item, enum side side, double weight);

/* After the last sample. The design has some freedom. */
struct variation run_tally_variation(struct run_tally *tally, size_t item);

#endif
