/* What the unit tests share: cmocka, profiles made from text, and seeded random ones. */
#ifndef NCFLAME_TESTS_SUPPORT_H
#define NCFLAME_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "load/stream.h"
#include "query/analysis.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_span(actual, expected) check_span(actual, expected, __FILE__, __LINE__)
void check_span(struct span actual, const char *expected, const char *file, int line);

/* The same seed gives the same numbers on every machine. */
struct random {
    uint64_t state;
};

uint32_t random_below(struct random *random, uint32_t limit);

/* Gives `bytes` in blocks of random sizes up to `largest`, with random waits between them. */
struct source *source_in_blocks(struct span bytes, uint32_t largest, uint64_t seed);

#define ALL_DETAIL ((struct detail_kept){.times = true, .cpus = true})

/* Adds one input to the profile, and closes the source. */
bool load_source(struct builder *builder, struct source *source, enum side side,
                 struct error *error);

/* The same for text that must load. */
void load_text(struct builder *builder, struct span text, enum side side);

/* Appends all that a regular file holds. */
void append_file(struct buffer *out, int fd);

/* Appends what `ncflame fold` would write. */
void append_folded(struct buffer *out, const struct profile *profile, const struct query *query);

/* A profile and its analysis. It must stay where it is. */
struct fixture {
    struct builder builder;
    struct analysis analysis;
};

/* `query` may be NULL. */
void fixture_open(struct fixture *fixture, struct span text, const struct query *query);
void fixture_close(struct fixture *fixture);

/* The id of a name that must be in the profile. */
uint32_t fixture_name(const struct fixture *fixture, const char *name);

enum {
    RANDOM_NAMES = 7,
    RANDOM_DEPTH = 12,
    RANDOM_STACKS = 60,
};

struct random_stack {
    uint32_t names[RANDOM_DEPTH]; /* from the root, as arguments of random_name() */
    uint32_t depth;
    uint64_t weight;
};

/* Stacks that share prefixes, repeat and recurse, with weights of very different sizes. */
struct random_profile {
    struct random_stack stacks[RANDOM_STACKS];
    uint32_t count;
};

const char *random_name(uint32_t index);
struct random_profile random_profile(uint64_t seed);
uint64_t random_total(const struct random_profile *profile);

/* Append a random profile as folded stacks, or as `perf script` text of the process "app". */
void random_append_folded(struct buffer *out, const struct random_profile *profile);
void random_append_perf(struct buffer *out, const struct random_profile *profile);

void fixture_open_random(struct fixture *fixture, const struct random_profile *profile,
                         const struct query *query);

#endif
