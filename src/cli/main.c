#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/interrupt.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/config.h"
#include "cli/help.h"
#include "cli/parse.h"
#include "cli/report.h"

static enum status write_help_or_version(const struct request *request, struct error *error)
{
    struct sink sink;
    if (!sink_open(&sink, NULL, error))
        return STATUS_FAILED;
    if (request->help)
        help_write(&sink, request->command);
    else
        help_write_version(&sink);
    return sink_close(&sink, error) ? STATUS_OK : STATUS_FAILED;
}

/* Opens /dev/null for closed standard streams, so that no other file gets their descriptors. */
static void reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
    }
}

static int run(struct request *request, struct error *error)
{
    if (request->help || request->version)
        return (int)write_help_or_version(request, error);
    if (request->output)
        interrupt_catch(); /* a temporary file must not be left behind */
    request->read.budget = budget_impose(request->max_memory);
    return command_at(request->command)->run(request, error);
}

/* Parses twice: to find out how much of the config file applies, and then to override it. */
static bool read_request(struct request *request, int argc, char *const *argv, struct arena *texts,
                         struct error *error)
{
    request_init(request);
    if (!request_parse(request, argc, argv, error))
        return false;
    if (request->help || request->version)
        return true;
    enum config_use use = opens_browser(request) ? CONFIG_ALL : CONFIG_OWN_RULES;
    request_free(request);
    request_init(request);
    return config_apply(request, use, texts, error) && request_parse(request, argc, argv, error);
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ); /* see memory_exhausted() */
    signal(SIGPIPE, SIG_IGN);              /* a sink decides what a closed pipe means */
    signal(SIGXFSZ, SIG_IGN);              /* a file size limit is a write error like any other */
    signal(SIGCHLD, SIG_DFL);
    bool unicode = text_set_locale();

    struct request request;
    struct arena texts = {0};
    struct error error = {""};
    int status = STATUS_USAGE;
    if (read_request(&request, argc, argv, &texts, &error)) {
        request.record.invocation = (const char *const *)argv;
        request.show.ascii = request.show.ascii || !unicode;
        status = run(&request, &error);
    }
    if (status != STATUS_OK && *error.text) /* a recorded command's status comes without one */
        report("%s", error.text);
    request_free(&request);
    arena_free(&texts);

    /* After cleaning up, raise a caught signal again, so that the parent sees it in the status. */
    if (status == STATUS_OK && interrupt_pending() && !request.output) {
        signal(interrupt_pending(), SIG_DFL);
        raise(interrupt_pending());
    }
    return status;
}
