/* Loads a list of inputs into one profile, a block at a time, so that a screen can stay alive. */
#ifndef NCFLAME_LOAD_LOADER_H
#define NCFLAME_LOAD_LOADER_H

#include "load/live_source.h"
#include "load/stream.h"

struct load_item {
    const char *path; /* "-" is standard input; must outlive the loader */
    enum side side;
    uint32_t pair; /* as in an input */
    bool recorded; /* it is the loader's recording, and `path` only names it */
    bool later;    /* see `added_later` in an input */
};

/* The last input that came through a pipe. */
struct piped_input {
    uint32_t input;
    int64_t opened; /* by clock_ms(); 0 if there is none */
    int64_t ended;  /* the same; 0 unless it was read to its end */
};

/* Must stay where it is. */
struct loader {
    struct builder builder;
    /* An input that is added later goes here first, so that a failure changes nothing. */
    struct builder *staging; /* or NULL */
    struct read_options options;
    ARRAY(struct load_item) items;
    size_t next_item;
    bool reading;
    struct stream stream;
    int file; /* the regular file under the stream, or -1 */
    uint64_t file_size;

    struct live_source *live; /* borrowed; or NULL */
    uint32_t recorded_input;
    bool has_recorded; /* a sample */
    struct piped_input piped;

    /* Under a window: what was left the last time that each was trimmed. */
    size_t samples_kept;
    size_t tables_kept;
};

struct load_progress {
    const char *name;
    uint64_t bytes; /* of text so far */
    double share;   /* of the current input, or -1 if its size is not known */
};

void loader_init(struct loader *loader, struct read_options options);

/* Frees the profile too. */
void loader_free(struct loader *loader);

static inline const struct profile *loader_profile(const struct loader *loader)
{
    return &loader->builder.profile;
}

static inline bool loader_has_samples(const struct loader *loader)
{
    return builder_has_samples(&loader->builder);
}

/* Closes the input that is being read and drops the rest, with no warning. */
void loader_close(struct loader *loader);

void loader_add(struct loader *loader, const char *path, enum side side);

/* Adds a run of a benchmark. The two of a pair must follow each other. Copies the path. */
void loader_add_run(struct loader *loader, const char *path, enum side side, uint32_t pair);

/* Adds a recording that has been started. */
void loader_add_recording(struct loader *loader, struct live_source *live);

static inline bool loader_is_recording(const struct loader *loader)
{
    return loader->reading && loader->items.items[loader->next_item - 1].recorded;
}

/* Adds a base to compare with, while browsing. The profile changes only once it has loaded. */
void loader_add_later(struct loader *loader, const char *path);

static inline bool loader_busy(const struct loader *loader)
{
    return loader->reading || loader->next_item < loader->items.count;
}

/* Handles one block without waiting. After a failure the remaining inputs are dropped. */
enum load_state loader_step(struct loader *loader, struct error *error);

/* What to wait for after LOAD_WAIT. */
int loader_fd(const struct loader *loader);

/* Gives up on what is left, keeping the samples that have arrived. */
void loader_stop(struct loader *loader);

/* Drops the samples that have left the window, if there is one; unless `now`, only many at once. */
void loader_trim(struct loader *loader, bool now);

/* Frees what dropped samples left behind, if that is much. No analysis may be in use. */
void loader_compact(struct loader *loader);

/* These three are for a recording that is being read; see struct format. */
bool loader_catch_up(struct loader *loader, int64_t time, struct error *error);
bool loader_end_at(struct loader *loader, int64_t time, struct error *error);
const struct waits *loader_waits(const struct loader *loader); /* or NULL */

/* Notes something about the recording. */
void loader_warn_of_recording(struct loader *loader, enum warning_kind kind, const char *text);

/* The recording or the slow pipe whose samples are only in memory; or NO_ID. */
uint32_t loader_unsaved_input(const struct loader *loader);

/* Only while it is busy. */
struct load_progress loader_progress(const struct loader *loader);

#endif
