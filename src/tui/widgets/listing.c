#include "tui/widgets/listing.h"

#include <stdlib.h>

#include "model/symbol.h"
#include "query/evidence/symbol_advice.h"

enum {
    CONTEXT_LINES = 3,
    LONGEST_FILLED_GAP = 12,
};

struct line_refs {
    struct listing_row *items;
    size_t count;
    size_t capacity;
};

const struct input *listing_input(const struct selection *selection, enum side side)
{
    size_t index = 0;
    while (index + 1 < selection->inputs.count &&
           !selection_uses(selection, selection->inputs.items[index], side))
        index++;
    return selection_input(selection, index);
}

static int compare_files(const void *left, const void *right)
{
    const struct listed_file *a = left;
    const struct listed_file *b = right;
    return a->own != b->own ? COMPARE(b->own, a->own) : COMPARE(b->size, a->size);
}

static uint32_t index_of_file(const struct listing *listing, uint32_t name)
{
    uint32_t index = 0;
    while (index < listing->files.count && listing->files.items[index].name != name)
        index++;
    return index;
}

uint32_t listing_file(struct listing *listing, const struct answer *answer,
                      const struct presentation *show, uint32_t name)
{
    uint32_t index = index_of_file(listing, name);
    if (index < listing->files.count)
        return index;
    ARRAY_PUSH(listing->files, (struct listed_file){.name = name});
    source_file_open(&ARRAY_LAST(listing->files).source,
                     line_table_file(answer->analysis.lines, name), &show->source_maps,
                     listing_input(&answer->analysis.selection, listing->side));
    return index;
}

static void list_files(struct listing *listing, const struct answer *answer,
                       const struct presentation *show, const struct line_costs *costs)
{
    for (size_t i = 0; i < costs->count; i++) {
        const struct line_cost *cost = &costs->items[i];
        uint32_t index = index_of_file(listing, cost->line.file);
        if (cost->total.side[listing->side].weight == 0)
            continue;
        struct span path = line_table_file(answer->analysis.lines, cost->line.file);
        if (index == listing->files.count)
            ARRAY_PUSH(listing->files,
                       (struct listed_file){
                           .name = cost->line.file,
                           .own = path.length &&
                                  ownership_has_file(&answer->analysis.caches->ownership, path)});
        listing->files.items[index].size += (double)cost->total.side[listing->side].weight;
    }
    ARRAY_SORT(listing->files, compare_files);
    for (size_t i = 0; i < listing->files.count; i++) {
        struct listed_file *file = &listing->files.items[i];
        source_file_open(&file->source, line_table_file(answer->analysis.lines, file->name),
                         &show->source_maps,
                         listing_input(&answer->analysis.selection, listing->side));
    }
}

static int compare_rows(const void *left, const void *right, void *context)
{
    enum side side = *(const enum side *)context;
    const struct listing_row *a = left;
    const struct listing_row *b = right;
    int order = a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->number, b->number);
    return order ? order
                 : COMPARE(b->cost->total.side[side].weight, a->cost->total.side[side].weight);
}

/* The rows that have a cost, by file and then by line. */
static struct line_refs list_costs(const struct listing *listing, const struct line_costs *costs)
{
    struct line_refs refs = {0};
    for (size_t i = 0; i < costs->count; i++) {
        const struct line_cost *cost = &costs->items[i];
        if (cost->total.side[listing->side].weight)
            ARRAY_PUSH(refs, (struct listing_row){.kind = cost->location ? ROW_ADDRESS : ROW_LINE,
                                                  .file = index_of_file(listing, cost->line.file),
                                                  .number = cost->line.number,
                                                  .cost = cost});
    }
    if (refs.count > 1)
        qsort_r(refs.items, refs.count, sizeof *refs.items, compare_rows,
                &(enum side){listing->side});
    return refs;
}

/* What is wrong */

static bool shows_own_code(const struct analysis *analysis)
{
    return query_count_steps(&analysis->query, STEP_OWN_CODE) > 0;
}

