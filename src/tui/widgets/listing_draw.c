#include "tui/widgets/listing.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "layout/shorten.h"
#include "tui/widgets/columns.h"

enum {
    AMOUNT_WIDTH = 9,
    SHARE_WIDTH = 7,
    BOTH_MEASURES_WIDTH = 100,
    TAB_WIDTH = 4,
    MOST_NOTE_ROWS = 3,
    LEAST_ROWS = 2, /* that a note leaves for lines */
    LEAST_CALLEE = 12,
    LONGEST_CALLEE = 40,
};

/* Of a line's total. What a line calls less, such as an interrupt, does not explain its cost. */
#define NOTABLE_CALL 0.1

/* Widths; 0 leaves a column out. */
struct plan {
    int amount;
    int bar;
    int number;
    double hottest;
    int shift;
    bool has_both; /* measures */
};

static struct plan plan_for(const struct listing *listing, const struct scene *scene, int width)
{
    struct plan plan = {.amount =
                            width >= 110 || scene->answer.analysis.comparison ? AMOUNT_WIDTH : 0,
                        .bar = CLAMP(width / 20, 2, 8),
                        .has_both = width >= BOTH_MEASURES_WIDTH || scene->unattended,
                        .number = 3};
    for (size_t row = 0; row < listing->rows.count; row++) {
        plan.hottest = fmax(plan.hottest, listing_amount(listing, &scene->answer.analysis, row,
                                                         presentation_measure(&scene->show)));
        while (plan.number < 10 &&
               listing->rows.items[row].number >= power_of_ten((unsigned)plan.number - 1))
            plan.number++;
    }
    return plan;
}

/* Shares of different totals cannot be compared, so a comparison has amounts alone. */
static int share_width(const struct scene *scene)
{
    return scene->answer.analysis.comparison ? 0 : SHARE_WIDTH;
}

static int note_rows(const struct listing *listing, struct region region)
{
    int rows = 0;
    for (struct span rest = buffer_span(&listing->note); rest.length && rows < MOST_NOTE_ROWS;
         rows++)
        text_wrap(&rest, MAX(region.width - 2, 1));
    return rows;
}

int listing_head_rows(const struct listing *listing, struct region region)
{
    int room = region.height - 1 - (int)MIN(listing->rows.count, LEAST_ROWS);
    return 1 + MIN(note_rows(listing, region), MAX(room, 0));
}

static struct span name_of_file(const struct listing *listing, const struct scene *scene,
                                uint32_t index)
{
    return index < listing->files.count
               ? line_table_file(scene->answer.analysis.lines, listing->files.items[index].name)
               : SPAN("");
}

static void draw_path(struct span path, struct pen *pen)
{
    struct span file = span_basename(path);
    struct span shown = text_tail(path, pen_room(pen) - 1);
    pen_say(pen, ROLE_DIM, shown.length < path.length && shown.length > file.length ? "…" : "");
    pen_write(pen, shown.length > file.length ? shown : file);
}

static void draw_title(const struct listing *listing, const struct scene *scene, struct plan plan,
                       uint32_t name, struct pen pen)
{
    pen_take(&pen, 1);
    for (enum measure measure = MEASURES; measure-- > 0;) {
        if (!plan.has_both && measure != presentation_measure(&scene->show))
            continue;
        pen_role(&pen, measure == presentation_measure(&scene->show) ? ROLE_KEY : ROLE_STRONG);
        pen_right(&pen, plan.amount + share_width(scene),
                  measure == MEASURE_SELF ? "self" : "total");
    }
    pen_take(&pen, 2);
    if (scene->answer.analysis.comparison)
        pen_say(&pen, ROLE_KEY, listing->side == SIDE_BASE ? "before " : "after ");

    struct buffer text = {0};
    size_t top = scene->printing ? 0 : listing->list.top;
    struct span path =
        name_of_file(listing, scene, top < listing->rows.count ? listing->rows.items[top].file : 0);
    shorten(&text, answer_name(&scene->answer, name),
            MAX(pen_room(&pen) - text_width(span_basename(path)) - 3, pen_room(&pen) / 2));
    pen_say(&pen, ROLE_STRONG, buffer_string(&text));
    pen_take(&pen, 2);
    draw_path(path, &pen);
    buffer_free(&text);
}

static void draw_figures(const struct listing *listing, const struct scene *scene, struct plan plan,
                         size_t row, struct pen *pen)
{
    const struct analysis *analysis = &scene->answer.analysis;
    for (enum measure measure = MEASURES; measure-- > 0;) {
        if (!plan.has_both && measure != presentation_measure(&scene->show))
            continue;
        double amount = listing_amount(listing, &scene->answer.analysis, row, measure);
        double share =
            share_of(amount, analysis_amount(analysis, analysis_total(analysis), listing->side));
        pen_role(pen, measure == presentation_measure(&scene->show) ? ROLE_PLAIN : ROLE_DIM);
        pen_right(pen, plan.amount,
                  amount > 0 ? format_bare_amount(amount, analysis->selection.unit).text : "");
        pen_right(pen, share_width(scene), amount > 0 ? format_share(share).text : "");
    }
}

