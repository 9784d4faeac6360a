/* Inputs that measure time in different units are brought to one, so that they add and compare. */
#ifndef NCFLAME_MODEL_TIME_UNITS_H
#define NCFLAME_MODEL_TIME_UNITS_H

#include "model/builder.h"

/*
 * Call it when an input is complete. If that disagrees with the one before, all times are converted
 * to the finest unit among them. Fails, and changes nothing, if a total would pass MAX_WEIGHT.
 */
bool time_units_reconcile(struct builder *builder, struct error *error);

#endif
