/* A stack that a text reader collects line by line, from the leaf up, until its weight arrives. */
#ifndef NCFLAME_FORMATS_STACK_BUILDER_H
#define NCFLAME_FORMATS_STACK_BUILDER_H

#include "formats/context.h"

/* From the root up. The parts of a stack are put in this order, whatever order they came in. */
enum stack_part {
    PART_PROCESS,
    PART_USER,
    PART_KERNEL,
    STACK_PARTS,
};

struct pending_frame {
    size_t start; /* of the name in the builder's text; the module follows it */
    size_t name_length;
    size_t module_length;
    enum frame_kind kind;
    enum stack_part part;
    uint32_t location;
};

/* All zeros, with the context set, is the empty builder. */
struct stack_builder {
    struct reader_context *context;
    ARRAY(struct pending_frame) frames;
    struct buffer text;
    struct buffer scratch;
};

/* Adds the caller of the frames so far. `module` may be empty. Fails past the depth limit. */
bool stack_builder_push(struct stack_builder *builder, struct span name, struct span module,
                        enum frame_kind kind);

/* Adds the frame of a process or thread, as --no-comm, --pid and --tid have it. */
bool stack_builder_push_process(struct stack_builder *builder, struct span name, int64_t pid,
                                int64_t tid);

/* Gives the frame that was pushed last its location. */
static inline void stack_builder_locate(struct stack_builder *builder, uint32_t location)
{
    ARRAY_LAST(builder->frames).location = location;
}

/* Valid until the next push. */
struct span stack_builder_name(const struct stack_builder *builder, size_t index);

/* Declares the frames from `from` up to, but without, `to` to be the kernel's. */
void stack_builder_mark_kernel(struct stack_builder *builder, size_t from, size_t to);

/* Puts the frames on top of `stack` in the profile, and empties the builder. */
uint32_t stack_builder_take(struct stack_builder *builder, uint32_t stack);

void stack_builder_clear(struct stack_builder *builder);
void stack_builder_free(struct stack_builder *builder);

/* The syntax that such formats share. */

/* How many spaces a line starts with. */
size_t indent_of(struct span line);

/* Puts the words of `text` into the empty `out`, with one space between them. */
void append_squeezed(struct buffer *out, struct span text);

/* "0x" and hexadecimal digits. */
bool is_address(struct span word);

/* Without a final "+0x1c" or "+28". */
struct span without_offset(struct span symbol);

/* Takes the ":40" off "arm.c:40", and returns the number. Without one, `place` is emptied. */
uint64_t take_line_number(struct span *place);

/* Whether the line is a whole number alone and indented, as DTrace and BCC end a stack. */
bool is_weight_line(struct span line);

/* Parses digits. Fails if there are too many. */
bool weight_from(struct reader_context *context, struct span digits, uint64_t *weight);

#endif
