/* The part of its work that every command shares: from a request to a loaded profile. */
#ifndef NCFLAME_CLI_JOB_H
#define NCFLAME_CLI_JOB_H

#include "cli/recording.h"
#include "record/recorder.h"

/* Must stay where it is. */
struct job {
    const struct request *request;

    struct loader loader;
    struct recorder recorder;
    struct warnings warnings; /* for the end */
};

/* Lines up the request's files, or the default one. Finish the job even if this fails. */
bool job_init(struct job *job, const struct request *request, struct error *error);

/* After loading. Fails for a recording of a mistyped command, if -o names an old file. */
bool job_may_replace_output(const struct job *job, struct error *error);

/* Keeps the warnings of an analysis for the end. */
void job_take_warnings(struct job *job, const struct analysis *analysis);

/*
 * Ends any recording, reports the warnings, and frees the job. `status` is the outcome so far.
 * Returns the exit status, which is that of a recorded command if that failed.
 */
int job_finish(struct job *job, enum status status, struct error *error);

/*
 * A signal only ends a recording, and what was recorded is still written. Just a second Ctrl-C
 * gives that up, as `timeout` and a closing terminal both send their signal twice.
 */
bool job_is_interrupted(struct job *job);

/* Loads everything, showing progress if that takes a while. */
bool job_load(struct job *job, struct error *error);

/* Tells of the events that the analysis leaves out, unless the user chose among them. */
void job_report_events(const struct job *job, const struct analysis *analysis);

#endif
