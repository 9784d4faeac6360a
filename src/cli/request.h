/* What a command line asks for. Its strings are borrowed from the arguments. */
#ifndef NCFLAME_CLI_REQUEST_H
#define NCFLAME_CLI_REQUEST_H

#include "load/loader.h"
#include "output/svg.h"
#include "record/options.h"

enum command {
    COMMAND_BROWSE,
    COMMAND_DIFF,
    COMMAND_SVG,
    COMMAND_FOLD,
    COMMAND_TOP,
    COMMAND_PRINT,
    COMMAND_INFO,
    COMMAND_EXPORT,
    COMMAND_RECORD,
    COMMAND_BENCH,
    COMMANDS,
};

enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_THRESHOLD = 3, /* --fail-above */
};

enum sort {
    SORT_SELF,
    SORT_TOTAL,
    SORT_NAME,
};

struct flight_options {
    const char *folder; /* of the snapshots; NULL for no flight recorder */
    int keep;           /* 0 for the default */
    double on_wait;     /* in milliseconds; 0 for no such trigger */
};

/* In nanoseconds. */
static inline int64_t flight_wait_limit(const struct flight_options *options)
{
    return options->on_wait > 0 ? MAX((int64_t)(options->on_wait * 1e6), 1) : 0;
}

struct bench_options {
    struct arguments commands; /* before and after, or one */
    const char *prepare;
    int runs; /* 0 for as many as it takes */
    int warmup;
};

struct request {
    enum command command;
    ARRAY(struct load_item) files;
    struct read_options read;
    struct query query;
    struct presentation show;
    bool colors_given;
    bool order_given;
    bool view_given;
    struct svg_options svg;
    bool svg_hash;
    bool svg_keep_colors;
    bool json;
    bool lines; /* rank those */
    bool waits;
    enum sort sort;
    int limit;         /* -1 for the default */
    double fail_above; /* in percent; negative for no threshold */
    struct record_options record;
    struct flight_options flight;
    struct bench_options bench;
    const char *save;
    uint64_t max_memory; /* 0 for the default */
    const char *output;
    int width; /* 0 for the default */
    bool help;
    bool version;
};

/* `usual` is the default for text. */
static inline size_t request_row_limit(const struct request *request, size_t usual)
{
    if (request->limit > 0)
        return (size_t)request->limit;
    return request->limit < 0 && !request->json ? usual : SIZE_MAX;
}

#endif
