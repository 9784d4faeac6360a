/* Names made to fit, by giving up their least telling parts first. */
#ifndef NCFLAME_LAYOUT_SHORTEN_H
#define NCFLAME_LAYOUT_SHORTEN_H

#include "base/buffer.h"

/* The steps, in the order that they are taken. */
enum shortening {
    SHORT_WHOLE,      /* but tidied: Rust's legacy names, and glibc's versions and aliases */
    SHORT_NO_DETAILS, /* without arguments and compiler suffixes */
    SHORT_NO_TEMPLATES,
    SHORT_NO_PATH, /* nor the call operators of lambdas */
    SHORT_CLASS,   /* Class::method */
    SHORT_METHOD,
    SHORT_CUT,
};

/* Appends the longest form of `name` that fits in `columns`, and returns which that is. */
enum shortening shorten(struct buffer *out, struct span name, int columns);

/* Appends `name` after the steps up to `last`, short of the cut. */
void shorten_to(struct buffer *out, struct span name, enum shortening last);

/* The forms of a name, from the longest on. Starts as all zeros, and can be begun again. */
struct forms {
    struct span text; /* lasts until the next */
    enum shortening step;
    bool parsed;
    bool tidied; /* so the first form is spelled otherwise than the name */
    struct buffer buffers[2];
};

void forms_begin(struct forms *forms, struct span name);

/* False after SHORT_METHOD, and for a name that can only be cut. */
bool forms_next(struct forms *forms);

void forms_free(struct forms *forms);

#endif
