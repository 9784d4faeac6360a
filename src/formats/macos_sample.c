/* The report of macOS's `sample`: a tree for each thread, root first, with inclusive counts. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/stack_builder.h"

#define REPORT_HEADING "Analysis of sampling "
#define GRAPH_HEADING "Call graph:"

enum parse_state {
    IN_PREAMBLE,
    IN_GRAPH,
    IN_SUMMARIES,
};

/* A node whose children may still follow. */
struct branch {
    uint64_t self; /* its count, less those of its children so far */
    uint32_t stack;
};

/* One line of the graph. */
struct node {
    size_t column; /* of the count; it grows by two with each level */
    struct span count;
    struct span text;
};

struct report {
    struct reader_context *context;
    struct stack_builder stack;
    enum parse_state parse_state;
    bool has_heading;
    bool after_blank;
    int64_t pid;
    uint32_t thread;
    size_t thread_column;
    ARRAY(struct branch) branches; /* from the thread to the last line */
};

static bool is_tree_art(char c)
{
    return is_one_of(c, " +!:|");
}

static bool parse_node(struct span line, struct node *node)
{
    node->column = span_count(line, is_tree_art);
    struct span rest = span_from(line, node->column);
    node->count = span_take_word(&rest);
    node->text = span_trim(rest);
    return node->column && span_all(node->count, is_digit) && node->text.length;
}

/* Closes branches until `depth` are left. What their children did not take is their own. */
static bool close_branches(struct report *report, size_t depth)
{
    struct reader_context *context = report->context;
    while (report->branches.count > depth) {
        struct branch branch = report->branches.items[--report->branches.count];
        if (branch.self == 0)
            continue;
        struct sample sample =
            plain_sample(0, branch.stack, branch.self, (uint32_t)MIN(branch.self, UINT32_MAX));
        sample.thread = report->thread;
        /* Threads are sampled whether they run or wait, so this is not CPU time. */
        if (!reader_series(context, event_type_of(EVENT_WALL, UNIT_SAMPLES, QUANTITY_WALL),
                           &sample.series) ||
            !reader_add(context, sample))
            return false;
    }
    return true;
}

/* "Thread_1086631: Timer", or "Thread_1086624   DispatchQueue_1: main  (serial)" */
static bool read_thread(struct report *report, struct span text)
{
    struct span id = text;
    int64_t tid = NO_PID;
    if (span_drop_prefix(&id, "Thread_"))
        tid = thread_parse_id(span_head(id, span_count(id, is_digit)));
    struct buffer name = {0};
    append_squeezed(&name, text);
    report->thread = reader_thread(report->context, buffer_span(&name), report->pid, tid);
    bool ok = stack_builder_push_process(&report->stack, buffer_span(&name), report->pid, tid);
    buffer_free(&name);
    return ok;
}

/* "walk  (in robot) + 41  [0x10384b549]  arm.c:12" */
static bool read_frame(struct report *report, struct span text)
{
    size_t end = span_find(text, "  (in ");
    struct span name = span_head(text, end == NOT_FOUND ? span_find(text, "  [0x") : end);
    struct span module = span_from(text, name.length);
    if (!span_drop_prefix(&module, "  (in ") || span_starts(module, "<unknown binary>"))
        module = SPAN("");
    module = span_head(module, span_find(module, ") "));
    if (module.data + module.length == text.data + text.length)
        span_drop_suffix(&module, ")");
    bool unknown = span_is(name, "???") || is_address(name);
    if (!stack_builder_push(&report->stack, name, module,
                            unknown ? KIND_UNKNOWN : frame_kind_of_module(module)))
        return false;
    struct span file = span_from(text, span_find(text, "  [0x"));
    span_take_field(&file, ']');
    uint64_t line = take_line_number(&file);
    stack_builder_locate(&report->stack, reader_line(report->context, span_trim(file), line));
    return true;
}

static void take_from_parent(struct report *report, uint64_t count)
{
    struct branch *parent = &ARRAY_LAST(report->branches);
    if (count > parent->self)
        reader_warn(report->context,
                    "some calls count more samples than their caller, so the report is damaged");
    parent->self -= MIN(count, parent->self);
}

