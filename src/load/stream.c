#include "load/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/system/child.h"
#include "base/system/descriptor.h"
#include "base/system/file.h"
#include "formats/perf_data/layout.h"
#include "load/detect.h"
#include "load/outcome.h"
#include "load/perf_script.h"

enum {
    MAX_LAYERS = 4,
    MOST_GROWTH = 32, /* bytes of memory for a byte of input, in all but contrived cases */
    MEMORY_CHECK_BYTES = 16 * 1024 * 1024,
    DETECT_ENOUGH = 64 * 1024,
    DETECT_MOST = 1024 * 1024,
    MOST_REPLAYED = 64 * 1024 * 1024,
};

void stream_open(struct stream *stream, struct source *source, struct reader_context context)
{
    *stream = (struct stream){.source = source, .context = context};
}

void stream_close(struct stream *stream)
{
    if (stream->parallel)
        parallel_free(stream->parallel);
    if (stream->reader)
        stream->format->close(stream->reader);
    if (stream->source)
        stream->source->close(stream->source);
    if (stream->copying)
        close(stream->context.file);
    buffer_free(&stream->bytes);
    buffer_free(&stream->replay);
    *stream = (struct stream){0};
}

/* Decoding */

/* NULL if perf is to read it. */
static const struct format *native_perf_format(struct reader_context *context, struct span head)
{
#ifdef HAVE_ELFUTILS
    if (context->options->via_perf || context->needs_perf)
        return NULL;
    if (word_at(head, 0) == PERF_MAGIC)
        return word_count(head) > 1 && word_at(head, 1) == PERF_STREAM_HEADER_SIZE
                   ? &perf_stream_format
                   : &perf_file_format;
    context->needs_perf = "another byte order or an early layout";
#else
    (void)context;
    (void)head;
#endif
    return NULL;
}

/* Puts the filter that the first bytes call for over the source, or finds that none is needed. */
static bool add_filter(struct stream *stream)
{
    struct span head = buffer_span(&stream->bytes);
    struct error *error = &stream->context.error;
    struct source *outer = NULL;
    if (stream->layers == MAX_LAYERS)
        return FAIL(error, "compressed more than %d times over; decompress it first",
                    MAX_LAYERS - 1);
    if (span_starts(head, GZIP_MAGIC)) {
        outer = source_gzip(stream->source, &stream->bytes, &stream->context);
    } else if (starts_zstd_frame(head)) {
        outer = source_zstd(stream->source, &stream->bytes, &stream->context);
    } else if (span_starts(head, "\xff\xfe") || span_starts(head, "\xfe\xff")) {
        outer = source_utf16(stream->source, &stream->bytes, error);
    } else if (detect_perf_data(head)) {
        stream->format = native_perf_format(&stream->context, head);
        stream->decoded = stream->format != NULL;
        if (stream->decoded)
            return true;
        outer = source_perf_data(stream->source, &stream->bytes, &stream->context);
        stream->format = &perf_format;
        stream->converted = true;
    } else {
        if (span_starts(head, "\xef\xbb\xbf"))
            buffer_splice(&stream->bytes, 0, 3, SPAN(""));
        stream->decoded = true;
        return true;
    }
    if (!outer)
        return false;
    stream->source = outer;
    stream->context.path = NULL;
    stream->layers++;
    return true;
}

static bool can_choose_filter(const struct stream *stream, bool ended)
{
    struct span head = buffer_span(&stream->bytes);
    return ended || head.length >= PERF_DATA_HEAD || span_contains(head, "\n");
}

/* Recognising */

static const struct format *detect(struct stream *stream, enum source_state state, bool last_try)
{
    bool enough = last_try || stream->bytes.length >= DETECT_ENOUGH;
    if (state == SOURCE_MORE && !enough)
        return NULL;
    stream->scanned = stream->bytes.length;

    bool add_end = state == SOURCE_END && !span_ends(buffer_span(&stream->bytes), "\n");
    const struct format *format =
        detect_format(buffer_span(&stream->bytes), enough ? CONFIDENCE_LOW : CONFIDENCE_HIGH);
    if (add_end && !(format && format_is_binary(format))) {
        buffer_add_byte(&stream->bytes, '\n');
        format = detect_format(buffer_span(&stream->bytes), CONFIDENCE_LOW);
        stream->bytes.length--;
    }
    return format;
}

