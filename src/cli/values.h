/* The ways in which options store their values; see `apply` in options.h. */
#ifndef NCFLAME_CLI_VALUES_H
#define NCFLAME_CLI_VALUES_H

#include "cli/options.h"

typedef bool applier(const struct option *option, struct request *request, const char *value,
                     struct error *error);

/* These set the option's field. */
applier set_flag;
applier set_text;
applier set_pattern;
applier set_constant; /* an enum, to the parameter */
applier set_choice;   /* an enum, to the index of the value */
applier set_integer;  /* an int, to at least the parameter */

applier set_positive; /* a double, to at most the parameter if there is one */

/* Adds the step that the parameter names. */
applier add_step;

applier set_format;
applier set_weights;
applier set_all_marks;
applier set_colors;
applier set_order;
applier set_min_width;
applier set_background;
applier set_time; /* the parameter says whether "rest" is allowed */
applier set_cpus;
applier set_normalization;
applier set_gate;
applier set_memory;
applier add_base;

const char *format_choice(size_t index);
const char *weights_choice(size_t index);
const char *colors_choice(size_t index);
const char *sort_choice(size_t index);

#endif
