/* Requests to stop (Ctrl-C, a kill, a hangup), for commands that must clean up first. */
#ifndef NCFLAME_BASE_SYSTEM_INTERRUPT_H
#define NCFLAME_BASE_SYSTEM_INTERRUPT_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP only set a flag, and interrupt waits with EINTR. */
void interrupt_catch(void);

/* From now on SIGTERM and SIGHUP have no effect on this process; its children get them as usual. */
void interrupt_catch_only_keyboard(void);

/* The last such signal, or 0. */
int interrupt_pending(void);

void interrupt_clear(void);

/* From now on SIGUSR2 only sets a flag of its own, which the second function takes. */
void interrupt_catch_requests(void);
bool interrupt_take_request(void);

#endif