static bool recognise(struct stream *stream, enum source_state state)
{
    struct reader_context *context = &stream->context;
    if (!stream->format)
        stream->format = context->options->format;
    if (!stream->format) {
        struct span head = buffer_span(&stream->bytes);
        size_t last_end = span_find_last_byte(head, '\n');
        bool last_try = state == SOURCE_END || state == SOURCE_CUT ||
                        (last_end != NOT_FOUND && last_end >= DETECT_MOST);
        if (!last_try && head.length < stream->scanned + stream->scanned / 8)
            return true; /* too little is new for another look to be worth its cost */
        if (detect_mistake(head, &context->error))
            return false;
        if (state == SOURCE_END && last_end == NOT_FOUND && detect_cr_lines(head))
            return FAIL(&context->error,
                        "its lines end in CR alone; pipe it through tr '\\r' '\\n'");
        stream->format = detect(stream, state, last_try);
        /* Lines such as those of /proc/vmstat differ in nothing from stacks of one frame. */
        if (stream->format == &folded_format && file_is_kernel_report(stream->source->fd))
            return FAIL(&context->error, "this is a report of the kernel, not a profile; record "
                                         "one with 'ncflame record -a' or 'ncflame record -p PID'");
        if (!stream->format && state == SOURCE_CUT)
            return FAIL(&context->error, "cut off before the first sample; copy the file again");
        if (!stream->format && last_try)
            detect_explain_failure(buffer_span(&stream->bytes), &context->error);
        if (!stream->format)
            return !last_try;
    }
    reader_input(context)->format = stream->format->name;
    stream->reader = stream->format->open(context);
    stream->scanned = 0;
    return true;
}

/* Feeding */

static bool fail_long_line(struct stream *stream, struct span before)
{
    for (; before.length; stream->context.line++)
        span_take_line(&before);
    stream->context.line++;
    return FAIL(&stream->context.error, "a line is longer than the limit of 16 MiB");
}

/* Only a line that began in an earlier block can be too long, so one search finds it. */
static bool check_line_length(struct stream *stream, size_t old_length)
{
    struct span bytes = buffer_span(&stream->bytes);
    if (bytes.length <= MAX_LINE_LENGTH || (stream->format && format_is_binary(stream->format)))
        return true;
    size_t start = span_find_last_byte(span_head(bytes, old_length), '\n') + 1;
    struct span rest = span_from(bytes, start);
    return span_take_line(&rest).length <= MAX_LINE_LENGTH ||
           fail_long_line(stream, span_head(bytes, start));
}

static bool feed_lines(struct stream *stream)
{
    struct span bytes = buffer_span(&stream->bytes);
    size_t last_end = span_find_last_byte(span_from(bytes, stream->scanned), '\n');
    if (last_end != NOT_FOUND) {
        size_t length = stream->scanned + last_end + 1;
        if (!stream->format->feed(stream->reader, span_head(bytes, length)))
            return false;
        buffer_splice(&stream->bytes, 0, length, SPAN(""));
    }
    stream->scanned = stream->bytes.length;
    return true;
}

static bool finish_lines(struct stream *stream)
{
    struct reader_context *context = &stream->context;
    if (!context->cut && stream->bytes.length) {
        context->unterminated = true;
        buffer_add_byte(&stream->bytes, '\n');
        if (!feed_lines(stream))
            return false;
    }
    return format_finish(stream->format, stream->reader);
}

