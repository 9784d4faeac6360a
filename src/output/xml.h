#ifndef NCFLAME_OUTPUT_XML_H
#define NCFLAME_OUTPUT_XML_H

#include "base/buffer.h"

/*
 * Appends any bytes as text that is safe in an element and in an attribute with double quotes.
 * What XML cannot hold, and what would reorder the text around it, becomes "\xNN".
 */
void xml_append(struct buffer *out, struct span text);

/* Appends ` name="value"`. */
void xml_attribute(struct buffer *out, const char *name, struct span value);

#endif
