#include "load/perf_repair.h"

#include <sys/stat.h>
#include <unistd.h>

#include "formats/perf_data/layout.h"

enum {
    WALK_BLOCK = 32 * 1024,
};

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t file_size(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static bool is_within(struct perf_section section, uint64_t size)
{
    return section.offset <= size && section.size <= size - section.offset;
}

/* Clears the features from the first whose section is missing. Returns whether there was one. */
static bool drop_missing_features(int fd, struct perf_file_header *header)
{
    uint64_t size = file_size(fd);
    uint64_t entry = header->data.offset + header->data.size;
    bool missing = false;
    for (unsigned feature = 0; feature < PERF_FEATURES; feature++) {
        uint64_t bit = UINT64_C(1) << feature % 64;
        struct perf_section section;
        if (!(header->features[feature / 64] & bit))
            continue;
        if (missing || !read_at(fd, &section, sizeof section, entry) || !is_within(section, size)) {
            header->features[feature / 64] &= ~bit;
            missing = true;
        }
        entry += sizeof section;
    }
    return missing;
}

/* Where the last whole record ends, of those from `offset` on. */
static uint64_t end_of_records(int fd, uint64_t offset)
{
    char block[WALK_BLOCK];
    struct span rest = SPAN("");
    struct perf_record_header record;
    for (uint64_t size = file_size(fd);; offset += record.size) {
        if (rest.length < sizeof record) {
            ssize_t got = pread(fd, block, sizeof block, (off_t)offset);
            if (got < (ssize_t)sizeof record)
                return offset;
            rest = (struct span){block, (size_t)got};
        }
        memcpy(&record, rest.data, sizeof record);
        if (record.size < sizeof record || offset + record.size > size)
            return offset;
        rest = span_from(rest, record.size);
    }
}

enum perf_file_state perf_file_check(int fd)
{
    struct perf_file_header header;
    if (!read_at(fd, &header, sizeof header, 0))
        return PERF_FILE_CUT;
    if (header.size != sizeof header)
        return PERF_FILE_WHOLE; /* another layout, which is for perf to judge */
    if (header.data.size == 0)
        return PERF_FILE_UNFINISHED;
    bool cut = !is_within(header.data, file_size(fd)) || drop_missing_features(fd, &header);
    return cut ? PERF_FILE_CUT : PERF_FILE_WHOLE;
}

bool perf_file_repair(int fd)
{
    struct perf_file_header header;
    if (!read_at(fd, &header, sizeof header, 0))
        return false;
    if (header.data.size > 0 && is_within(header.data, file_size(fd))) {
        drop_missing_features(fd, &header);
    } else {
        header.data.size = end_of_records(fd, header.data.offset) - header.data.offset;
        memset(header.features, 0, sizeof header.features);
    }
    return header.data.size > 0 && pwrite(fd, &header, sizeof header, 0) == sizeof header;
}
