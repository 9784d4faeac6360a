/* What pprof's binary and text forms share: sample types, locations, and samples made of them. */
#ifndef NCFLAME_FORMATS_PPROF_SAMPLES_H
#define NCFLAME_FORMATS_PPROF_SAMPLES_H

#include "base/id_map.h"
#include "formats/pprof/exported.h"

/* A function at a location. There are several where code was inlined. */
struct pprof_line {
    struct span name;
    struct span file;
    uint64_t number;
    bool has_kind; /* otherwise its place and its mapping tell */
    enum frame_kind kind;
    bool inlined; /* into the next line */
    bool dropped; /* the profile asks that stacks end above this function */
};

struct pprof_mapping {
    struct span file;
    struct span build_id;
    uint64_t start;
    uint64_t offset; /* of that address in the file */
    uint32_t module; /* among the profile's, counted from 1, once a location has used it */
};

struct pprof_frame {
    uint32_t frame;
    uint32_t location; /* the profile's */
    bool dropped;
};

struct pprof_location {
    size_t first; /* in `frames`, innermost first */
    size_t count;
};

/* Set the first two members and zero the rest. Functions that fail set the context's error. */
struct pprof_samples {
    struct reader_context *context;
    uint64_t input_size; /* bounds the work, since a short file can name long things often */
    uint64_t work;
    struct exported exported;

    struct strings demangled;
    struct strings types;
    ARRAY(uint16_t) series;      /* by type */
    ARRAY(uint16_t) base_series; /* by type, once a negative value has been seen */
    ARRAY(struct pprof_frame) frames;
    ARRAY(struct pprof_location) locations;
    struct id_map location_ids;
};

void pprof_samples_free(struct pprof_samples *samples);

bool pprof_add_type(struct pprof_samples *samples, struct span type, struct span unit);

/* Makes the type of this name the default, or the last one if there is none. */
void pprof_prefer_type(struct pprof_samples *samples, struct span type);

/* Accounts for handling a name. Fails when the work is out of proportion to the input. */
bool pprof_charge_name(struct pprof_samples *samples, struct span name);

/* The name in the source, if this is a C++ or Rust symbol. It lasts as long as `samples`. */
struct span pprof_demangle(struct pprof_samples *samples, struct span name);

/* `lines` run innermost first. The address stands in for missing names. `mapping` may be NULL. */
bool pprof_add_location(struct pprof_samples *samples, uint64_t id, uint64_t address,
                        struct pprof_mapping *mapping, const struct pprof_line *lines,
                        size_t count);

bool pprof_has_location(const struct pprof_samples *samples, uint64_t id);

/* `locations` run from the leaf. `values` holds one for each type, in two's complement. */
bool pprof_add_sample(struct pprof_samples *samples, const uint64_t *locations, size_t depth,
                      const uint64_t *values, const struct pprof_labels *labels);

#endif
