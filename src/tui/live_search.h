/* The search, which is run again as its pattern or the analysis changes. */
#ifndef NCFLAME_TUI_LIVE_SEARCH_H
#define NCFLAME_TUI_LIVE_SEARCH_H

#include "query/search.h"

/* All zeros is no search. */
struct live_search {
    struct search matches;
    struct error error; /* empty unless the pattern failed */
    uint64_t revision;  /* tells a view that the matches have changed */
    bool stale;         /* the pattern has changed since */
};

/* Nothing matches if `analysis` or `pattern` is NULL. */
void live_search_run(struct live_search *search, const struct analysis *analysis,
                     const char *pattern);

#endif
