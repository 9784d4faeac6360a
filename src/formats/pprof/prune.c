#include "formats/pprof/prune.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/memory.h"

/* The patterns are lists of allocator names. One that needs more steps than this is abandoned. */
enum {
    MATCH_LIMIT = 2000
};

struct pprof_prune {
    pcre2_code *drop;
    pcre2_code *keep;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    bool abandoned;
};

static pcre2_code *compile(struct span pattern)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    return pcre2_compile((PCRE2_SPTR)(pattern.length ? pattern.data : ""), pattern.length,
                         PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_NEVER_UTF, &code, &offset,
                         NULL);
}

struct pprof_prune *pprof_prune_open(struct span drop, struct span keep)
{
    struct pprof_prune *prune = allocate(1, sizeof *prune);
    prune->drop = compile(drop);
    prune->keep = compile(keep);
    prune->match = pcre2_match_data_create(1, NULL);
    prune->limits = pcre2_match_context_create(NULL);
    if (!prune->match || !prune->limits)
        memory_exhausted();
    pcre2_set_match_limit(prune->limits, MATCH_LIMIT);
    if (prune->drop && prune->keep)
        return prune;
    pprof_prune_close(prune);
    return NULL;
}

void pprof_prune_close(struct pprof_prune *prune)
{
    if (!prune)
        return;
    pcre2_code_free(prune->drop);
    pcre2_code_free(prune->keep);
    pcre2_match_data_free(prune->match);
    pcre2_match_context_free(prune->limits);
    free(prune);
}

static bool matches(struct pprof_prune *prune, const pcre2_code *code, struct span name)
{
    int result =
        pcre2_match(code, (PCRE2_SPTR)name.data, name.length, 0, 0, prune->match, prune->limits);
    prune->abandoned = prune->abandoned || result < PCRE2_ERROR_NOMATCH;
    return result >= 0;
}

/* The patterns are written for names without their arguments. */
static struct span without_arguments(struct span name)
{
    for (size_t i = 1; i < name.length; i++) {
        if (name.data[i] == '(' && !span_starts(span_from(name, i), "(anonymous namespace)") &&
            !span_ends(span_head(name, i), "operator"))
            return span_head(name, i);
    }
    return name;
}

bool pprof_prune_drops(struct pprof_prune *prune, struct span function)
{
    if (!prune || prune->abandoned)
        return false;
    span_drop_prefix(&function, "."); /* PowerPC's entry points */
    struct span name = without_arguments(function);
    return matches(prune, prune->drop, name) && !matches(prune, prune->keep, name);
}
