/* The folder of a flight recorder. Snapshots are numbered, as a board's clock may go back. */
#ifndef NCFLAME_CLI_RUN_SNAPSHOT_FOLDER_H
#define NCFLAME_CLI_RUN_SNAPSHOT_FOLDER_H

#include "base/error.h"
#include "model/recording.h"

/* Makes it if it is missing, and checks that it can be written to. */
bool snapshot_folder_prepare(const char *folder, struct error *error);

/* Such as "FOLDER/snapshot-000012-20260314T201233-wait.pb.gz". `time` counts from 1970. */
void snapshot_folder_append_next(struct buffer *path, const char *folder, enum trigger_kind kind,
                                 int64_t time);

/* Removes the oldest regular files with such names, until `keep` are left. */
bool snapshot_folder_prune(const char *folder, size_t keep, struct error *error);

#endif
