/* Matches the patterns of --own and --not-own. */
#ifndef NCFLAME_QUERY_LINES_OWN_RULES_H
#define NCFLAME_QUERY_LINES_OWN_RULES_H

#include "query/pattern.h"
#include "query/query.h"

/* Rules are counted from 1. Of several that match, the one with the highest number holds. */
#define NO_RULE 0U

struct own_matcher {
    struct own_rules rules;
    struct pattern *patterns[MAX_OWN_RULES];
};

bool own_matcher_init(struct own_matcher *matcher, const struct own_rules *rules,
                      struct error *error);
void own_matcher_free(struct own_matcher *matcher);

/* The last rule that matches `text`, which must lie in an arena; or NO_RULE. */
unsigned own_matcher_find(struct own_matcher *matcher, struct span text);

static inline bool own_matcher_is_own(const struct own_matcher *matcher, unsigned rule)
{
    return matcher->rules.items[rule - 1].is_own;
}

/* Gives the patterns their time anew, for matching that comes long after the last. */
void own_matcher_restart(struct own_matcher *matcher);

/* False if a pattern has given up, so that the results are not to be used. */
bool own_matcher_check(const struct own_matcher *matcher, struct error *error);

#endif