/* Lets the reader seek in the source itself, if that is a regular file and nothing else. */
static bool lend_file(struct stream *stream)
{
    int fd = stream->source->fd;
    struct stat status;
    if (stream->layers || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        lseek(fd, 0, SEEK_CUR) != (off_t)stream->bytes.length)
        return false;
    stream->context.file = fd;
    stream->context.file_size = (uint64_t)status.st_size;
    return true;
}

static bool copy_to_file(struct stream *stream, struct span bytes)
{
    struct reader_context *context = &stream->context;
    if (!stream->copying)
        context->file = scratch_file();
    stream->copying = context->file >= 0;
    context->file_size += bytes.length;
    return (stream->copying && write_all(context->file, bytes)) ||
           FAIL(&context->error, "cannot copy it to a temporary file: %s; set TMPDIR",
                strerror(errno));
}

static bool feed_chunk(struct stream *stream, struct span bytes)
{
    const struct format *format = stream->format;
    bool keeps = format_is_undecided(format, stream->reader) && stream->bytes_read <= MOST_REPLAYED;
    if (keeps)
        buffer_append(&stream->replay, bytes);
    else
        buffer_free(&stream->replay);
    return format->feed(stream->reader, bytes);
}

static bool feed(struct stream *stream)
{
    enum reading reading = stream->format->reading;
    struct span bytes = buffer_span(&stream->bytes);
    if (reading == READS_LINES)
        return feed_lines(stream);
    stream->stepping = reading == READS_FILE && !stream->copying && lend_file(stream);
    stream->bytes.length = 0;
    if (reading == READS_CHUNKS)
        return feed_chunk(stream, bytes);
    return stream->stepping || copy_to_file(stream, bytes);
}

/* Sharing the work */

static void skip_to(struct stream *stream, uint64_t position)
{
    off_t old = lseek(stream->source->fd, 0, SEEK_CUR);
    lseek(stream->source->fd, (off_t)position, SEEK_SET);
    stream->bytes_read += position - (uint64_t)old;
    stream->bytes.length = stream->scanned = 0;
}