static void note_missing_lines(struct listing *listing, const struct analysis *analysis,
                               const struct line_cost *cost)
{
    const struct function *function = functions_find(&analysis->functions, cost->name);
    enum frame_kind kind = frames_at(analysis_frames(analysis), function->frame)->kind;
    if (kind == KIND_PROCESS)
        buffer_add(&listing->note,
                   "This is a process, and has no source; choose a function in another view.");
    else if (kind == KIND_KERNEL || kind == KIND_JIT)
        buffer_printf(&listing->note, "No lines are known of %s code%s.", frame_kind_name(kind),
                      shows_own_code(analysis) ? "" : "; O gives its cost to your own");
    else
        buffer_printf(&listing->note, "No lines are known: %s.%s",
                      line_remedy(analysis, listing->side, cost->module[listing->side]),
                      cost->location ? " A shows the instructions." : "");
}

static void note_missing_text(struct listing *listing, struct span path, bool is_mapped,
                              bool suggests_own_code)
{
    struct span folder = span_head(path, path.length - span_basename(path).length);
    span_drop_suffix(&folder, "/");
    buffer_add(&listing->note, is_mapped
                                   ? "The source is not here, nor where --source-map puts it; "
                                   : "The source is not here; ");
    if (span_starts(path, "/"))
        buffer_printf(&listing->note, "give --source-map %.*s=FOLDER.", SPAN_ARGS(folder));
    else
        buffer_printf(&listing->note, "give --source-map =FOLDER, where FOLDER holds %.*s.",
                      SPAN_ARGS(path));
    buffer_add(&listing->note, suggests_own_code ? " O gives its cost to your own code." : "");
}

/* Where a function has one line with a cost, that may be all that the profile can tell. */
static void note_single_line(struct listing *listing, const struct analysis *analysis,
                             const struct line_cost *cost)
{
    struct named_line named;
    const char *note = NULL;
    if (listing_input(&analysis->selection, listing->side)->recording.stacks.estimated &&
        span_ends(line_table_file(analysis->lines, cost->line.file), ".py"))
        note = "cProfile knows only the line where a function starts; py-spy gives the others.";
    else if (strings_count(&analysis->profile->locations.files) == 0 &&
             symbol_has_line(frames_text(analysis_frames(analysis), cost->name), &named))
        note = "If the function has other lines under other names, L joins them.";
    if (note && listing->note.length == 0)
        buffer_add(&listing->note, note);
}

/* When the code was built or, failing that, recorded; 0 if that is not known. */
static int64_t time_of_code(const struct analysis *analysis, const struct line_cost *cost,
                            enum side side, const char **what)
{
    uint32_t module = cost->module[side];
    int64_t built = module == NO_ID ? 0 : analysis->profile->modules.items[module].modified;
    *what = built ? "program" : "recording";
    return built ? built : listing_input(&analysis->selection, side)->recording.modified;
}

/* In a comparison, a file that is newer than a side's code is probably the other side's. */
static void check_first_file(struct listing *listing, const struct answer *answer,
                             const struct presentation *show, const struct line_cost *cost)
{
    const struct analysis *analysis = &answer->analysis;
    struct listed_file *file = listing->files.items;
    uint32_t module = cost->module[listing->side];
    const char *what = "";
    int64_t built = time_of_code(analysis, cost, listing->side, &what);
    if (file->name == NO_ID && cost->line.number == 0) {
        note_missing_lines(listing, analysis, cost);
    } else if (file->source.lines.count == 0 && file->name != NO_ID) {
        uint32_t frame = functions_find(&analysis->functions, cost->name)->frame;
        bool is_own = file->own && analysis_owner(analysis, frame) == OWNER_USER;
        note_missing_text(listing, line_table_file(analysis->lines, file->name),
                          show->source_maps.count > 0, !is_own && !shows_own_code(analysis));
    } else if (built && file->source.modified > built && analysis->comparison &&
               !analysis->selection.one_recording) {
        buffer_printf(&listing->note,
                      "The file is newer than this side's %s, so its text is not shown.", what);
        source_file_free(&file->source);
    } else if (built && file->source.modified > built) {
        buffer_printf(&listing->note, "The file is newer than the %s, so lines may have moved.",
                      what);
    } else if (module != NO_ID && analysis->profile->modules.items[module].is_undated) {
        buffer_add(&listing->note, "The program has been rebuilt since, so lines may have moved.");
    }
}

/* Rows */

