#include "cli/suggest.h"

#include "cli/commands.h"
#include "cli/options.h"

enum {
    LONGEST_WORD = 32
};

struct match {
    const char *name; /* NULL until one is close enough */
    size_t distance;
};

/* The Damerau-Levenshtein distance, in which swapping two adjacent letters is one edit. */
static size_t edit_distance(struct span a, struct span b)
{
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    a = span_head(a, LONGEST_WORD);
    b = span_head(b, LONGEST_WORD);
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t replace = edits[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]);
            edits[i][j] = MIN(replace, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a.length][b.length];
}

static void keep_closest(struct match *best, struct span word, const char *candidate)
{
    size_t edits = edit_distance(word, span_of(candidate));
    if (word.length >= 3 && span_equal(word, span_head(span_of(candidate), word.length)))
        edits = MIN(edits, 1);
    if (edits <= 1 + word.length / 5 && (!best->name || edits < best->distance))
        *best = (struct match){candidate, edits};
}

const char *suggest_option(struct span word, enum command command)
{
    struct match best = {0};
    for (size_t i = 0; option_at(i) && word.length > 1; i++) {
        if (option_applies_to(option_at(i), command))
            keep_closest(&best, word, option_at(i)->name);
    }
    return best.name;
}

const char *suggest_command(struct span word)
{
    struct match best = {0};
    for (enum command command = COMMAND_BROWSE + 1; command < COMMANDS; command++)
        keep_closest(&best, word, command_at(command)->name);
    return best.name;
}
