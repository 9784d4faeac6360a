/*
 * The entry for libFuzzer, and the target for readers. FUZZ_FORMAT names a reader or one of the
 * other targets, or is "detect" to find the reader from the content.
 */
#include "load/perf_script.h"
#include "load/stream.h"
#include "output/folded.h"
#include "query/analyse.h"
#include "targets.h"

/* A few compressed bytes can stand for gigabytes, which is slow but no fault. */
#define MOST_TEXT ((uint64_t)1024 * 1024)
#define MOST_EVENTS 4U

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Bytes in memory that arrive as from a slow pipe. */
struct memory_source {
    struct source source;
    struct span rest;
    size_t block;
    bool waited;
};

static enum source_state read_memory(struct source *source, struct buffer *out, struct error *error)
{
    (void)error;
    struct memory_source *memory = (struct memory_source *)source;
    memory->waited = !memory->waited;
    if (memory->waited)
        return SOURCE_WAIT;
    struct span block = span_head(memory->rest, memory->block);
    memory->rest = span_from(memory->rest, block.length);
    buffer_append(out, block);
    return block.length ? SOURCE_MORE : SOURCE_END;
}

static void close_memory(struct source *source)
{
    free(source);
}

static struct source *source_from_memory(struct span bytes, size_t block)
{
    struct memory_source *memory = allocate(1, sizeof *memory);
    *memory = (struct memory_source){{read_memory, close_memory, -1}, bytes, block, false};
    return &memory->source;
}

/* Linked in place of perf_script.c, so that no input can start perf. */
struct source *source_perf_data(struct source *inner, struct buffer *head,
                                const struct reader_context *context)
{
    (void)inner;
    (void)head;
    (void)context;
    return NULL;
}

static const struct format *chosen_format(void)
{
    const char *name = getenv("FUZZ_FORMAT");
    if (!name || strcmp(name, "detect") == 0 || strcmp(name, "perf-data") == 0)
        return NULL;
    const struct format *format = format_at(0);
    for (size_t i = 1; format && strcmp(format->name, name) != 0; i++)
        format = format_at(i);
    if (!format) {
        fprintf(stderr, "FUZZ_FORMAT: there is no format '%s'\n", name);
        _Exit(2);
    }
    return format;
}

/* The options come from a hash rather than from the first bytes, so that any profile is a seed. */
static struct read_options options_from(uint32_t dice)
{
    struct read_options options = {.format = chosen_format()};
    options.naming = (struct naming){
        .pid = dice & 1,
        .tid = dice & 2,
        .kernel = dice & 4,
        .jit = dice & 8,
        .addrs = dice & 16,
        .no_comm = dice & 32,
        .unknown = (dice >> 21) % 2 ? UNKNOWN_BY_FUNCTION : UNKNOWN_BY_MODULE,
    };
    options.weights_are_samples = dice & 64;
    options.jobs = 1;
    options.strict = (dice >> 7) % 8 == 0;
    options.inlining = (dice >> 22) % 2 ? INLINE_ALWAYS : INLINE_UNWOUND;
    options.symbols.symfs = (dice >> 23) % 4 ? "/symfs" : NULL;
    options.symbols.kallsyms = (dice >> 25) % 2 ? "kallsyms" : NULL;
    return options;
}

static bool load(struct builder *builder, struct span bytes, uint32_t dice)
{
    struct read_options options = options_from(dice);
    struct reader_context context = {
        .builder = builder,
        .options = &options,
        .input = builder_add_input(builder, "input", SIDE_MAIN),
    };
    size_t block = (dice >> 10) % 2 ? SOURCE_BLOCK : 1 + (dice >> 11) % 256;
    struct stream stream;
    struct error error;
    bool from_file = (dice >> 26) % 2;
    context.modified = from_file ? INT64_MAX : 0;
    stream_open(&stream,
                from_file ? source_from_fd(file_in_memory(bytes))
                          : source_from_memory(bytes, block),
                context);
    enum load_state state = LOAD_MORE;
    while ((state == LOAD_MORE || state == LOAD_WAIT) && stream.bytes_read < MOST_TEXT)
        state = stream_step(&stream, &error);
    if (state == LOAD_MORE || state == LOAD_WAIT)
        stream_stop(&stream);
    stream_close(&stream);
    return state != LOAD_FAILED;
}

static void fold(const struct profile *profile, const char *event)
{
    struct query query = {.events = event};
    struct analysis analysis;
    struct sink sink;
    struct error error;
    if (!analysis_run(&analysis, profile, &query, NULL, &error))
        return;
    if (!sink_open(&sink, "/dev/null", &error))
        abort();
    folded_write(&sink, &analysis);
    sink_abandon(&sink);
    analysis_free(&analysis);
}

uint64_t fuzz_reader(struct span bytes, uint32_t dice)
{
    struct builder builder;
    const struct profile *profile = &builder.profile;
    uint64_t samples = 0;
    builder_init(&builder, (struct detail_kept){
                               .times = (dice >> 20) % 2, .cpus = true, .lines = (dice >> 27) % 2});
    if (load(&builder, bytes, dice)) {
        fold(profile, NULL);
        for (size_t i = 1; i < MIN(profile->series.count, MOST_EVENTS); i++)
            fold(profile, profile->series.items[i].event);
        for (size_t i = 0; i < profile->samples.count; i++)
            samples += profile->samples.items[i].count;
    }
    builder_free(&builder);
    return samples;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {(const char *)data, size};
    struct span target = span_of(getenv("FUZZ_FORMAT"));
    uint32_t dice = hash_bytes(bytes);
    if (span_is(target, "perf-data"))
        fuzz_perf_data(bytes, dice);
    else if (span_is(target, "unwind"))
        fuzz_unwind(bytes, dice);
    else if (span_is(target, "jit-map"))
        fuzz_jit_map(bytes, dice);
    else
        fuzz_reader(bytes, dice);
    return 0;
}
