/* The commands that load everything, analyse it once and write the result. */
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/job.h"
#include "cli/report.h"
#include "output/writer.h"
#include "query/analyse.h"
#include "query/evidence/symbol_advice.h"

enum {
    DEFAULT_ROWS = 20
};

typedef enum status reporter(const struct request *request, const struct analysis *analysis,
                             struct error *error);

static int run(const struct request *request, reporter *write, struct error *error)
{
    struct job job;
    struct analysis analysis;
    enum status status = STATUS_FAILED;
    if (job_init(&job, request, error) && job_load(&job, error) &&
        job_may_replace_output(&job, error) &&
        (!request->waits || wait_list_check(loader_profile(&job.loader), error)) &&
        analysis_run(&analysis, loader_profile(&job.loader), &request->query, NULL, error)) {
        job_report_events(&job, &analysis);
        job_take_warnings(&job, &analysis);
        if (costs_any(analysis.ledger.whole) && !costs_any(analysis_total(&analysis)))
            report("warning: the filters leave nothing");
        status = write(request, &analysis, error);
        analysis_free(&analysis);
    }
    return job_finish(&job, status, error);
}

static enum status write_output(enum output output, const struct request *request,
                                struct content content, struct error *error)
{
    content.show = &request->show;
    content.is_new_recording = request->command == COMMAND_RECORD;
    return output_write(output, request->output, &content, NULL, error) ? STATUS_OK : STATUS_FAILED;
}

static enum status write_svg(const struct request *request, const struct analysis *analysis,
                             struct error *error)
{
    struct svg_options options = request->svg;
    struct palette_map map = {0};
    double total = analysis_size(analysis, analysis_total(analysis));
    if (options.flame_chart && analysis->comparison) {
        error_set(error, "--flamechart cannot draw a comparison; --format folded reads one column");
        return STATUS_USAGE;
    }
    if (options.total > 0 && options.total < total)
        report("warning: --total %g is less than the total of %g, and is ignored", options.total,
               total);
    if (total == 0)
        report("warning: the picture is empty, as no weight is left to draw");
    options.map = request->svg_keep_colors ? &map : NULL;
    struct content content = {.analysis = analysis, .svg = &options};
    bool ok = (!options.map || palette_map_read(&map, PALETTE_MAP_FILE, error)) &&
              write_output(OUTPUT_SVG, request, content, error) == STATUS_OK &&
              palette_map_write(&map, PALETTE_MAP_FILE, error);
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

int run_svg(const struct request *request, struct error *error)
{
    if (request->svg.flame_chart && !check_flame_chart(request, error))
        return STATUS_USAGE;
    struct request adjusted = *request;
    adjusted.query.merges_junk = true;
    if (!request->order_given)
        adjusted.show.order = ORDER_NAME;
    /* These vary a classic palette, and would mean nothing for heat. */
    if (!request->colors_given &&
        (request->svg_hash || request->svg.random || request->svg_keep_colors))
        adjusted.show.colors = SCHEME_HOT;
    adjusted.svg.random = request->svg.random && !request->svg_hash;
    return run(&adjusted, write_svg, error);
}

static enum status write_folded(const struct request *request, const struct analysis *analysis,
                                struct error *error)
{
    return write_output(OUTPUT_FOLDED, request, (struct content){.analysis = analysis}, error);
}

int run_fold(const struct request *request, struct error *error)
{
    struct request adjusted = *request;
    adjusted.query.exact_names = true;
    return run(&adjusted, write_folded, error);
}

static enum status write_top(const struct request *request, const struct analysis *analysis,
                             struct error *error)
{
    if (request->fail_above >= 0 && !analysis->comparison) {
        error_set(error, "--fail-above needs a comparison; name the profile before with --base");
        return STATUS_USAGE;
    }
    struct search search = {0};
    if (request->show.search && !search_run(&search, analysis, request->show.search, error))
        return STATUS_FAILED;
    enum measure measure = request->sort == SORT_TOTAL ? MEASURE_TOTAL : MEASURE_SELF;
    struct ranking ranking = {0};
    ranking_build(&ranking, analysis, &search, measure, request->sort == SORT_NAME);
    struct content table = {.analysis = analysis,
                            .ranking = &ranking,
                            .measure = measure,
                            .limit = request_row_limit(request, DEFAULT_ROWS)};
    enum status status =
        write_output(request->json ? OUTPUT_TOP_JSON : OUTPUT_TOP, request, table, error);
    if (status == STATUS_OK && request->fail_above >= 0 &&
        gate_fails(analysis, &ranking, request->fail_above, !search.active))
        status = STATUS_THRESHOLD;
    ARRAY_FREE(ranking);
    search_free(&search);
    return status;
}

/* The C library often has lines where the program itself has none, so the first row counts too. */
static void warn_of_missing_lines(const struct analysis *analysis, const struct line_costs *ranked,
                                  bool any_known)
{
    bool first_lacks_line = ranked->count && ranked->items[0].line.number == 0;
    uint32_t index = first_lacks_line ? ranked->items[0].module[SIDE_MAIN] : NO_ID;
    const struct module *module = index == NO_ID ? NULL : &analysis->profile->modules.items[index];
    if (!any_known)
        report("warning: no lines are known; %s", line_remedy(analysis, SIDE_MAIN, index));
    else if (module && module->inode)
        report("warning: lines of %s are not known; %s", module->path,
               line_remedy(analysis, SIDE_MAIN, index));
}

static enum status write_lines(const struct request *request, const struct analysis *analysis,
                               struct error *error)
{
    struct search search = {0};
    struct line_costs lines = {0};
    enum measure measure = request->sort == SORT_TOTAL ? MEASURE_TOTAL : MEASURE_SELF;
    if (request->show.search && !search_run(&search, analysis, request->show.search, error))
        return STATUS_FAILED;
    line_costs_build(&lines, analysis, NO_ID, error);