static void draw_heat(const struct listing *listing, const struct scene *scene, struct plan plan,
                      size_t row, struct pen *pen)
{
    double heat = share_of(
        listing_amount(listing, &scene->answer.analysis, row, presentation_measure(&scene->show)),
        plan.hottest);
    columns_draw_bar(pen, plan.bar, heat,
                     heat_color(1 + (int)lround(sqrt(heat) * (HEAT_LEVELS - 2))));
}

static void append_expanded(struct buffer *out, struct span line)
{
    for (int column = 0; line.length;) {
        bool has_tab = span_contains(line, "\t");
        struct span part = span_take_field(&line, '\t');
        column += text_width(part);
        int blanks = has_tab ? TAB_WIDTH - column % TAB_WIDTH : 0;
        buffer_append(out, part);
        buffer_printf(out, "%*s", blanks, "");
        column += blanks;
    }
}

/* NO_ID if there is none. */
static uint32_t notable_callee(const struct scene *scene, const struct line_cost *cost)
{
    double least = cost ? NOTABLE_CALL * analysis_size(&scene->answer.analysis, cost->total) : 0;
    if (cost && cost->callee_size >= least)
        return cost->callee;
    return cost && cost->library_size >= least ? cost->library : NO_ID;
}

/* Where the comment of a line starts, as far as the line alone tells; or its length. */
static size_t find_comment(struct span line, struct span path)
{
    bool is_script = span_ends(path, ".py") || span_ends(path, ".sh") || span_ends(path, ".rb");
    struct span words = span_trim(line);
    char quote = 0;
    if (!is_script && (span_starts(words, "* ") || span_starts(words, "*/") || span_is(words, "*")))
        return 0;
    for (size_t i = 0; i < line.length; i++) {
        struct span rest = span_from(line, i);
        bool goes_to_end = span_starts(rest, "/*") &&
                           span_find(span_trim_end(rest), "*/") >= span_trim_end(rest).length - 2;
        if (!quote && (is_script ? span_starts(rest, "#") : span_starts(rest, "//") || goes_to_end))
            return i;
        if (quote && line.data[i] == '\\')
            i++;
        else if (quote ? line.data[i] == quote : is_one_of(line.data[i], is_script ? "\"'" : "\""))
            quote = (char)(quote ? 0 : line.data[i]);
    }
    return line.length;
}

static void draw_arrows(const struct listing *listing, const struct listing_row *row,
                        struct pen *pen)
{
    pen_role(pen, ROLE_KEY);
    for (size_t lane = listing->annotation.lanes + 1; listing->annotation.lanes && lane-- > 0;)
        pen_repeat(pen, row->arrows[lane] ? row->arrows[lane] : ' ', 1);
}

static void draw_callee(const struct scene *scene, const struct line_cost *cost, bool at_right,
                        struct pen pen)
{
    uint32_t callee = notable_callee(scene, cost);
    if (callee == NO_ID || pen_room(&pen) < LEAST_CALLEE)
        return;
    struct buffer text = {0};
    buffer_add(&text, callee == cost->callee ? "→ " : "in ");
    shorten(&text, answer_name(&scene->answer, callee), MIN(pen_room(&pen) - 5, LONGEST_CALLEE));
    pen_take(&pen, at_right ? 2 : 0);
    pen_say(&pen, ROLE_DIM, buffer_string(&text));
    buffer_free(&text);
}

static void draw_text(const struct listing *listing, const struct scene *scene, struct plan plan,
                      const struct listing_row *row, struct pen pen)
{
    const struct source_file *source = &listing->files.items[row->file].source;
    struct buffer text = {0};
    pen_role(&pen, ROLE_DIM);
    if (row->kind == ROW_ADDRESS) {
        pen_printf(
            &pen, " 0x%" PRIx64 " ",
            line_table_address(scene->answer.analysis.lines, scene->profile, row->cost->location));
    } else {
        buffer_printf(&text, "%u", row->number);
        pen_right(&pen, plan.number, row->number ? buffer_string(&text) : "?");
        pen_take(&pen, 1);
    }

    text.length = 0;
    if (row->number && row->number <= source->lines.count)
        append_expanded(&text, span_head(source->lines.items[row->number - 1],
                                         (size_t)(plan.shift + pen_room(&pen)) * 4));
    else if (listing->annotation.list.count)
        buffer_printf(&text, "of %.*s",
                      SPAN_ARGS(span_basename(name_of_file(listing, scene, row->file))));
    struct span shown =
        span_from(buffer_span(&text), text_head(buffer_span(&text), plan.shift).length);
    size_t comment = find_comment(buffer_span(&text), name_of_file(listing, scene, row->file));
    comment -= MIN(comment, text.length - shown.length);
    if (listing->annotation.list.count && row->kind == ROW_LINE) {
        comment -= MIN(comment, span_trim_end(shown).length - span_trim(shown).length);
        shown = span_trim(shown);
    }
    struct buffer cut = {0};
    text_append_cut(&cut, shown, pen_room(&pen));
    pen_role(&pen, row->cost || listing->annotation.list.count ? ROLE_STRONG : ROLE_PLAIN);
    pen_write(&pen, span_head(buffer_span(&cut), comment < shown.length ? comment : cut.length));
    pen_role(&pen, ROLE_DIM);
    pen_write(&pen, span_from(buffer_span(&cut), comment < shown.length ? comment : cut.length));
    buffer_free(&cut);
    draw_callee(scene, row->cost, shown.length > 0, pen);
    buffer_free(&text);
}

