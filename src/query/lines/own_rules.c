#include "query/lines/own_rules.h"

static bool blame(struct own_rule rule, struct error *error)
{
    error_locate(error, "--%s", rule.is_own ? "own" : "not-own");
    return false;
}

bool own_matcher_init(struct own_matcher *matcher, const struct own_rules *rules,
                      struct error *error)
{
    *matcher = (struct own_matcher){.rules = *rules};
    for (size_t i = 0; i < rules->count; i++) {
        matcher->patterns[i] = pattern_compile(rules->items[i].pattern, PATTERN_FILTER, error);
        if (!matcher->patterns[i])
            return blame(rules->items[i], error);
    }
    return true;
}

void own_matcher_free(struct own_matcher *matcher)
{
    for (size_t i = 0; i < matcher->rules.count; i++)
        pattern_free(matcher->patterns[i]);
}

unsigned own_matcher_find(struct own_matcher *matcher, struct span text)
{
    unsigned rule = text.length ? (unsigned)matcher->rules.count : NO_RULE;
    while (rule != NO_RULE && !pattern_matches(matcher->patterns[rule - 1], text))
        rule--;
    return rule;
}

void own_matcher_restart(struct own_matcher *matcher)
{
    for (size_t i = 0; i < matcher->rules.count; i++)
        pattern_restart(matcher->patterns[i]);
}

bool own_matcher_check(const struct own_matcher *matcher, struct error *error)
{
    for (size_t i = 0; i < matcher->rules.count; i++) {
        if (pattern_gave_up(matcher->patterns[i], error))
            return blame(matcher->rules.items[i], error);
    }
    return true;
}
