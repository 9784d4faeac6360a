#include "cli/gate.h"

#include "cli/report.h"
#include "query/compare/noise.h"
#include "query/compare/usage.h"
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

static void warn_if_unsure(const struct analysis *analysis, double percent, bool fails)
{
    const struct noise *noise = &analysis->comparison->noise;
    if (noise->detectable * 100 > percent + MARGIN)
        report("warning: --fail-above %g is finer than these recordings can tell, which is %s; %s",
               percent, format_bound(noise->detectable).text,
               noise->spread.freedom
                   ? "give more runs of each side, or longer ones"
                   : "record for longer, or give three runs or more of each side");
    else if (fails && !noise->spread.freedom && analysis->scale.counted &&
             !analysis->selection.one_recording)
        report("warning: one run a side cannot tell a slower program from a slower machine; give "
               "three runs or more of each side, in turn");
}

/* Runs in pairs */

/* A growth fails only if all of its interval lies above the threshold. `base` is what that is of.
 */
static bool report_sure_growth(struct estimate estimate, double base, struct span name,
                               double percent)
{
    double change = share_of(estimate.after - estimate.before, base);
    double least =
        estimate.before == base ? estimate.low - 1 : change - share_of(estimate.margin, base);
    if (!estimate_has_moved(estimate) || change * 100 <= percent + MARGIN)
        return false;
    bool is_sure = least * 100 > percent + MARGIN;
    report("%s%.*s grew by %s of the total before, %s above %g%%",
           is_sure ? "" : "warning: ", SPAN_ARGS(name), format_share(change).text,
           is_sure ? "which is surely" : "but more runs are needed to show that it is", percent);
    return is_sure;
}

static bool pairs_fail(const struct analysis *analysis, const struct ranking *ranking,
                       double percent, bool whole)
{
    const struct noise *noise = &analysis->comparison->noise;
    bool fails = false;
    for (enum usage usage = USAGE_WALL; usage <= USAGE_CPU && whole && noise->is_of_whole_runs;
         usage++)
        fails |= report_sure_growth(noise->usage[usage], noise->usage[usage].before,
                                    span_of(usage_name(usage)), percent);
    if (whole && !noise->is_of_whole_runs)
        fails = report_sure_growth(noise_estimate_total(analysis), analysis_base(analysis),
                                   SPAN("the total"), percent);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct function *function = ranking->items[i].function;
        fails |= report_sure_growth(
            noise_estimate_function(analysis, function, MEASURE_SELF), analysis_base(analysis),
            frames_text(analysis_frames(analysis), function->name), percent);
    }
    /* A caller is named only if nothing else explains it. */
    for (size_t i = 0; i < ranking->count && !fails; i++) {
        const struct function *function = ranking->items[i].function;
        struct estimate total = noise_estimate_function(analysis, function, MEASURE_TOTAL);
        if (total.after - total.before - total.margin > analysis_base(analysis) * percent / 100)
            fails =
                report_sure_growth(total, analysis_base(analysis),
                                   frames_text(analysis_frames(analysis), function->name), percent);
    }
    return fails;
}

static void warn_if_undecided(const struct analysis *analysis, double percent)
{
    const struct noise *noise = &analysis->comparison->noise;
    for (enum usage usage = USAGE_WALL; usage <= USAGE_CPU; usage++) {
        struct estimate time =
            noise->is_of_whole_runs ? noise->usage[usage] : noise_estimate_total(analysis);
        if ((time.high - 1) * 100 <= percent + MARGIN)
            continue;
        report("warning: --fail-above %g is finer than these runs can tell: %s may have grown by "
               "more; give a longer --duration, or more --runs",
               percent, noise->is_of_whole_runs ? usage_name(usage) : "the total");
        return;
    }
}

bool gate_fails(const struct analysis *analysis, const struct ranking *ranking, double percent,
                bool whole)
{
    const struct noise *noise = &analysis->comparison->noise;
    if (report_failure(&analysis->selection))
        return true;
    if (noise->spread.design.is_paired) {
        bool fails = pairs_fail(analysis, ranking, percent, whole);
        if (!fails && whole)
            warn_if_undecided(analysis, percent);
        return fails;
    }
    bool fails = whole && report_growth(analysis_change(analysis, analysis_total(analysis)),
                                        noise->total, SPAN("the total"), percent);
    fails |= report_functions(analysis, ranking, MEASURE_SELF, percent);
    /* Callers are named only if nothing else explains it. */
    fails = fails || report_functions(analysis, ranking, MEASURE_TOTAL, percent);
    warn_if_unsure(analysis, percent, fails);
    return fails;
}