/* What has not been fed of a plain, regular file. False for any other source. */
static bool find_rest(const struct stream *stream, struct slice *rest)
{
    int fd = stream->source->fd;
    struct stat status;
    if (stream->layers || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    off_t position = lseek(fd, 0, SEEK_CUR);
    *rest = (struct slice){fd, (uint64_t)position - stream->bytes.length, (uint64_t)status.st_size};
    return position >= 0 && position < status.st_size;
}

/* Shares the bulk of a large file with threads. */
static void consider_threads(struct stream *stream)
{
    const struct format *format = stream->format;
    const struct read_options *options = stream->context.options;
    if (stream->threads_considered || format_is_undecided(format, stream->reader))
        return;
    stream->threads_considered = true;
    struct slice rest;
    if (!format->starts_sample || options->window > 0 || !find_rest(stream, &rest))
        return;
    unsigned jobs = parallel_jobs(options, rest.end - rest.start);
    if (jobs > 1)
        stream->parallel = parallel_start(&stream->context, format, stream->reader, rest, jobs);
}

static enum load_state follow_threads(struct stream *stream)
{
    enum parallel_state state = parallel_step(stream->parallel);
    if (state == PARALLEL_FAILED)
        return LOAD_FAILED;
    if (state != PARALLEL_WAIT)
        skip_to(stream, parallel_position(stream->parallel));
    if (state == PARALLEL_ENDED) {
        parallel_free(stream->parallel);
        stream->parallel = NULL;
    }
    return state == PARALLEL_WAIT ? LOAD_WAIT : LOAD_MORE;
}

int stream_fd(const struct stream *stream)
{
    return stream->parallel ? parallel_fd(stream->parallel) : stream->source->fd;
}

/* Stepping */

static bool conclude(struct stream *stream)
{
    return outcome_conclude(&stream->context, !stream->converted);
}

static bool check_memory(struct stream *stream)
{
    const struct budget *budget = &stream->context.options->budget;
    if (stream->bytes_read < stream->next_memory_check)
        return true;
    uint64_t left = budget_left(budget);
    stream->next_memory_check = stream->bytes_read + MIN(left / MOST_GROWTH, MEMORY_CHECK_BYTES);
    return left > 0 ||
           FAIL(&stream->context.error,
                "this needs more than the memory limit of %s; raise --max-memory or ulimit, or "
                "keep less with %s--window",
                format_amount((double)budget->limit, UNIT_BYTES).text,
                stream->context.options->window > 0 ? "a shorter " : "");
}

static enum load_state step_reader(struct stream *stream)
{
    enum step_result result = stream->format->step(stream->reader);
    if (result == STEP_DONE)
        return conclude(stream) ? LOAD_DONE : LOAD_FAILED;
    return result == STEP_MORE ? LOAD_MORE : LOAD_FAILED;
}

static enum load_state end_source(struct stream *stream, enum source_state state)
{
    if (!stream->context.cut)
        stream->context.cut_reason = stream->context.error;
    stream->context.cut |= state == SOURCE_CUT;
    stream->stepping = format_is_binary(stream->format);
    if (stream->stepping)
        return LOAD_MORE;
    return finish_lines(stream) && conclude(stream) ? LOAD_DONE : LOAD_FAILED;
}

static enum load_state advance(struct stream *stream)
{
    size_t old_length = stream->bytes.length;
    enum source_state state =
        stream->source->read(stream->source, &stream->bytes, &stream->context.error);
    if (state == SOURCE_FAILED || !check_line_length(stream, old_length))
        return LOAD_FAILED;
    stream->bytes_read += stream->bytes.length - old_length;
    bool ended = state == SOURCE_END || state == SOURCE_CUT;

    if (!stream->decoded && can_choose_filter(stream, ended)) {
        if (!add_filter(stream))
            return LOAD_FAILED;
        if (!stream->decoded)
            return LOAD_MORE;
    }
    if (stream->decoded && !stream->reader && !recognise(stream, state))
        return LOAD_FAILED;
    if (stream->reader && !feed(stream))
        return LOAD_FAILED;
    if (ended)
        return end_source(stream, state);
    if (!check_memory(stream))
        return LOAD_FAILED;
    if (stream->reader)
        consider_threads(stream);
    return state == SOURCE_WAIT ? LOAD_WAIT : LOAD_MORE;
}

/* Starts again from the first byte, which now goes to perf. False if that is too late. */
static bool start_over_with_perf(struct stream *stream)
{
    struct reader_context *context = &stream->context;
    if (stream->converted || (!stream->stepping && stream->replay.length == 0))
        return false;
    if (stream->stepping) {
        int file = fcntl(context->file, F_DUPFD_CLOEXEC, 3);
        lseek(file, 0, SEEK_SET);
        stream->source->close(stream->source);
        stream->source = source_from_fd(file);
    }
    stream->format->close(stream->reader);
    buffer_set(&stream->bytes, buffer_span(&stream->replay));
    buffer_free(&stream->replay);
    stream->format = NULL;
    stream->reader = NULL;
    stream->decoded = stream->stepping = context->cut = false;
    context->error.text[0] = '\0';
    return true;
}

enum load_state stream_step(struct stream *stream, struct error *error)
{
    enum load_state state = LOAD_FAILED;
    if (stream->stepping)
        state = step_reader(stream);
    else
        state = stream->parallel ? follow_threads(stream) : advance(stream);
    if (state == LOAD_FAILED && stream->context.needs_perf && start_over_with_perf(stream))
        return LOAD_MORE;
    if (state == LOAD_FAILED) {
        *error = stream->context.error;
        if (stream->context.line)
            error_locate(error, "line %" PRIu64, stream->context.line);
        error_locate(error, "%s", reader_input(&stream->context)->name);
    }
    return state;
}

void stream_stop(struct stream *stream)
{
    stream->context.cut = true;
    if (stream->reader && !format_is_binary(stream->format))
        finish_lines(stream);
    outcome_warn_of_skipped_lines(&stream->context);
}
