#include "tui/widgets/editor.h"

#include "base/text.h"

enum {
    LONGEST_TEXT = 64 * 1024
};

void editor_start(struct editor *editor, struct span text, const struct history *history)
{
    buffer_set(&editor->text, text);
    editor->caret = text.length;
    editor->history = history;
    editor->recalled = 0;
}

void editor_free(struct editor *editor)
{
    buffer_free(&editor->text);
    buffer_free(&editor->draft);
}

void history_add(struct history *history, const char *entry)
{
    if (history->count == 0 || strcmp(ARRAY_LAST(*history), entry) != 0)
        ARRAY_PUSH(*history, entry);
}

static bool continues_character(const struct editor *editor, size_t offset)
{
    return offset < editor->text.length && (editor->text.data[offset] & 0xc0) == 0x80;
}

static size_t character_before(const struct editor *editor)
{
    size_t offset = editor->caret - (editor->caret > 0);
    while (offset > 0 && continues_character(editor, offset))
        offset--;
    return offset;
}

static size_t character_after(const struct editor *editor)
{
    size_t offset = MIN(editor->caret + 1, editor->text.length);
    while (continues_character(editor, offset))
        offset++;
    return offset;
}

static size_t word_before(const struct editor *editor)
{
    size_t offset = editor->caret;
    while (offset > 0 && is_one_of(editor->text.data[offset - 1], " /|"))
        offset--;
    while (offset > 0 && !is_one_of(editor->text.data[offset - 1], " /|"))
        offset--;
    return offset;
}

static void erase(struct editor *editor, size_t from, size_t to)
{
    buffer_splice(&editor->text, from, to - from, SPAN(""));
    editor->caret = from;
}

static void insert(struct editor *editor, uint32_t code)
{
    struct buffer character = {0};
    utf8_append(&character, code);
    buffer_splice(&editor->text, editor->caret, 0, buffer_span(&character));
    editor->caret += character.length;
    buffer_free(&character);
}

static void recall(struct editor *editor, bool older)
{
    size_t count = editor->history ? editor->history->count : 0;
    if (editor->recalled == (older ? count : 0))
        return;
    if (editor->recalled == 0)
        buffer_set(&editor->draft, buffer_span(&editor->text));
    editor->recalled = older ? editor->recalled + 1 : editor->recalled - 1;
    if (editor->recalled == 0)
        buffer_set(&editor->text, buffer_span(&editor->draft));
    else if (editor->history)
        buffer_set(&editor->text, span_of(editor->history->items[count - editor->recalled]));
    editor->caret = editor->text.length;
}

void editor_key(struct editor *editor, struct key key)
{
    switch (key.code) {
    case INPUT_LEFT:
    case CONTROL('b'):
        editor->caret = character_before(editor);
        break;
    case INPUT_RIGHT:
    case CONTROL('f'):
        editor->caret = character_after(editor);
        break;
    case INPUT_HOME:
    case CONTROL('a'):
        editor->caret = 0;
        break;
    case INPUT_END:
    case CONTROL('e'):
        editor->caret = editor->text.length;
        break;
    case INPUT_BACKSPACE:
        erase(editor, character_before(editor), editor->caret);
        break;
    case INPUT_DELETE:
    case CONTROL('d'):
        erase(editor, editor->caret, character_after(editor));
        break;
    case CONTROL('w'):
        erase(editor, word_before(editor), editor->caret);
        break;
    case CONTROL('u'):
        erase(editor, 0, editor->caret);
        break;
    case CONTROL('k'):
        erase(editor, editor->caret, editor->text.length);
        break;
    case INPUT_UP:
    case CONTROL('p'):
        recall(editor, true);
        break;
    case INPUT_DOWN:
    case CONTROL('n'):
        recall(editor, false);
        break;
    default:
        if (key_is_text(key) && editor->text.length < LONGEST_TEXT)
            insert(editor, key.code);
    }
}

int editor_draw(const struct editor *editor, struct pen *pen)
{
    struct span text = buffer_span(&editor->text);
    pen_write(pen, text_tail(span_head(text, editor->caret), pen_room(pen) - 1));
    int column = pen->x;
    pen_write(pen, span_from(text, editor->caret));
    return column;
}
