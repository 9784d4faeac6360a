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
    enum status (*run)(const struct request *request, struct error *error);
};

const struct command_entry *command_at(enum command command);

/* Whether it opens the browser, given a terminal and no -o. */
bool command_browses(enum command command);

/* run_view.c */
bool opens_browser(const struct request *request);
enum status run_browse(const struct request *request, struct error *error);
enum status run_print(const struct request *request, struct error *error);

/* run_record.c */
enum status run_record(const struct request *request, struct error *error);

/* run_export.c */
enum status run_export(const struct request *request, struct error *error);

/* run_report.c */
enum status run_svg(const struct request *request, struct error *error);
enum status run_top(const struct request *request, struct error *error);
enum status run_info(const struct request *request, struct error *error);
enum status run_fold(const struct request *request, struct error *error);

#endif
