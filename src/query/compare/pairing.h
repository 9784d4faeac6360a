/* Makes frames of two runs match although ids, addresses, builds or programs' names differ. */
#ifndef NCFLAME_QUERY_COMPARE_PAIRING_H
#define NCFLAME_QUERY_COMPARE_PAIRING_H

#include "query/reshape.h"
#include "query/selection.h"

/* Replaces each hexadecimal address in a name with "0x...", as difffolded.pl -s does. */
void pairing_strip_hex(struct shape *shape);

/* Ignores ids, hashes and compiler suffixes, and pairs the two sides' programs. */
void pairing_apply(struct shape *shape, const struct selection *selection);

#endif
