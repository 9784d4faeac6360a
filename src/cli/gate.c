#include "cli/gate.h"

#include "cli/report.h"
#include "query/compare/noise.h"
#include "query/summary.h"

/* Keeps rounding from failing a threshold that is met exactly. */
#define MARGIN 1e-9

/* Reports a growth that is above the threshold, and says whether it is. */
static bool report_growth(double change, enum verdict verdict, struct span name, double percent)
{
    if (verdict == VERDICT_NOISE || change * 100 <= percent + MARGIN)
        return false;
    report("%.*s grew by %s of the total before, which is above %g%%", SPAN_ARGS(name),
           format_share(change).text, percent);
    return true;
}

static bool report_functions(const struct analysis *analysis, const struct ranking *ranking,
                             enum measure measure, double percent)
{
    bool any = false;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct function *function = ranking->items[i].function;
        struct costs costs = noise_judged_part(analysis, function_costs(function, measure));
        any |= report_growth(analysis_change(analysis, costs),
                             noise_judge_function(analysis, function, measure),
                             frames_text(analysis_frames(analysis), function->name), percent);
    }
    return any;
}

static bool report_failure(const struct selection *selection)
{
    struct buffer text = {0};
    bool failed = summary_append_failure(&text, selection);
    if (failed)
        report("%s", buffer_string(&text));
    buffer_free(&text);
    return failed;
}

static void warn_if_too_fine(const struct noise *noise, double percent)
{
    if (noise->detectable * 100 > percent + MARGIN)
        report("warning: --fail-above %g is finer than these recordings can tell, which is %s; %s",
               percent, format_bound(noise->detectable).text,
               noise->spread.freedom
                   ? "give more runs of each side, or longer ones"
                   : "record for longer, or give three runs or more of each side");
}

bool gate_fails(const struct analysis *analysis, const struct ranking *ranking, double percent,
                bool whole)
{
    const struct noise *noise = &analysis->comparison->noise;
    if (report_failure(&analysis->selection))
        return true;
    bool fails = whole && report_growth(analysis_change(analysis, analysis_total(analysis)),
                                        noise->total, SPAN("the total"), percent);
    fails |= report_functions(analysis, ranking, MEASURE_SELF, percent);
    /* Callers are named only if nothing else explains it. */
    fails = fails || report_functions(analysis, ranking, MEASURE_TOTAL, percent);
    warn_if_too_fine(noise, percent);
    return fails;
}
