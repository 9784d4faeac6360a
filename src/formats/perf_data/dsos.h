/* All that a recording maps code from, each once, however many processes do. */
#ifndef NCFLAME_FORMATS_PERF_DATA_DSOS_H
#define NCFLAME_FORMATS_PERF_DATA_DSOS_H

#include "formats/context.h"
#include "formats/perf_data/records.h"
#include "formats/perf_data/replacement.h"
#include "symbols/maps.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* Must stay where it is. */
struct dsos {
    struct origin origin;
    struct kernel kernel;
    ARRAY(struct dso *) list;
    size_t kept;                /* of those, by dsos_keep_only() */
    struct strings keys;        /* numbered like the list */
    struct strings paths;       /* of the files that have a build id */
    ARRAY(struct build_id) ids; /* by path */
    bool ids_are_late;          /* perf read them when the recording ended */
    struct recording_times times;
};

void dsos_init(struct dsos *dsos, const struct reader_context *context);
void dsos_free(struct dsos *dsos);

/* Frees the others, and renumbers these in their order. `is_kept` is by index. */
void dsos_keep_only(struct dsos *dsos, const bool *is_kept);

/* Takes the body of a record that gives a build id. It holds for the mappings that follow. */
void dsos_read_build_id(struct dsos *dsos, struct perf_record_header header, struct wire body);

/* Whether code that is mapped from `path` comes from a file of that name. */
bool is_file_mapping(struct span path);

/* What a mapping of code is of. */
struct dso *dsos_of_mapping(struct dsos *dsos, const struct perf_mapping *mapping);

struct dso *dsos_of_bpf_function(struct dsos *dsos, struct span name);

/* Warns of the files that samples lay in and that have changed, or lack a part. */
void dsos_warn_of_changes(const struct dsos *dsos, struct reader_context *context);

/* Keeps a file that a sample lies in in perf's cache, or warns that this failed. */
void dso_keep_in_cache(struct dso *dso, struct reader_context *context);

/* The same for the kernel's symbols, once all samples are named. */
void dsos_keep_kernel_in_cache(const struct dsos *dsos, struct reader_context *context);

#endif
