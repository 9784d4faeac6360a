/* The commands that load everything, analyse it once and write the result. */
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "output/folded.h"
#include "output/info.h"
#include "output/top.h"

enum {
    DEFAULT_ROWS = 20
};

/* Writes to the sink. On STATUS_FAILED the output is not put in place. */
typedef enum status writer(struct sink *sink, const struct request *request,
                           const struct analysis *analysis, struct error *error);

static enum status write_analysis(const struct job *job, const struct analysis *analysis,
                                  writer *write, struct error *error)
{
    struct sink sink;
    job_report_events(job, analysis);
    if (costs_any(analysis->whole) && !costs_any(analysis_total(analysis)))
        report("warning: the filters leave nothing");
    if (!sink_open(&sink, job->request->output, error))
        return STATUS_FAILED;
    enum status status = write(&sink, job->request, analysis, error);
    if (status == STATUS_FAILED || status == STATUS_USAGE) {
        sink_abandon(&sink);
        return status;
    }
    return sink_close(&sink, error) ? status : STATUS_FAILED;
}

static enum status run(const struct request *request, writer *write, struct error *error)
{
    struct job job;
    struct analysis analysis;
    enum status status = STATUS_FAILED;
    bool ok = job_init(&job, request, error);
    job.profile.forget_cpus = !request->query.cpus;
    if (ok && job_load(&job, error) &&
        analysis_run(&analysis, &job.profile, &request->query, NULL, error)) {
        status = write_analysis(&job, &analysis, write, error);
        analysis_free(&analysis);
    }
    job_free(&job);
    return status;
}

static enum status write_svg(struct sink *sink, const struct request *request,
                             const struct analysis *analysis, struct error *error)
{
    struct svg_options options = request->svg;
    struct palette_map map = {0};
    double total = analysis_size(analysis, analysis_total(analysis));
    if (options.flame_chart && analysis->comparing) {
        error_set(error, "--flamechart cannot draw a comparison; --format folded reads one column");
        return STATUS_USAGE;
    }
    if (options.total > 0 && options.total < total)
        report("warning: --total %g is less than the total of %g, and is ignored", options.total,
               total);
    if (total == 0)
        report("warning: the picture is empty, as no weight is left to draw");
    options.map = request->svg_keep_colors ? &map : NULL;
    bool ok = (!options.map || palette_map_read(&map, PALETTE_MAP_FILE, error)) &&
              svg_write(sink, analysis, &request->show, &options, error) &&
              (!sink_ok(sink) || palette_map_write(&map, PALETTE_MAP_FILE, error));
    palette_map_free(&map);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static bool check_flame_chart(const struct request *request, struct error *error)
{
    bool has_base = request->query.base_time.kind != TIME_ALL;
    for (size_t i = 0; i < request->files.count; i++)
        has_base = has_base || request->files.items[i].side == SIDE_BASE;
    const char *other = has_base ? "--base" : NULL;
    other = request->order_given ? "--order" : other;
    other = request->show.zoom ? "--zoom" : other;
    return !other ||
           FAIL(error, "--flamechart keeps the input's order, so it cannot go with %s", other);
}

enum status run_svg(const struct request *request, struct error *error)
{
    if (request->svg.flame_chart && !check_flame_chart(request, error))
        return STATUS_USAGE;
    struct request adjusted = *request;
    if (!request->order_given)
        adjusted.show.order = ORDER_NAME;
    /* These vary a classic palette, and would mean nothing for heat. */
    if (!request->colors_given &&
        (request->svg_hash || request->svg.random || request->svg_keep_colors))
        adjusted.show.colors = SCHEME_HOT;
    adjusted.svg.random = request->svg.random && !request->svg_hash;
    return run(&adjusted, write_svg, error);
}

static enum status write_folded(struct sink *sink, const struct request *request,
                                const struct analysis *analysis, struct error *error)
{
    return folded_write_view(sink, analysis, &request->show, error) ? STATUS_OK : STATUS_FAILED;
}

enum status run_fold(const struct request *request, struct error *error)
{
    struct request adjusted = *request;
    adjusted.query.exact_names = true;
    return run(&adjusted, write_folded, error);
}

/* Reports a growth that is past the gate, and says whether it is. */
static bool trips(const struct analysis *analysis, double percent, struct span name,
                  struct costs costs, enum verdict verdict)
{
    double change = analysis_change(analysis, costs);
    /* The margin keeps rounding from tripping a gate that is met exactly. */
    if (verdict == VERDICT_NOISE || change * 100 <= percent + 1e-9)
        return false;
    report("%.*s grew by %s of the total before, which is above %g%%", SPAN_ARGS(name),
           format_share(change).text, percent);
    return true;
}

static bool gate_trips(const struct analysis *analysis, const struct ranking *ranking,
                       double percent, bool whole)
{
    bool tripped = whole && trips(analysis, percent, SPAN("the total"), analysis_total(analysis),
                                  analysis->noise.total);
    /* Callers are named only if no function's own growth explains it. */
    for (enum measure measure = MEASURES; measure-- > 0 && (measure == MEASURE_SELF || !tripped);) {
        for (size_t i = 0; i < ranking->count; i++) {
            const struct function *function = ranking->items[i].function;
            tripped |=
                trips(analysis, percent, frames_text(analysis_frames(analysis), function->name),
                      function_costs(function, measure),
                      noise_judge_function(analysis, function, measure));
        }
    }
    return tripped;
}

static enum status write_top(struct sink *sink, const struct request *request,
                             const struct analysis *analysis, struct error *error)
{
    if (request->fail_above >= 0 && !analysis->comparing) {
        error_set(error, "--fail-above needs a comparison; name the profile before with --base");
        return STATUS_USAGE;
    }
    struct search search = {0};
    if (request->show.search && !search_run(&search, analysis, request->show.search, error))
        return STATUS_FAILED;
    enum measure measure = request->sort == SORT_TOTAL ? MEASURE_TOTAL : MEASURE_SELF;
    struct ranking ranking = {0};
    ranking_build(&ranking, analysis, &search, measure, request->sort == SORT_NAME);
    size_t limit = request->limit > 0 ? (size_t)request->limit : SIZE_MAX;
    if (request->json)
        top_write_json(sink, analysis, &ranking, measure, limit);
    else
        top_write_text(sink, analysis, &ranking, measure,
                       request->limit < 0 ? DEFAULT_ROWS : limit);
    bool tripped = request->fail_above >= 0 &&
                   gate_trips(analysis, &ranking, request->fail_above, !search.active);
    ARRAY_FREE(ranking);
    search_free(&search);
    return tripped ? STATUS_GATE : STATUS_OK;
}

enum status run_top(const struct request *request, struct error *error)
{
    return run(request, write_top, error);
}

static enum status write_info(struct sink *sink, const struct request *request,
                              const struct analysis *analysis, struct error *error)
{
    (void)error;
    struct evidence evidence;
    evidence_build(&evidence, analysis);
    (request->json ? info_write_json : info_write_text)(sink, analysis, &evidence);
    evidence_free(&evidence);
    return STATUS_OK;
}

enum status run_info(const struct request *request, struct error *error)
{
    return run(request, write_info, error);
}