static bool read_node(struct report *report, struct node node)
{
    struct reader_context *context = report->context;
    if (report->branches.count == 0)
        report->thread_column = node.column;
    size_t depth = (node.column - report->thread_column) / 2;
    if (node.column < report->thread_column || depth > report->branches.count)
        return reader_skip(context);

    struct branch branch = {0, ROOT_STACK};
    if (!close_branches(report, depth) || !weight_from(context, node.count, &branch.self) ||
        !reader_check_depth(context, depth + !context->options->naming.no_comm) ||
        !(depth ? read_frame(report, node.text) : read_thread(report, node.text)))
        return false;
    if (depth) {
        take_from_parent(report, branch.self);
        branch.stack = ARRAY_LAST(report->branches).stack;
    }
    branch.stack = stack_builder_take(&report->stack, branch.stack);
    ARRAY_PUSH(report->branches, branch);
    return true;
}

/* "Analysis of sampling robot (pid 41) every 1 millisecond" */
static void read_heading(struct report *report, struct span line)
{
    struct span pid = span_from(line, span_find(line, "(pid "));
    span_drop_prefix(&pid, "(pid ");
    report->pid = thread_parse_id(span_take_field(&pid, ')'));
    report->has_heading = true;
}

/* "Code Type:   ARM64", the rule below such lines, and what sample says while it works. */
static bool is_preamble(const struct report *report, struct span line)
{
    return report->has_heading || is_comment(line) || span_starts(line, "Sampl");
}

static bool is_summary_heading(const struct report *report, struct span line)
{
    return (report->after_blank && !is_blank(line.data[0])) ||
           span_starts(line, "Total number in stack");
}

/* "0x1000 - 0x1fff  libz.1.dylib (1.2) <UUID> /usr/lib/libz.1.dylib", under "Binary Images". */
static void note_image(struct report *report, struct span line)
{
    struct span path = span_from(span_from(line, span_find(line, "> /")), strlen("> "));
    if (path.length && is_address(span_take_word(&line)))
        reader_module(report->context,
                      (struct module){.path = reader_keep(report->context, path), .build_id = ""});
}

static bool move_to(struct report *report, enum parse_state parse_state)
{
    report->parse_state = parse_state;
    return close_branches(report, 0);
}

static bool read_line(struct report *report, struct span line)
{
    struct node node;
    if (span_starts(line, REPORT_HEADING)) {
        read_heading(report, line);
        return move_to(report, IN_PREAMBLE);
    }
    if (span_is(line, GRAPH_HEADING))
        return move_to(report, IN_GRAPH);
    if (report->parse_state == IN_PREAMBLE)
        return is_preamble(report, line) || reader_skip(report->context);
    if (report->parse_state == IN_SUMMARIES)
        note_image(report, line);
    if (report->parse_state == IN_SUMMARIES || is_summary_heading(report, line))
        return move_to(report, IN_SUMMARIES);
    if (report->context->unterminated && !span_contains(line, "]")) {
        report->context->cut = true;
        return true;
    }
    return parse_node(line, &node) ? read_node(report, node) : reader_skip(report->context);
}

static bool feed(void *reader, struct span lines)
{
    struct report *report = reader;
    for (struct span line; reader_next_line(report->context, &lines, &line);) {
        line = span_trim_end(line);
        if (line.length && !read_line(report, line))
            return false;
        report->after_blank = line.length == 0 && !report->context->unterminated;
    }
    return true;
}

static bool finish(void *reader)
{
    struct report *report = reader;
    bool graph_is_open = report->parse_state == IN_GRAPH && !report->after_blank;
    if (report->parse_state == IN_PREAMBLE || graph_is_open)
        report->context->cut = report->context->cut || report->has_heading;
    /* The counts of children that were cut off would pass for their parents' own. */
    return (graph_is_open && report->context->cut) || close_branches(report, 0);
}

static void *open_reader(struct reader_context *context)
{
    struct report *report = allocate(1, sizeof *report);
    report->context = report->stack.context = context;
    report->pid = NO_PID;
    return report;
}

static void close_reader(void *reader)
{
    struct report *report = reader;
    stack_builder_free(&report->stack);
    ARRAY_FREE(report->branches);
    free(report);
}

static enum confidence detect(struct span head)
{
    bool in_graph = false;
    while (head.length) {
        struct span line = span_trim_end(span_take_line(&head));
        struct node node;
        if ((span_starts(line, REPORT_HEADING) && span_contains(line, "(pid ")) ||
            (in_graph && parse_node(line, &node)))
            return CONFIDENCE_HIGH;
        if (line.length)
            in_graph = span_is(line, GRAPH_HEADING);
    }
    return CONFIDENCE_NONE;
}

const struct format sample_format = {
    .name = "sample",
    .detect = detect,
    .open = open_reader,
    .feed = feed,
    .finish = finish,
    .close = close_reader,
};
