#include "tui/message.h"

void message_say(struct message *message, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    message->text.length = 0;
    buffer_vprintf(&message->text, format, arguments);
    message->role = role;
    va_end(arguments);
}
