/* Finds the format of an input from its first bytes, or says what else it is. */
#ifndef NCFLAME_LOAD_DETECT_H
#define NCFLAME_LOAD_DETECT_H

#include "formats/format.h"

/* Whether `head` has perf.data's magic number, in either byte order, or its first version's. */
bool detect_perf_data(struct span head);

/* The format of an input that starts with `head`, if one is at least as likely as `least`. */
const struct format *detect_format(struct span head, enum confidence least);

/* Whether `head` is a kind of file that people mistake for a profile; `error` then advises. */
bool detect_mistake(struct span head, struct error *error);

/* Whether an input without any LF is text whose lines end in CR, and not one long line. */
bool detect_cr_lines(struct span input);

/* Says why no format fits `head`, and what to do. */
void detect_explain_failure(struct span head, struct error *error);

#endif
