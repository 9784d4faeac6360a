/* Setters, which check and store the values of options; see `apply` in option_entry.h. */
#ifndef NCFLAME_CLI_VALUES_H
#define NCFLAME_CLI_VALUES_H

#include "cli/option_entry.h"

typedef bool option_setter(const struct option_entry *option, struct request *request,
                           const char *value, struct error *error);

/* These set the option's field. */
option_setter set_flag;
option_setter set_text;
option_setter set_pattern;
option_setter set_path;     /* of a folder if the parameter is set, otherwise of a file */
option_setter set_count;    /* as text */
option_setter set_constant; /* an enum, to the parameter */
option_setter set_choice;   /* an enum, to the index of the value */
option_setter set_integer;  /* an int, to at least the parameter */

option_setter set_positive; /* a double, to at most the parameter if there is one */

/* Adds the step that the parameter names. */
option_setter add_step;

/* The parameter says whether what matches is the user's own. */
option_setter add_own_rule;

option_setter set_format;
option_setter set_weights;
option_setter set_all_marks;
option_setter set_colors;
option_setter set_order;
option_setter set_view;
option_setter set_min_width;
option_setter set_background;
option_setter set_time; /* the parameter says whether "rest" is allowed */
option_setter set_cpus;
option_setter set_normalization;
option_setter set_fail_above;
option_setter set_heap;
option_setter set_memory;
option_setter set_unknown;
option_setter add_base;
option_setter add_event;
option_setter add_source_map;

const char *format_choice(size_t index);
const char *weights_choice(size_t index);
const char *colors_choice(size_t index);
const char *sort_choice(size_t index);
const char *unknown_choice(size_t index);

#endif
