#include "tui/prompt.h"

#include "tui/browser.h"

void prompt_ask(struct prompt *prompt, const struct question *question, struct span text,
                const struct history *history)
{
    prompt->question = question;
    editor_start(&prompt->editor, text, history);
}

void prompt_key(struct browser *browser, struct key key)
{
    const struct question *question = browser->prompt.question;
    struct editor *editor = &browser->prompt.editor;
    bool answered = question->one_key && key_is_text(key);
    if (answered)
        editor_key(editor, key);
    if (answered || key.code == INPUT_ENTER) {
        browser->prompt.question = NULL;
        question->accept(browser, scene_keep(&browser->scene, buffer_span(&editor->text)));
    } else if (key.code == INPUT_ESCAPE || key.code == CONTROL('c') || key.code == CONTROL('g') ||
               key.code == (uint8_t)question->passes) {
        browser->prompt.question = NULL;
        if (question->cancel)
            question->cancel(browser);
    } else {
        editor_key(editor, key);
        if (question->change)
            question->change(browser, buffer_string(&editor->text));
    }
}

void prompt_free(struct prompt *prompt)
{
    editor_free(&prompt->editor);
    ARRAY_FREE(prompt->searches);
    ARRAY_FREE(prompt->filters);
}
