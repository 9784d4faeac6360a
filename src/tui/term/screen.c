#include "tui/term/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/fatal.h"
#include "base/text.h"
#include "tui/term/terminfo.h"

/* Last, because it makes macros of plain words such as "columns". */
#include <term.h>

enum {
    PALETTE = 257, /* xterm's colours and the default */
    DIRECT_COLORS = 1 << 24,
    MAX_SIDE = 2000,
};

struct screen {
    SCREEN *curses;
    FILE *stream;
    bool ascii;
    bool mouse;
    bool has_bce;
    enum color_depth depth;
    struct canvas shown;
    bool caret_visible;
    short pairs[PALETTE][PALETTE];
    short pair_count;
};

/* For cleanup on a crash: the terminal in curses mode, or 0, and whether its mouse is on. */
static volatile sig_atomic_t active_fd;
static volatile sig_atomic_t mouse_on;

void screen_send(struct span bytes)
{
    for (ssize_t sent = 0; active_fd && bytes.length && sent >= 0;) {
        sent = write(active_fd, bytes.data, bytes.length);
        bytes = span_from(bytes, (size_t)MAX(sent, 0));
    }
}

void screen_leave(void)
{
    if (mouse_on)
        screen_send(SPAN("\033[?1006l\033[?1002l\033[?1000l"));
    if (active_fd)
        endwin();
    active_fd = mouse_on = 0;
}

void screen_return(struct screen *screen)
{
    active_fd = fileno(screen->stream);
    mouse_on = screen->mouse;
    reset_prog_mode();
    clearok(curscr, TRUE);
    if (screen->mouse)
        screen_send(SPAN("\033[?1000h\033[?1002h\033[?1006h"));
}

/* Loads the entry for the user's terminal. Returns its name, or NULL. */
static const char *load_entry(int fd)
{
    const char *name = getenv("TERM");
    int found = 0;
    if (name && *name && setupterm(name, fd, &found) == OK)
        return name;
    if (span_is(span_of(name), "dumb"))
        return NULL;
    char *saved = terminfo_set_env(name);
    bool built_in = setupterm(TERMINFO_NAME, fd, &found) == OK;
    terminfo_restore_env(saved);
    if (built_in)
        return TERMINFO_NAME;
    /* Some builds of curses do not let root choose an entry through the environment. */
    name = span_starts(span_of(name), "vt") ? "vt100" : "xterm-256color";
    return setupterm(name, fd, &found) == OK ? name : NULL;
}

static SCREEN *start_curses(const char *name, FILE *stream)
{
    if (strcmp(name, TERMINFO_NAME) != 0)
        return newterm(name, stream, stream);
    char *saved = terminfo_set_env(getenv("TERM"));
    SCREEN *curses = newterm(name, stream, stream);
    terminfo_restore_env(saved);
    return curses;
}

static enum color_depth depth_of_entry(void)
{
    const char *no_color = getenv("NO_COLOR");
    int colors = tigetnum("colors");
    if ((no_color && *no_color) || colors < 8)
        return COLORS_NONE;
    return colors >= 256 ? COLORS_256 : COLORS_8;
}

bool screen_probe(int fd, enum color_depth *depth)
{
    *depth = COLORS_NONE;
    if (!load_entry(fd))
        return false;
    *depth = depth_of_entry();
    bool addressable = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return addressable;
}

struct screen *screen_open(int fd, bool ascii, bool mouse, struct error *error)
{
    const char *name = load_entry(fd);
    if (name)
        del_curterm(cur_term);
    int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
    FILE *stream = name && own_fd >= 0 ? fdopen(own_fd, "r+") : NULL;
    SCREEN *curses = stream ? start_curses(name, stream) : NULL;
    if (!curses) {
        error_set(error, "cannot use this terminal; check TERM, or use 'ncflame print'");
        return NULL;
    }
    active_fd = own_fd;
    fatal_set_cleanup(screen_leave);
    atexit(screen_leave); /* curses exits when it runs out of memory */
    struct screen *screen = allocate(1, sizeof *screen);
    screen->curses = curses;
    screen->stream = stream;
    screen->ascii = ascii;
    screen->mouse = mouse && tigetstr("kmous") != NULL;
    screen->has_bce = tigetflag("bce") > 0;
    screen->depth = depth_of_entry();
    if (screen->depth != COLORS_NONE) {
        start_color();
        use_default_colors();
    }
    raw();
    noecho();
    nonl();
    typeahead(-1);
    idlok(stdscr, TRUE);
    curs_set(0);
    def_prog_mode();
    screen_return(screen);
    return screen;
}

