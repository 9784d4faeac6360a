#include "support.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/system/child.h"
#include "output/folded.h"
#include "query/analyse.h"

void check_span(struct span actual, const char *expected, const char *file, int line)
{
    struct buffer copy = {0};
    buffer_append(&copy, actual);
    _assert_string_equal(buffer_string(&copy), expected, file, line);
    _assert_int_equal(actual.length, strlen(expected), file, line);
    buffer_free(&copy);
}

/* SplitMix64. */
uint32_t random_below(struct random *random, uint32_t limit)
{
    random->state += 0x9e3779b97f4a7c15U;
    uint64_t mixed = random->state;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)((mixed >> 32) * limit >> 32);
}

/* Loading */

struct blocks {
    struct source source;
    struct span rest;
    uint32_t largest;
    struct random random;
};

static enum source_state read_block(struct source *source, struct buffer *out, struct error *error)
{
    (void)error;
    struct blocks *blocks = (struct blocks *)source;
    if (blocks->rest.length == 0)
        return SOURCE_END;
    if (random_below(&blocks->random, 3) == 0)
        return SOURCE_WAIT;
    struct span block = span_head(blocks->rest, 1 + random_below(&blocks->random, blocks->largest));
    buffer_append(out, block);
    blocks->rest = span_from(blocks->rest, block.length);
    return SOURCE_MORE;
}

static void close_blocks(struct source *source)
{
    free(source);
}

struct source *source_in_blocks(struct span bytes, uint32_t largest, uint64_t seed)
{
    struct blocks *blocks = allocate(1, sizeof *blocks);
    *blocks = (struct blocks){{read_block, close_blocks, -1}, bytes, largest, {seed}};
    return &blocks->source;
}

bool load_source(struct builder *builder, struct source *source, enum side side,
                 struct error *error)
{
    static const struct read_options options = {0};
    struct reader_context context = {
        .builder = builder,
        .options = &options,
        .input = builder_add_input(builder, "test", side),
    };
    struct stream stream;
    stream_open(&stream, source, context);
    enum load_state state = LOAD_MORE;
    while (state == LOAD_MORE || state == LOAD_WAIT)
        state = stream_step(&stream, error);
    stream_close(&stream);
    return state == LOAD_DONE;
}

void load_text(struct builder *builder, struct span text, enum side side)
{
    struct error error;
    if (!load_source(builder, source_in_blocks(text, SOURCE_BLOCK, 0), side, &error))
        fail_msg("%s", error.text);
}

static void analyse(struct analysis *analysis, const struct profile *profile,
                    const struct query *query)
{
    static const struct query everything = {0};
    struct error error;
    if (!analysis_run(analysis, profile, query ? query : &everything, NULL, &error))
        fail_msg("%s", error.text);
}

void append_file(struct buffer *out, int fd)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    assert_int_equal(pread(fd, buffer_reserve(out, size), size, 0), size);
    out->length += size;
}

void append_folded(struct buffer *out, const struct profile *profile, const struct query *query)
{
    int file = scratch_file();
    struct sink sink = {.fd = dup(file)};
    struct analysis analysis;
    struct error error;
    analyse(&analysis, profile, query);
    folded_write(&sink, &analysis);
    assert_true(sink_close(&sink, &error));
    analysis_free(&analysis);
    append_file(out, file);
    close(file);
}

void fixture_open(struct fixture *fixture, struct span text, const struct query *query)
{
    builder_init(&fixture->builder, ALL_DETAIL);
    load_text(&fixture->builder, text, SIDE_MAIN);
    analyse(&fixture->analysis, &fixture->builder.profile, query);
}

void fixture_close(struct fixture *fixture)
{
    analysis_free(&fixture->analysis);
    builder_free(&fixture->builder);
}

uint32_t fixture_name(const struct fixture *fixture, const char *name)
{
    uint32_t id = frames_find_text(analysis_frames(&fixture->analysis), span_of(name));
    assert_int_not_equal(id, NO_ID);
    return id;
}

/* Random profiles */

const char *random_name(uint32_t index)
{
    /* Some start others, and go on with bytes on either side of ';' and ' '. */
    static const char *const names[RANDOM_NAMES] = {
        "walk", "walk2", "walk fast", "walk_tree", "std::map<int, int>::find", "解析", "main",
    };
    return names[index];
}

static void grow_stack(struct random_stack *stack, struct random *random)
{
    uint32_t depth = stack->depth + 1 + random_below(random, 4);
    for (; stack->depth < MIN(depth, RANDOM_DEPTH); stack->depth++) {
        bool recurses = stack->depth > 0 && random_below(random, 4) == 0;
        stack->names[stack->depth] =
            recurses ? stack->names[stack->depth - 1] : random_below(random, RANDOM_NAMES);
    }
}

struct random_profile random_profile(uint64_t seed)
{
    struct random random = {seed};
    struct random_profile profile = {.count = 1 + random_below(&random, RANDOM_STACKS)};
    for (uint32_t i = 0; i < profile.count; i++) {
        struct random_stack *stack = &profile.stacks[i];
        if (i > 0) {
            *stack = profile.stacks[random_below(&random, i)];
            stack->depth = random_below(&random, stack->depth + 1);
        }
        grow_stack(stack, &random);
        stack->weight = 1 + random_below(&random, 1U << random_below(&random, 16));
    }
    return profile;
}

uint64_t random_total(const struct random_profile *profile)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < profile->count; i++)
        total += profile->stacks[i].weight;
    return total;
}

void random_append_folded(struct buffer *out, const struct random_profile *profile)
{
    for (uint32_t i = 0; i < profile->count; i++) {
        const struct random_stack *stack = &profile->stacks[i];
        for (uint32_t level = 0; level < stack->depth; level++)
            buffer_printf(out, "%s%s", level ? ";" : "", random_name(stack->names[level]));
        buffer_printf(out, " %" PRIu64 "\n", stack->weight);
    }
}

void random_append_perf(struct buffer *out, const struct random_profile *profile)
{
    for (uint32_t i = 0; i < profile->count; i++) {
        const struct random_stack *stack = &profile->stacks[i];
        buffer_printf(out, "app 41/%u [%03u] 100.%06u: %10" PRIu64 " cycles: \n", 41 + i % 3, i % 2,
                      i * 1000, stack->weight);
        for (uint32_t level = stack->depth; level-- > 0;)
            buffer_printf(out, "\t%16x %s+0x1c (/usr/bin/app)\n", 0x401000 + stack->names[level],
                          random_name(stack->names[level]));
        buffer_add(out, "\n");
    }
}

void fixture_open_random(struct fixture *fixture, const struct random_profile *profile,
                         const struct query *query)
{
    struct buffer text = {0};
    random_append_folded(&text, profile);
    fixture_open(fixture, buffer_span(&text), query);
    buffer_free(&text);
}
