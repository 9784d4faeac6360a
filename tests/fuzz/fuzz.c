/*
 * The libFuzzer target: loads the bytes, analyses each event and folds it. FUZZ_FORMAT names the
 * reader, or is "detect" to find it from the content.
 */
#include <stdio.h>

#include "load/perf_script.h"
#include "load/stream.h"
#include "output/folded.h"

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
    if (!name || strcmp(name, "detect") == 0)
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
    };
    options.weights_are_samples = dice & 64;
    options.strict = (dice >> 7) % 8 == 0;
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
    stream_open(&stream, source_from_memory(bytes, block), context);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {(const char *)data, size};
    uint32_t dice = hash_bytes(bytes);
    struct builder builder;
    const struct profile *profile = &builder.profile;
    builder_init(&builder, (struct detail_kept){.times = (dice >> 20) % 2, .cpus = true});
    if (load(&builder, bytes, dice)) {
        fold(profile, NULL);
        for (size_t i = 1; i < MIN(profile->series.count, MOST_EVENTS); i++)
            fold(profile, profile->series.items[i].event);
    }
    builder_free(&builder);
    return 0;
}
