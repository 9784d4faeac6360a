#include "tui/prompt.h"

void prompt_ask(struct prompt *prompt, const struct question *question, struct span text,
                const struct history *history)
{
    prompt->question = question;
    editor_start(&prompt->editor, text, history);
}

void prompt_free(struct prompt *prompt)
{
    editor_free(&prompt->editor);
    ARRAY_FREE(prompt->searches);
    ARRAY_FREE(prompt->filters);
}
