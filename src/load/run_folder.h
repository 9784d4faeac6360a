/* The folder of `bench --save`: before-001.data, after-001.data and so on; or run-001.data. */
#ifndef NCFLAME_LOAD_RUN_FOLDER_H
#define NCFLAME_LOAD_RUN_FOLDER_H

#include "load/loader.h"

enum run_kind {
    RUN_BEFORE,
    RUN_AFTER,
    RUN_ALONE, /* of a benchmark with one command */
    RUN_KINDS,
};

static inline enum side run_side(enum run_kind kind)
{
    return kind == RUN_BEFORE ? SIDE_BASE : SIDE_MAIN;
}

void run_folder_set_path(struct buffer *path, const char *folder, enum run_kind kind,
                         uint32_t number);

/* Whether `path` is a folder with runs of this kind. */
bool run_folder_has(const char *path, enum run_kind kind);

static inline bool run_folder_has_pairs(const char *path)
{
    return run_folder_has(path, RUN_BEFORE) || run_folder_has(path, RUN_AFTER);
}

/* Lines up the pairs, or else the lone runs on `side`. False if `path` is no such folder. */
bool run_folder_load(struct loader *loader, const char *path, enum side side);

/* Moves the runs into the folder "previous" inside it, whose own are removed. Sets errno. */
bool run_folder_set_aside(const char *path);

/* Removes the runs, and the folder if that leaves it empty. */
void run_folder_remove(const char *path);

#endif
