/* A question on the last line, and the answer that is being typed. */
#ifndef NCFLAME_TUI_PROMPT_H
#define NCFLAME_TUI_PROMPT_H

#include "tui/widgets/editor.h"

struct browser; /* only handed on to the callbacks */

struct question {
    const char *label;
    void (*accept)(struct browser *browser, const char *text); /* the text lasts */
    void (*change)(struct browser *browser, const char *text); /* may be NULL */
    void (*cancel)(struct browser *browser);                   /* may be NULL */
    bool one_key;                                              /* the first letter is the answer */
    char passes; /* a key that cancels it, so that the key that opened it can go on */
};

/* All zeros is a closed prompt. */
struct prompt {
    const struct question *question; /* or NULL */
    struct editor editor;
    const char
        *subject; /* for the question's own use: a file's name, or the search to go back to */
    struct history searches;
    struct history filters;
};

/* `history` may be NULL. */
void prompt_ask(struct prompt *prompt, const struct question *question, struct span text,
                const struct history *history);

void prompt_free(struct prompt *prompt);

/* Whether each key takes effect as it is typed, as in a search. */
static inline bool prompt_is_live(const struct prompt *prompt)
{
    return prompt->question && prompt->question->change;
}

#endif
