/* The frames at each address of code, named once and then remembered. */
#ifndef NCFLAME_FORMATS_PERF_DATA_SITES_H
#define NCFLAME_FORMATS_PERF_DATA_SITES_H

#include "formats/perf_text/names.h"
#include "symbols/maps.h"

/* How an address is to be read. */
enum site_flag {
    SITE_RETURN = 1, /* it is from a chain of frame pointers, so a call may have ended there */
    SITE_INLINES = 2,
    SITE_JAVA = 4,
};

struct site {
    uint64_t place;
    uint32_t key;   /* the dso's index and the flags, plus one; 0 in a free slot */
    uint32_t frame; /* the only one; or where they start among the sites' frames */
    union {
        uint32_t names_known; /* of its JIT map, when it was last looked up */
        uint32_t location;    /* in a file: that of the outermost frame, which the others follow */
    };
    uint16_t count; /* of frames, the outermost first */
    bool is_located : 1;
    bool is_ambiguous : 1; /* in the kernel: it returns from one function, or interrupts the next */
    bool is_fragment : 1;  /* its function is the part of another that was not inlined */
};

/* A frame of JIT code that had no name when it was met. */
struct nameless_site {
    struct dso *dso;
    uint64_t place;
    uint32_t frame;
    bool java;
};

struct sites {
    struct perf_namer namer;
    bool is_live; /* JIT maps may yet grow */
    struct site *slots;
    size_t capacity; /* a power of two */
    size_t count;
    struct frame_list frames;
    uint32_t unmapped_frame; /* or 0 */
    ARRAY(struct nameless_site) nameless;
    struct frame_list modules; /* by dso: its index in the profile, plus one; or 0 */
    struct name_list inlined;
    struct buffer symbol;
};

void sites_init(struct sites *sites, struct reader_context *context, bool is_live);
void sites_free(struct sites *sites);

/* `mapping` holds the address, or is NULL. */
struct site sites_find(struct sites *sites, const struct mapping *mapping, uint64_t address,
                       unsigned flags);

static inline uint32_t site_frame(const struct sites *sites, struct site site, size_t index)
{
    return site.count == 1 ? site.frame : sites->frames.items[site.frame + index];
}

static inline uint32_t site_location(struct site site, size_t index)
{
    return site.is_located ? site.location + (uint32_t)index : NO_LOCATION;
}

/* Reads what a JIT map has gained, and names the frames that were waiting for it. */
void sites_update_jit(struct sites *sites, struct dso *dso);

/* Forgets all ids of frames and dsos. */
void sites_forget(struct sites *sites);

#endif
