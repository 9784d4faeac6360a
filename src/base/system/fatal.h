/* Ending the process after a crash or a fatal error in any thread, with a cleanup first. */
#ifndef NCFLAME_BASE_SYSTEM_FATAL_H
#define NCFLAME_BASE_SYSTEM_FATAL_H

#include <signal.h>

/* Of the alternate signal stack that each thread needs, so that a stack overflow is handled. */
#define FATAL_STACK_SIZE ((size_t)64 * 1024)

/*
 * Has `cleanup` run before a fatal signal or fatal_exit() ends the process. It runs in the calling
 * thread, maybe in a signal handler, and that thread does nothing else afterwards.
 */
void fatal_set_cleanup(void (*cleanup)(void));

/* From now on, the part of a mapped file that has been cut off reads as zeros. */
void fatal_survive_truncation(void);

/* Has a file removed at such an end too; NULL for none. The path is borrowed. */
void fatal_set_temporary(const char *path);

/* Takes the fatal signals out of a mask. A blocked one would kill without the cleanup. */
void fatal_remove_signals(sigset_t *mask);

/* Runs the cleanup, writes `message` to standard error, and exits with status 1. */
_Noreturn void fatal_exit(const char *message);

#endif
