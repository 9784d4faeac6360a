#include "query/evidence/checks.h"

#include <math.h>

#include "query/evidence/runtimes.h"

/* The standard error, as a share of the total, from which it is worth a warning. */
#define MUCH_ERROR 0.1

/* Any program's code and stacks take some. */
#define LEAST_BESIDE_HEAP (32.0 * 1024 * 1024)

static void check_error(struct evidence *evidence, const struct analysis *analysis)
{
    struct cost whole = analysis->ledger.whole.side[SIDE_MAIN];
    uint64_t period = analysis->selection.recording.heap.period;
    struct number distance = format_amount((double)period, UNIT_BYTES);
    double error = share_of(sqrt(whole.squares), (double)whole.weight);
    if (period == 1) {
        ARRAY_PUSH(evidence->notes, "Every allocation was taken, so the amounts are exact.");
        return;
    }
    ARRAY_PUSH(evidence->notes,
               evidence_text(evidence,
                             "Allocations were sampled once in %s, and larger ones nearly always. "
                             "In small blocks, %s is known to about 10%%, and %s to 1%%.",
                             distance.text, format_amount(1e2 * (double)period, UNIT_BYTES).text,
                             format_amount(1e4 * (double)period, UNIT_BYTES).text));
    if (error < MUCH_ERROR)
        return;
    ARRAY_PUSH(
        evidence->diagnostics,
        (struct diagnostic){
            .kind = "few-samples",
            .brief = "few samples",
            .finding = evidence_text(evidence, "Few samples: the total can be off by %s",
                                     format_brief_share(error).text),
            .cause = evidence_text(evidence, "Allocations were sampled once in %s.", distance.text),
            .remedy = period > 4096 ? "record with --heap=4K, or with --heap=1 for all"
                                    : "record with --heap=1, which takes all",
            .share = NO_SHARE,
            .harm = 0.1,
        });
}

static bool runs_python(const struct profile *profile)
{
    for (size_t i = 0; i < profile->modules.count; i++) {
        if (runtime_named(span_basename(span_of(profile->modules.items[i].path))) == RUNTIME_PYTHON)
            return true;
    }
    return false;
}

static void check_resident(struct evidence *evidence, const struct analysis *analysis)
{
    const struct selection *selection = &analysis->selection;
    double resident = (double)selection->recording.heap.resident;
    double peak = 0;
    for (size_t i = 0; i < selection->series_count; i++) {
        for (enum side side = SIDE_MAIN; side < SIDES; side++)
            peak = fmax(peak, (double)selection->series[i].peak[side].weight);
    }
    peak /= (double)analysis->scale.weight_of_one;
    if (selection->timed || resident < 2 * peak || resident - peak < LEAST_BESIDE_HEAP)
        return;
    bool is_python = runs_python(analysis->profile);
    evidence_add_share(
        evidence,
        (struct diagnostic){
            .kind = "not-heap",
            .brief = "not heap",
            .finding = evidence_text(evidence, "of the resident %s is not in heap blocks",
                                     format_amount(resident, UNIT_BYTES).text),
            .cause = is_python ? "Python keeps its small objects in an allocator of its own."
                               : "It is code, mmap, a driver's buffers, a runtime's own allocator, "
                                 "or freed memory that malloc holds on to.",
            .remedy = is_python ? "record with PYTHONMALLOC=malloc in the environment"
                                : "'ncflame record -e page-faults -c 16' shows where all memory "
                                  "is first touched",
            .share = 1 - peak / resident,
            .harm = 1,
        });
}

static void check_lapses(struct evidence *evidence, uint64_t lapses)
{
    if (lapses == 0)
        return;
    ARRAY_PUSH(
        evidence->diagnostics,
        (struct diagnostic){
            .kind = "incomplete",
            .brief = "incomplete",
            .finding = evidence_text(evidence, "%s stopped reporting, so leaks may be missing",
                                     format_counted(lapses, "process").text),
            .cause = "ncflame was suspended, or the process ran out of memory. Its blocks "
                     "count as freed from then on.",
            .remedy = "record again",
            .share = NO_SHARE,
            .harm = 2,
        });
}

void evidence_check_heap(struct evidence *evidence, const struct analysis *analysis)
{
    check_error(evidence, analysis);
    check_resident(evidence, analysis);
    check_lapses(evidence, analysis->selection.recording.heap.lapses);
}
