#include "load/probe.h"

#include "base/system/file.h"
#include "load/detect.h"
#include "load/source.h"

#define HEAD_SIZE ((size_t)256 * 1024)

static void read_head(struct source *source, struct buffer *head)
{
    struct error unused;
    while (head->length < HEAD_SIZE && source->read(source, head, &unused) == SOURCE_MORE)
        continue;
}

/* Reads the start of the file, through a decompressor if it needs one. */
static void read_decoded(int fd, struct buffer *head)
{
    struct builder builder; /* for the decompressors' warnings */
    builder_init(&builder, (struct detail_kept){0});
    struct reader_context context = {.builder = &builder,
                                     .options = &(struct read_options){0},
                                     .input = builder_add_input(&builder, "", SIDE_MAIN)};
    struct source *source = source_from_fd(fd);
    struct source *outer = NULL;
    read_head(source, head);
    if (span_starts(buffer_span(head), GZIP_MAGIC))
        outer = source_gzip(source, head, &context);
    else if (starts_zstd_frame(buffer_span(head)))
        outer = source_zstd(source, head, &context);
    if (outer) {
        source = outer;
        read_head(source, head);
    }
    source->close(source);
    builder_free(&builder);
}

static const char *format_of(struct span head)
{
    if (detect_perf_data(head))
        return "perf.data";
    if (detect_mistake(head, &(struct error){""}))
        return NULL;
    const struct format *format = detect_format(head, CONFIDENCE_HIGH);
    return format ? format->name : NULL;
}

const char *probe_format(const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return NULL;
    struct buffer head = {0};
    read_decoded(fd, &head);
    const char *name = format_of(buffer_span(&head));
    buffer_free(&head);
    return name;
}
