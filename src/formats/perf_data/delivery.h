/* Records in the order of time: applies them to the tasks, and makes samples and waits of them. */
#ifndef NCFLAME_FORMATS_PERF_DATA_DELIVERY_H
#define NCFLAME_FORMATS_PERF_DATA_DELIVERY_H

#include "formats/perf_data/session.h"

/* Carries out up to `most` of the records that are due. On failure, the context has the error. */
bool delivery_run(struct session *session, size_t most);

/* After the last record has been delivered. */
bool delivery_finish(struct session *session);

#endif
