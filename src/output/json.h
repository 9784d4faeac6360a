/* JSON values. */
#ifndef NCFLAME_OUTPUT_JSON_H
#define NCFLAME_OUTPUT_JSON_H

#include "query/analysis.h"

/* Controls are escaped, so it is safe on a terminal. A byte that is not UTF-8 becomes "\xNN". */
void json_string(struct buffer *out, struct span text);

/* null if `text` is NULL or empty. */
void json_optional(struct buffer *out, const char *text);

/* null if `value` is not finite. */
void json_number(struct buffer *out, double value);

/* Exact, unless it is a mean or normalised. */
void json_amount(struct buffer *out, const struct analysis *analysis, struct costs costs,
                 enum side side);

/* Appends `, "key": `, without the comma at the start of an object. */
void json_key(struct buffer *out, const char *key);

/* Appends ", " unless an array has just begun. */
void json_next(struct buffer *out);

#endif
