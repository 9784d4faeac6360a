/* Curses reads a compiled entry, in the format of term(5), from TERMINFO=hex:DIGITS. */
#include "tui/term/terminfo.h"

#include <curses.h>

#include "base/buffer.h"
#include "base/memory.h"

/* Last, because it makes macros of plain words such as "columns". */
#include <term.h>

enum {
    MAGIC = 0432,
    ABSENT = 0xffff,
};

/* Each has all the capabilities of those before it. */
enum model {
    VT100,
    VT220,
    ANSI_8,
    ANSI_256,
};

/* Of two rows with one name, the later wins. Keys are left out: keys.c decodes them. */
static const struct capability {
    enum model min_model;
    int number;
    const char *name;
    const char *text;
} capabilities[] = {
    {VT100, .name = "am"},
    {VT100, .name = "xenl"},
    {VT100, .name = "msgr"},
    {VT100, .name = "cols", .number = 80},
    {VT100, .name = "lines", .number = 24},
    {VT100, .name = "cr", .text = "\r"},
    {VT100, .name = "clear", .text = "\033[H\033[J"},
    {VT100, .name = "el", .text = "\033[K"},
    {VT100, .name = "ed", .text = "\033[J"},
    {VT100, .name = "cup", .text = "\033[%i%p1%d;%p2%dH"},
    {VT100, .name = "cub1", .text = "\b"},
    {VT100, .name = "cuu", .text = "\033[%p1%dA"},
    {VT100, .name = "cud", .text = "\033[%p1%dB"},
    {VT100, .name = "cuf", .text = "\033[%p1%dC"},
    {VT100, .name = "cub", .text = "\033[%p1%dD"},
    {VT100, .name = "csr", .text = "\033[%i%p1%d;%p2%dr"},
    {VT100, .name = "ind", .text = "\033D"},
    {VT100, .name = "ri", .text = "\033M"},
    {VT100, .name = "smam", .text = "\033[?7h"},
    {VT100, .name = "rmam", .text = "\033[?7l"},
    {VT100, .name = "sgr0", .text = "\033[m"},
    {VT100, .name = "bold", .text = "\033[1m"},
    {VT100, .name = "smul", .text = "\033[4m"},
    {VT100, .name = "rev", .text = "\033[7m"},
    {VT100, .name = "sgr", .text = "\033[0%?%p6%t;1%;%?%p2%t;4%;%?%p3%t;7%;m"},

    {VT220, .name = "civis", .text = "\033[?25l"},
    {VT220, .name = "cnorm", .text = "\033[?25h"},

    {ANSI_8, .name = "smcup", .text = "\033[?1049h"},
    {ANSI_8, .name = "rmcup", .text = "\033[?1049l"},
    {ANSI_8, .name = "kmous", .text = "\033[<"},
    {ANSI_8, .name = "colors", .number = 8},
    {ANSI_8, .name = "pairs", .number = INT16_MAX},
    {ANSI_8, .name = "op", .text = "\033[39;49m"},
    {ANSI_8, .name = "setaf", .text = "\033[3%p1%dm"},
    {ANSI_8, .name = "setab", .text = "\033[4%p1%dm"},

    {ANSI_256, .name = "colors", .number = 256},
    {ANSI_256, .name = "setaf", .text = "\033[38;5;%p1%dm"},
    {ANSI_256, .name = "setab", .text = "\033[48;5;%p1%dm"},
};

static enum model model_of(struct span term)
{
    static const char *const eight_colors[] = {"ansi", "linux", "screen", "xterm"};
    if (span_drop_prefix(&term, "vt") && span_count(term, is_digit))
        return span_starts(term, "1") ? VT100 : VT220;
    for (size_t i = 0; i < COUNT_OF(eight_colors); i++) {
        if (span_is(term, eight_colors[i]))
            return ANSI_8;
    }
    return ANSI_256;
}

static const struct capability *find(enum model model, const char *name)
{
    for (size_t i = COUNT_OF(capabilities); i-- > 0;) {
        if (capabilities[i].min_model <= model && strcmp(capabilities[i].name, name) == 0)
            return &capabilities[i];
    }
    return NULL;
}

static void add_short(struct buffer *out, size_t value)
{
    buffer_add_byte(out, (char)(value & 0xff));
    buffer_add_byte(out, (char)(value >> 8));
}

/* Appends the names and the values. The strings that they point to go to `texts`. */
static void add_values(struct buffer *out, struct buffer *texts, enum model model)
{
    buffer_append(out, SPAN(TERMINFO_NAME "\0"));
    for (size_t i = 0; i < BOOLCOUNT; i++)
        buffer_add_byte(out, (char)(find(model, boolnames[i]) != NULL));
    if (out->length % 2)
        buffer_add_byte(out, 0);
    for (size_t i = 0; i < NUMCOUNT; i++) {
        const struct capability *found = find(model, numnames[i]);
        add_short(out, found ? (size_t)found->number : ABSENT);
    }
    for (size_t i = 0; i < STRCOUNT; i++) {
        const struct capability *found = find(model, strnames[i]);
        add_short(out, found ? texts->length : ABSENT);
        if (found)
            buffer_append(texts, (struct span){found->text, strlen(found->text) + 1});
    }
}

static void add_hex(struct buffer *out, struct span bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        buffer_printf(out, "%02x", (uint8_t)bytes.data[i]);
}

static void add_entry(struct buffer *out, enum model model)
{
    struct buffer values = {0};
    struct buffer texts = {0};
    add_values(&values, &texts, model);
    size_t header[] = {MAGIC, sizeof TERMINFO_NAME, BOOLCOUNT, NUMCOUNT, STRCOUNT, texts.length};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        buffer_printf(out, "%02zx%02zx", header[i] & 0xff, header[i] >> 8);
    add_hex(out, buffer_span(&values));
    add_hex(out, buffer_span(&texts));
    buffer_free(&values);
    buffer_free(&texts);
}

char *terminfo_set_env(const char *term)
{
    const char *old = getenv("TERMINFO");
    char *saved = old ? strdup(old) : NULL;
    struct buffer entry = {0};
    buffer_add(&entry, "hex:");
    add_entry(&entry, model_of(span_of(term)));
    if ((old && !saved) || setenv("TERMINFO", buffer_string(&entry), true) != 0)
        memory_exhausted();
    buffer_free(&entry);
    return saved;
}

void terminfo_restore_env(char *saved)
{
    if (saved)
        setenv("TERMINFO", saved, true);
    else
        unsetenv("TERMINFO");
    free(saved);
}
