#include "query/analysis.h"

void analysis_caches_free(struct analysis_caches *caches)
{
    line_table_free(&caches->lines);
    ownership_free(&caches->ownership);
    free(caches->hottest_stacks);
}

void analysis_free(struct analysis *analysis)
{
    selection_free(&analysis->selection);
    shape_free(&analysis->shape);
    if (analysis->owns_caches) {
        analysis_caches_free(analysis->caches);
        free(analysis->caches);
    }
    calltree_free(&analysis->tree);
    functions_free(&analysis->functions);
    ARRAY_FREE(analysis->homonyms);
    frames_free(&analysis->frames);
    warnings_free(&analysis->warnings);
    comparison_free(analysis->comparison);
    free(analysis->node_of_stack);
    *analysis = (struct analysis){0};
}

void analysis_reverse(struct analysis *analysis)
{
    if (query_toggle_reverse(&analysis->query))
        analysis->shape.reversed = !analysis->shape.reversed;
}
