#include "tui/term/clipboard.h"

#include <poll.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/system/child.h"
#include "base/system/clock.h"
#include "base/system/descriptor.h"
#include "tui/term/screen.h"

enum {
    MAX_SEQUENCE_BYTES = 64 * 1024, /* terminals drop long ones, and a serial line would stall */
    TMUX_TIMEOUT_MS = 1000,
};

static void append_base64(struct buffer *out, struct span bytes)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (; bytes.length; bytes = span_from(bytes, 3)) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < bytes.length ? (uint8_t)bytes.data[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add_byte(out, digits[i <= bytes.length ? group >> (18 - 6 * i) & 0x3f : 64]);
    }
}

static bool run_with_input(const char *const argv[], int input)
{
    struct child child;
    if (lseek(input, 0, SEEK_SET) != 0 || !child_start(&child, argv, input, -1))
        return false;
    for (int64_t end = clock_ms() + TMUX_TIMEOUT_MS;
         !child_ended(&child, false) && clock_ms() < end;)
        poll(NULL, 0, 2);
    child_stop(&child);
    return child_succeeded(&child);
}

/* By default tmux drops a program's OSC 52, but it passes on a buffer that is loaded with -w. */
static void send_to_tmux(struct span text)
{
    int file = scratch_file();
    if (file < 0)
        return;
    if (write_all(file, text) &&
        !run_with_input((const char *[]){"tmux", "load-buffer", "-w", "-", NULL}, file))
        run_with_input((const char *[]){"tmux", "load-buffer", "-", NULL}, file); /* before 3.2 */
    close(file);
}

void clipboard_send(struct span text)
{
    struct buffer sequence = {0};
    buffer_add(&sequence, "\033]52;c;");
    append_base64(&sequence, text);
    buffer_add(&sequence, "\a");
    /* A real VT would print the sequence instead of ignoring it. */
    if (sequence.length <= MAX_SEQUENCE_BYTES && !span_starts(span_of(getenv("TERM")), "vt"))
        screen_send(buffer_span(&sequence));
    buffer_free(&sequence);
    if (getenv("TMUX"))
        send_to_tmux(text);
}
