/* Names that tell running processes of one name apart, from their command lines. */
#ifndef NCFLAME_FORMATS_TITLE_H
#define NCFLAME_FORMATS_TITLE_H

#include "model/builder.h"

/*
 * The ROS node's name in a command line whose arguments each end in a null, or else the script,
 * module or class that an interpreter runs. Empty if there is neither.
 */
struct span title_in(struct span command_line);

/* Notes the title of a process that runs now, if it has a thread `tid` that is named `comm`. */
void title_note(struct builder *builder, int32_t pid, int32_t tid, struct span comm);

#endif
