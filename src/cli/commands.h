/* The commands. */
#ifndef NCFLAME_CLI_COMMANDS_H
#define NCFLAME_CLI_COMMANDS_H

#include "cli/request.h"

struct command_entry {
    const char *name;
    const char *operands;
    const char *summary;
    const char *examples; /* one to a line: a command, a tab and its purpose */

    /* On STATUS_FAILED or STATUS_USAGE, `error` says why. */
    int (*run)(const struct request *request, struct error *error);
};

const struct command_entry *command_at(enum command command);

/* Whether it opens the browser, given a terminal and no -o. */
bool command_browses(enum command command);

/* run_view.c */
bool opens_browser(const struct request *request);

/* The terminal to browse on, for which it adjusts the request; or -1. */
int prepare_to_browse(struct request *request);

struct job;
bool browse(struct job *job, int terminal, struct error *error);

int run_browse(const struct request *request, struct error *error);
int run_print(const struct request *request, struct error *error);

/* run_record.c */
int run_record(const struct request *request, struct error *error);

/* run_bench.c */
int run_bench(const struct request *request, struct error *error);

/* run_export.c */
int run_export(const struct request *request, struct error *error);

/* run_flight.c */
int run_flight(const struct request *request, struct error *error);

/* run_report.c */
int run_svg(const struct request *request, struct error *error);
int run_top(const struct request *request, struct error *error);
int run_info(const struct request *request, struct error *error);
int run_fold(const struct request *request, struct error *error);

#endif