static void draw_instruction(const struct listing *listing, const struct scene *scene,
                             const struct listing_row *row, struct pen pen)
{
    const struct analysis *analysis = &scene->answer.analysis;
    const struct instruction *instruction = &row->annotated->instruction;
    bool has_callee = row->cost && row->cost->callee != NO_ID &&
                      instruction->branch != BRANCH_JUMP &&
                      (instruction->branch == BRANCH_CALL || instruction->text.length == 0);
    struct span callee =
        has_callee ? answer_name(&scene->answer, row->cost->callee) : instruction->callee;
    pen_role(&pen, ROLE_DIM);
    pen_printf(&pen, " %6" PRIx64 "  ", instruction->address);
    pen_role(&pen, row->cost ? ROLE_PLAIN : ROLE_DIM);
    pen_write(&pen, instruction->text);
    pen_take(&pen, 1);
    struct buffer text = {0};
    double loop = analysis_amount(analysis, row->annotated->loop, listing->side);
    if (loop > 0)
        buffer_printf(&text, " loop %s",
                      analysis->comparison
                          ? format_bare_amount(loop, analysis->selection.unit).text
                          : format_share(analysis_share(analysis, row->annotated->loop)).text);
    else if (callee.length)
        shorten(&text, callee, pen_room(&pen));
    pen_say(&pen, loop > 0 ? ROLE_WARNING : ROLE_PLAIN, buffer_string(&text));
    buffer_free(&text);
}

static void draw_row(const struct listing *listing, const struct scene *scene, struct plan plan,
                     size_t index, bool selected, struct pen pen)
{
    const struct listing_row *row = &listing->rows.items[index];
    struct pen whole = pen;
    pen_take(&pen, 1);
    draw_figures(listing, scene, plan, index, &pen);
    struct pen bar = pen_take(&pen, plan.bar + 1);
    pen_take(&pen, listing->annotation.lanes > 0);
    draw_arrows(listing, row, &pen);
    if (row->kind == ROW_INSTRUCTION) {
        draw_instruction(listing, scene, row, pen);
    } else if (row->kind == ROW_GAP) {
        pen_role(&pen, ROLE_DIM);
        pen_right(&pen, plan.number, "…");
    } else if (row->kind == ROW_FILE) {
        struct span path = name_of_file(listing, scene, row->file);
        pen_say(&pen, ROLE_DIM, "── ");
        draw_path(path.length ? path : SPAN("no file"), &pen);
    } else {
        draw_text(listing, scene, plan, row, pen);
    }
    if (selected && !scene->printing)
        columns_draw_cursor(&scene->answer.analysis, whole);
    draw_heat(listing, scene, plan, index, &bar); /* over the cursor, which would hide its colour */
}

void listing_draw(const struct listing *listing, const struct scene *scene, uint32_t name,
                  bool focused, int shift, struct canvas *canvas, struct region region)
{
    struct plan plan = plan_for(listing, scene, region.width);
    plan.shift = shift;
    draw_title(listing, scene, plan, name, pen_in(canvas, region, 0));

    int head = listing_head_rows(listing, region);
    struct span note = buffer_span(&listing->note);
    for (int y = 1; y < head; y++) {
        struct pen pen = pen_in(canvas, region, y);
        pen_take(&pen, 1);
        pen_role(&pen, listing->is_note_calm ? ROLE_DIM : ROLE_WARNING);
        pen_write(&pen, text_wrap(&note, MAX(region.width - 2, 1)));
    }

    size_t index = scene->printing ? 0 : listing->list.top;
    for (int y = head; y < region.height && index < listing->rows.count; y++, index++)
        draw_row(listing, scene, plan, index, focused && index == listing->list.cursor,
                 pen_in(canvas, region, y));
}
