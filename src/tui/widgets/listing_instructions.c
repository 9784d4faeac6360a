/* A listing of instructions, among the lines that they come from. */
#include "tui/widgets/listing.h"

#define SKID_NOTE "A sample often lands just after the slow instruction; trust a loop's total."

/* One file can hardly be the source of both sides, so a text that is newer than the code is not. */
static void drop_if_newer(struct listed_file *file, const struct analysis *analysis,
                          uint32_t module)
{
    int64_t built = module == NO_ID ? 0 : analysis->profile->modules.items[module].modified;
    if (built && file->source.modified > built && analysis->comparison &&
        !analysis->selection.one_recording)
        source_file_free(&file->source);
}

static void add_rows(struct listing *listing, const struct answer *answer,
                     const struct presentation *show, size_t *row_of)
{
    struct source_line last = {NO_ID, 0};
    for (size_t i = 0; i < listing->annotation.list.count; i++) {
        const struct annotated *at = &listing->annotation.list.items[i];
        struct source_line line = at->cost.line;
        struct listing_row row = {.file = listing_file(listing, answer, show, line.file),
                                  .number = line.number};
        if (at->starts_part && i > 0)
            ARRAY_PUSH(listing->rows, (struct listing_row){.kind = ROW_GAP, .file = row.file});
        if (line.number && (line.file != last.file || line.number != last.number))
            ARRAY_PUSH(listing->rows, row);
        last = line;
        row.kind = ROW_INSTRUCTION;
        row.annotated = at;
        row.cost = costs_any(at->cost.total) ? &at->cost : NULL;
        if (row.cost)
            drop_if_newer(&listing->files.items[row.file], &answer->analysis,
                          at->cost.module[listing->side]);
        row_of[i] = listing->rows.count;
        ARRAY_PUSH(listing->rows, row);
    }
}

static void add_arrow(struct listing_row *rows, size_t from, size_t to, size_t lane)
{
    for (size_t row = MIN(from, to); row <= MAX(from, to); row++) {
        uint32_t *cell = &rows[row].arrows[lane];
        uint32_t code = row == MIN(from, to) ? U'┌' : U'│';
        code = row == MAX(from, to) ? U'└' : code;
        *cell = *cell && *cell != U'─' && *cell != code ? U'├' : code;
    }
    for (size_t inner = 0; inner < lane; inner++) {
        rows[from].arrows[inner] = rows[from].arrows[inner] ? rows[from].arrows[inner] : U'─';
        rows[to].arrows[inner] = rows[to].arrows[inner] ? rows[to].arrows[inner] : U'─';
    }
    rows[to].arrows[0] = U'→';
}

void listing_build_instructions(struct listing *listing, const struct answer *answer,
                                const struct presentation *show, const struct line_costs *costs,
                                enum side side)
{
    struct error error;
    const struct annotation *annotation = &listing->annotation;
    listing_free(listing);
    listing->side = side;
    listing->is_note_calm = annotation_build(&listing->annotation, &answer->analysis, costs, side,
                                             show->objdump, &error);
    if (listing->is_note_calm)
        buffer_add(&listing->note, answer->analysis.selection.block_event ? "" : SKID_NOTE);
    else
        buffer_printf(&listing->note, "No instructions: %s.", error.text);

    size_t *row_of = allocate(annotation->list.count, sizeof *row_of);
    add_rows(listing, answer, show, row_of);
    for (size_t i = 0; i < annotation->list.count; i++) {
        const struct annotated *at = &annotation->list.items[i];
        if (at->lane)
            add_arrow(listing->rows.items, row_of[i], row_of[at->target], at->lane);
    }
    free(row_of);
}
