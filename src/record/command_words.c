#include "record/command_words.h"

#include <stdlib.h>
#include <unistd.h>
#include <wordexp.h>

/* What the shell expands anew for each run, or passes over. wordexp() refuses its operators. */
#define FOR_THE_SHELL "$`*?[#"

/* And not one of the shell's own words, or an assignment. */
static bool is_program(const char *word)
{
    if (strchr(word, '/'))
        return access(word, X_OK) == 0;
    struct buffer path = {0};
    bool found = false;
    for (struct span rest = span_of(getenv("PATH")); rest.length && !found; path.length = 0) {
        struct span folder = span_take_field(&rest, ':');
        buffer_printf(&path, "%.*s/%s", SPAN_ARGS(folder), word);
        found = access(buffer_string(&path), X_OK) == 0;
    }
    buffer_free(&path);
    return found;
}

bool command_words_split(struct arguments *words, const char *line, struct arena *texts)
{
    wordexp_t expanded;
    if (strpbrk(line, FOR_THE_SHELL) || wordexp(line, &expanded, WRDE_NOCMD) != 0)
        return false;
    words->count = 0;
    for (size_t i = 0; i < expanded.we_wordc; i++)
        ARRAY_PUSH(*words, arena_copy(texts, span_of(expanded.we_wordv[i])).data);
    ARRAY_PUSH(*words, NULL);
    wordfree(&expanded);
    return words->items[0] && is_program(words->items[0]);
}

void command_words_for_shell(struct arguments *words, const char *line)
{
    words->count = 0;
    ARRAY_PUSH(*words, "/bin/sh");
    arguments_add_option(words, "-c", line);
    ARRAY_PUSH(*words, NULL);
}