/* Adds the lines of the text after `shown` and up to `last`. */
static void add_text(struct listing *listing, uint32_t file, uint32_t shown, uint32_t last)
{
    while (shown < MIN(last, listing->files.items[file].source.lines.count))
        ARRAY_PUSH(listing->rows,
                   (struct listing_row){.kind = ROW_LINE, .file = file, .number = ++shown});
}

/* Adds the text between two lines with a cost; 0 stands for the start and for the end. */
static void add_between(struct listing *listing, uint32_t file, uint32_t before, uint32_t after,
                        bool whole)
{
    uint32_t count = (uint32_t)listing->files.items[file].source.lines.count;
    uint32_t last = after ? after - 1 : count;
    if (count == 0 || before >= last)
        return;
    if (whole || (before && after && last - before <= LONGEST_FILLED_GAP)) {
        add_text(listing, file, before, last);
        return;
    }
    if (before)
        add_text(listing, file, before, before + CONTEXT_LINES);
    if (before && after)
        ARRAY_PUSH(listing->rows, (struct listing_row){.kind = ROW_GAP, .file = file});
    if (after)
        add_text(listing, file, last - MIN(last, CONTEXT_LINES), last);
}

void listing_build(struct listing *listing, const struct answer *answer,
                   const struct presentation *show, const struct line_costs *costs, enum side side,
                   bool whole)
{
    listing_free(listing);
    listing->side = side;
    list_files(listing, answer, show, costs);
    struct line_refs refs = list_costs(listing, costs);
    if (refs.count)
        check_first_file(listing, answer, show, refs.items[0].cost);
    else
        buffer_add(&listing->note, "It has no weight on this side.");

    if (refs.count == 1)
        note_single_line(listing, &answer->analysis, refs.items[0].cost);
    whole = whole && listing->files.count == 1;
    for (size_t i = 0; i < refs.count; i++) {
        struct listing_row row = refs.items[i];
        bool starts_file = i == 0 || refs.items[i - 1].file != row.file;
        if (starts_file && i > 0)
            ARRAY_PUSH(listing->rows, (struct listing_row){.kind = ROW_FILE, .file = row.file});
        if (row.number)
            add_between(listing, row.file, starts_file ? 0 : refs.items[i - 1].number, row.number,
                        whole);
        ARRAY_PUSH(listing->rows, row);
        if (row.number && (i + 1 == refs.count || refs.items[i + 1].file != row.file))
            add_between(listing, row.file, row.number, 0, whole);
    }
    ARRAY_FREE(refs);
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->files.count; i++)
        source_file_free(&listing->files.items[i].source);
    ARRAY_FREE(listing->files);
    ARRAY_FREE(listing->rows);
    annotation_free(&listing->annotation);
    buffer_free(&listing->note);
    listing->is_note_calm = false;
    listing->list = (struct list){0};
}

double listing_amount(const struct listing *listing, const struct analysis *analysis, size_t row,
                      enum measure measure)
{
    const struct line_cost *cost = listing->rows.items[row].cost;
    return cost ? analysis_amount(analysis, line_cost_of(cost, measure), listing->side) : 0;
}

void listing_go_to_hottest(struct listing *listing, const struct answer *answer,
                           const struct presentation *show, bool first)
{
    struct list *list = &listing->list;
    enum measure measure = presentation_measure(show);
    double now =
        listing->rows.count ? listing_amount(listing, &answer->analysis, list->cursor, measure) : 0;
    size_t hottest = list->cursor;
    size_t next = NOT_FOUND;
    double most = 0;
    double next_most = 0;
    for (size_t row = 0; row < listing->rows.count; row++) {
        double amount = listing_amount(listing, &answer->analysis, row, measure);
        const struct listed_file *files = listing->files.items;
        if (first && most > 0 && files->own && !files[listing->rows.items[row].file].own)
            break;
        bool later = amount < now || (amount == now && row > list->cursor);
        hottest = amount > most ? row : hottest;
        most = MAX(most, amount);
        next = later && amount > next_most ? row : next;
        next_most = later ? MAX(next_most, amount) : next_most;
    }
    list->cursor = first || next == NOT_FOUND ? hottest : next;
    if (first || list->cursor < list->top || list->cursor >= list->top + list->height)
        list->top = list->cursor - MIN(list->cursor, list->height / 2);
    list_fit(list, listing->rows.count, (int)list->height);
}
