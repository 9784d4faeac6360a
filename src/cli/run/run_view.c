/* The commands that show the browser's views: on the screen, or as text. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/report.h"
#include "output/writer.h"
#include "tui/loop.h"
#include "tui/print.h"
#include "tui/term/terminal.h"

/* The window that text is laid out for when it does not go to a terminal. */
enum {
    PAGE_WIDTH = 100,
    PAGE_HEIGHT = 50,
    WIDEST_PAGE = 10000,
};

static bool print_browser(struct browser *browser, const struct job *job, struct error *error)
{
    const struct request *request = job->request;
    struct scene *scene = &browser->scene;
    scene->unattended = true;
    if (!browser_analyse(browser, TASK_SHOW) || *scene->search.error.text) {
        *error = scene->answer.ready ? scene->search.error : scene->answer.error;
        return false;
    }
    struct sink sink;
    if (!answer_check_zoom(&scene->answer, &scene->show, error) ||
        !answer_check_selection(&scene->answer, &scene->show, error) ||
        !output_open_picture(&sink, request->output, scene->profile, error))
        return false;
    job_report_events(job, &scene->answer.analysis);

    struct winsize size = {.ws_row = PAGE_HEIGHT, .ws_col = PAGE_WIDTH};
    enum color_depth depth = COLORS_NONE;
    if (sink.terminal) {
        screen_probe(sink.fd, &depth);
        if (ioctl(sink.fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
            size = (struct winsize){.ws_row = 24, .ws_col = 80};
    }
    int width = CLAMP(request->width ? request->width : size.ws_col, LEAST_WIDTH, WIDEST_PAGE);
    print_view(&sink, browser, width, size.ws_row, depth);
    return sink_close(&sink, error);
}

int run_print(const struct request *request, struct error *error)
{
    struct query query = request->query;
    query.merges_junk = true;
    if (query.idle == IDLE_DEFAULT)
        query.idle = IDLE_SHOWN;
    struct job job;
    bool ok = job_init(&job, request, error) && job_load(&job, error);
    if (ok) {
        struct browser browser;
        browser_init(&browser, &job.loader, &query, &request->show, command_line_append);
        ok = print_browser(&browser, &job, error);
        job_take_warnings(&job, &browser.scene.answer.analysis);
        browser_free(&browser);
    }
    return job_finish(&job, ok ? STATUS_OK : STATUS_FAILED, error);
}

bool opens_browser(const struct request *request)
{
    return command_browses(request->command) && !request->output && !request->json &&
           isatty(STDOUT_FILENO);
}

int prepare_to_browse(struct request *request)
{
    enum color_depth depth = COLORS_NONE;
    bool interactive = opens_browser(request) && screen_probe(STDOUT_FILENO, &depth);
    int terminal = interactive ? terminal_find() : -1;
    if (terminal < 0)
        return -1;
    request->query.merges_junk = true;
    if (request->read.naming.unknown == UNKNOWN_DEFAULT)
        request->read.naming.unknown = UNKNOWN_BY_FUNCTION;
    return terminal;
}

bool browse(struct job *job, int terminal, struct error *error)
{
    const struct request *request = job->request;
    struct browser browser;
    browser_init(&browser, &job->loader, &request->query, &request->show, command_line_append);
    browser.seeks_trigger = !request->view_given && !request->show.zoom && !request->show.select;
    bool ok = loop_run(&browser, terminal, error);
    if (browser.saved_as)
        report("saved the recording as %s", browser.saved_as);
    job_take_warnings(job, &browser.scene.answer.analysis);
    browser_free(&browser);
    return ok;
}

int run_browse(const struct request *request, struct error *error)
{
    struct request adjusted = *request;
    int terminal = prepare_to_browse(&adjusted);
    if (terminal < 0)
        return run_print(request, error);
    struct job job;
    bool ok = job_init(&job, &adjusted, error) && browse(&job, terminal, error);
    close(terminal);
    return job_finish(&job, ok ? STATUS_OK : STATUS_FAILED, error);
}
