/* The picker of processes and threads. */
#include <inttypes.h>

#include "query/pattern.h"
#include "tui/commands/commands.h"

/* A row's value is a thread; with this bit, that thread's whole process. */
#define WHOLE_PROCESS (1U << 31)
#define EVERYTHING NO_ID

struct entry {
    uint32_t thread;
    int64_t pid;
    double weight;
    double process_weight;
    uint32_t siblings; /* threads in its process */
};

struct entries {
    struct entry *items;
    size_t count;
    size_t capacity;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = COMPARE(b->process_weight, a->process_weight);
    order = order ? order : COMPARE(a->pid, b->pid);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : COMPARE(a->thread, b->thread);
}

static void sum_processes(struct entries *entries)
{
    ARRAY_SORT(*entries, compare_entries); /* by pid, as no process has a weight yet */
    for (size_t first = 0, end = 0; first < entries->count; first = end) {
        double weight = 0;
        int64_t pid = entries->items[first].pid;
        for (end = first; end < entries->count && entries->items[end].pid == pid &&
                          (end == first || pid != NO_PID);
             end++)
            weight += entries->items[end].weight;
        for (size_t i = first; i < end; i++) {
            entries->items[i].process_weight = weight;
            entries->items[i].siblings = (uint32_t)(end - first);
        }
    }
    ARRAY_SORT(*entries, compare_entries);
}

/* The threads with what they would have without a thread filter. Returns the sum. */
static double weigh_threads(struct entries *entries, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    double *weights = allocate(profile->threads.count, sizeof *weights);
    double total = 0;
    for (struct selected at = {0}; selection_next(&analysis->selection, &at);) {
        if (at.sample->thread != NO_ID &&
            (at.omission == OMIT_NOTHING || at.omission == OMIT_THREAD))
            weights[at.sample->thread] += (double)at.weight;
    }
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        if (weights[i] > 0)
            ARRAY_PUSH(*entries, (struct entry){.thread = i,
                                                .pid = profile->threads.items[i].pid,
                                                .weight = weights[i]});
        total += weights[i];
    }
    free(weights);
    sum_processes(entries);
    return total;
}

static void take_threads(struct browser *browser)
{
    const struct profile *profile = browser->scene.profile;
    struct buffer pattern = {0};
    bool everything = false;
    for (size_t i = 0; i < browser->panel.rows.count; i++) {
        const struct panel_row *row = &browser->panel.rows.items[i];
        everything = everything || (row->marked && row->value == EVERYTHING);
        if (!row->marked || everything)
            continue;
        buffer_separate(&pattern, "|");
        if (row->value & WHOLE_PROCESS)
            buffer_printf(&pattern, "\\b%" PRId64 "/\\d+$",
                          profile->threads.items[row->value & ~WHOLE_PROCESS].pid);
        else
            pattern_exactly(&pattern, strings_text(&profile->thread_names, row->value));
    }
    struct query query = browser->scene.query;
    query.thread = everything ? NULL : scene_keep(&browser->scene, buffer_span(&pattern));
    browser_set_query(browser, &query);
    buffer_free(&pattern);
}

/* A process is named after its main thread, or else its heaviest. */
static struct span process_name(const struct profile *profile, const struct entry *first)
{
    for (uint32_t i = 0; i < first->siblings; i++) {
        if (profile->threads.items[first[i].thread].tid == first->pid)
            return profile->threads.items[first[i].thread].comm;
    }
    return profile->threads.items[first->thread].comm;
}

static void append_title(struct buffer *out, const struct profile *profile, uint32_t thread)
{
    struct span title = thread_title(profile, thread);
    buffer_add(out, title.length ? "  " : "");
    buffer_append(out, title);
}

static void add_rows(struct panel *panel, const struct analysis *analysis,
                     const struct entries *entries, double total)
{
    const struct profile *profile = analysis->profile;
    struct buffer text = {0};
    panel_add(panel,
              (struct panel_row){.text = "All threads", .note = "100%", .value = EVERYTHING});
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];
        if (entry->siblings > 1 && (i == 0 || entry[-1].pid != entry->pid)) {
            text.length = 0;
            buffer_printf(&text, "%.*s %" PRId64 ", %u threads",
                          SPAN_ARGS(process_name(profile, entry)), entry->pid, entry->siblings);
            append_title(&text, profile, entry->thread);
            panel_add(panel,
                      (struct panel_row){.text = buffer_string(&text),
                                         .note = format_share(entry->process_weight / total).text,
                                         .heading = true,
                                         .value = entry->thread | WHOLE_PROCESS});
        }
        buffer_set(&text, span_of(entry->siblings > 1 ? "  " : ""));
        buffer_append(&text, strings_text(&profile->thread_names, entry->thread));
        if (entry->siblings == 1)
            append_title(&text, profile, entry->thread);
        const bool *off = analysis->selection.thread_off;
        buffer_add(&text, off && !off[entry->thread] ? "  (shown)" : "");
        panel_add(panel, (struct panel_row){.text = buffer_string(&text),
                                            .note = format_share(entry->weight / total).text,
                                            .value = entry->thread});
    }
    buffer_free(&text);
}

void command_threads(struct browser *browser)
{
    struct scene *scene = &browser->scene;
    struct entries entries = {0};
    double total = scene->answer.ready ? weigh_threads(&entries, &scene->answer.analysis) : 0;
    if (entries.count == 0) {
        message_say(&scene->message, ROLE_WARNING,
                    "This input names no threads; F focuses on a frame instead");
        return;
    }
    browser_choose(browser, "Processes and threads", take_threads);
    add_rows(&browser->panel, &scene->answer.analysis, &entries, total);
    ARRAY_FREE(entries);
}