void screen_close(struct screen *screen)
{
    screen_leave();
    delscreen(screen->curses);
    fclose(screen->stream);
    canvas_free(&screen->shown);
    free(screen);
}

void screen_fit(struct screen *screen, struct canvas *canvas)
{
    /* Asking the terminal overrides a stale LINES or COLUMNS. A serial line reports no size. */
    struct winsize size = {0};
    ioctl(fileno(screen->stream), TIOCGWINSZ, &size);
    int width = MIN(size.ws_col ? size.ws_col : COLS, MAX_SIDE);
    int height = MIN(size.ws_row ? size.ws_row : LINES, MAX_SIDE);
    if (width != screen->shown.width || height != screen->shown.height) {
        resize_term(height, width);
        clear();
        canvas_reset(&screen->shown, width, height, screen->depth);
    }
    canvas_reset(canvas, width, height, screen->depth);
}

void screen_copy(const struct screen *screen, struct canvas *canvas)
{
    const struct canvas *shown = &screen->shown;
    canvas_reset(canvas, shown->width, shown->height, shown->depth);
    memcpy(canvas->cells, shown->cells,
           (size_t)shown->width * (size_t)shown->height * sizeof *shown->cells);
}

static int color_number(int index)
{
    if (COLORS < DIRECT_COLORS || index < 16)
        return index;
    struct rgb color = rgb_of_index(index);
    return color.red << 16 | color.green << 8 | color.blue;
}

static short pair_of(struct screen *screen, struct style style)
{
    short *pair = &screen->pairs[style.ink + 1][style.paper + 1];
    bool plain = style.ink == DEFAULT_COLOR && style.paper == DEFAULT_COLOR;
    if (!*pair && !plain && screen->pair_count < MIN(COLOR_PAIRS, SHRT_MAX) - 1) {
        *pair = ++screen->pair_count;
        init_extended_pair(*pair, color_number(style.ink), color_number(style.paper));
    }
    return *pair;
}

static void put_cell(struct screen *screen, int x, int y, struct cell cell)
{
    attr_t attributes = (cell.style.attributes & STYLE_BOLD ? A_BOLD : 0) |
                        (cell.style.attributes & STYLE_UNDERLINE ? A_UNDERLINE : 0) |
                        (cell.style.attributes & STYLE_REVERSE ? A_REVERSE : 0);
    /*
     * With "bce", curses draws coloured blanks by erasing, which often loses the colour under a
     * multiplexer. An attribute that no terminal supports makes it write spaces instead.
     */
    if (screen->has_bce && cell.style.paper != DEFAULT_COLOR)
        attributes |= A_HORIZONTAL;
    wchar_t text[3] = {(wchar_t)cell.code, (wchar_t)cell.mark, 0};
    if (screen->ascii) {
        text[0] = (uint8_t)text_ascii(cell.code ? cell.code : '?');
        text[1] = 0;
    }
    cchar_t character;
    if (text[0] && setcchar(&character, text, attributes, pair_of(screen, cell.style), NULL) == OK)
        mvadd_wch(y, x, &character);
}

static bool same_cell(struct cell a, struct cell b)
{
    return a.code == b.code && a.mark == b.mark && style_equal(a.style, b.style);
}

void screen_show(struct screen *screen, const struct canvas *canvas, struct caret caret)
{
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *wanted = canvas_row(canvas, y);
        struct cell *shown = canvas_row(&screen->shown, y);
        for (int x = 0; x < canvas->width; x++) {
            if (!same_cell(wanted[x], shown[x]))
                put_cell(screen, x, y, wanted[x]);
            shown[x] = wanted[x];
        }
    }
    if (caret.visible != screen->caret_visible)
        curs_set(caret.visible);
    screen->caret_visible = caret.visible;
    /* A terminal that cannot hide its cursor has it parked in the corner. */
    leaveok(stdscr, !caret.visible && tigetstr("civis") != NULL);
    move(caret.visible ? caret.y : canvas->height - 1, caret.visible ? caret.x : 0);
    refresh();
}