    size_t kept = 0;
    bool any_known = false;
    for (size_t i = 0; i < lines.count; i++) {
        any_known = any_known || lines.items[i].line.number;
        if (!search.active || search_matches(&search, lines.items[i].name))
            lines.items[kept++] = lines.items[i];
    }
    lines.count = kept;
    line_costs_rank(&lines, analysis, measure);
    warn_of_missing_lines(analysis, &lines, any_known);

    struct content table = {.analysis = analysis,
                            .lines = &lines,
                            .measure = measure,
                            .limit = request_row_limit(request, DEFAULT_ROWS)};
    enum status status =
        write_output(request->json ? OUTPUT_LINES_JSON : OUTPUT_LINES, request, table, error);
    ARRAY_FREE(lines);
    search_free(&search);
    return status;
}

static enum status write_waits(const struct request *request, const struct analysis *analysis,
                               struct error *error)
{
    struct search search = {0};
    struct wait_list waits = {0};
    if (request->show.search && !search_run(&search, analysis, request->show.search, error))
        return STATUS_FAILED;
    wait_list_build(&waits, analysis, &search);
    struct content table = {
        .analysis = analysis, .waits = &waits, .limit = request_row_limit(request, DEFAULT_ROWS)};
    enum status status =
        write_output(request->json ? OUTPUT_WAITS_JSON : OUTPUT_WAITS, request, table, error);
    ARRAY_FREE(waits);
    search_free(&search);
    return status;
}

static int run_waits(const struct request *request, struct error *error)
{
    if (request->lines || request->fail_above >= 0 || request->sort != SORT_SELF) {
        error_set(error, "--waits cannot go with --lines, --sort or --fail-above");
        return STATUS_USAGE;
    }
    struct request adjusted = *request;
    adjusted.query.events = EVENT_OFF_CPU;
    return run(&adjusted, write_waits, error);
}

int run_top(const struct request *request, struct error *error)
{
    if (request->waits)
        return run_waits(request, error);
    if (!request->lines)
        return run(request, write_top, error);
    if (request->fail_above >= 0 || request->sort == SORT_NAME) {
        error_set(error,
                  "--fail-above and --sort name are for functions, and cannot go with --lines");
        return STATUS_USAGE;
    }

    /* Each line counts in the function that it is written in. */
    struct request adjusted = *request;
    if (request->read.inlining == INLINE_UNWOUND)
        adjusted.read.inlining = INLINE_ALWAYS;
    return run(&adjusted, write_lines, error);
}

static enum status write_info(const struct request *request, const struct analysis *analysis,
                              struct error *error)
{
    return write_output(request->json ? OUTPUT_INFO_JSON : OUTPUT_INFO, request,
                        (struct content){.analysis = analysis}, error);
}

int run_info(const struct request *request, struct error *error)
{
    return run(request, write_info, error);
}
