#include "tui/live_search.h"

void live_search_run(struct live_search *search, const struct analysis *analysis,
                     const char *pattern)
{
    search_free(&search->matches);
    search->revision++;
    search->stale = false;
    search->error.text[0] = '\0';
    if (analysis && pattern && *pattern)
        search_run(&search->matches, analysis, pattern, &search->error);
}
