/* What the last row tells the user, until the next key. */
#ifndef NCFLAME_TUI_MESSAGE_H
#define NCFLAME_TUI_MESSAGE_H

#include "base/buffer.h"
#include "render/style.h"

/* All zeros is no message. */
struct message {
    struct buffer text;
    enum role role;
    bool follows_key; /* until one is pressed, a message leaves the hints in sight */
};

/* Replaces the message. */
void message_say(struct message *message, enum role role, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
