/* Makes up the records of threads and mappings that the kernel does not send. A time of 0 stands
 * for what was there before the recording. */
#ifndef NCFLAME_RECORD_SAMPLERS_TASK_RECORDS_H
#define NCFLAME_RECORD_SAMPLERS_TASK_RECORDS_H

#include "record/samplers/sample_stream.h"

void describe_thread(struct sample_stream *stream, struct thread_id thread, const char *name,
                     int64_t time);
void describe_exit(struct sample_stream *stream, struct thread_id thread, int64_t time);
void describe_switch(struct sample_stream *stream, struct thread_id thread, bool out, int64_t time);

/* Its code, apart from what `known` holds of an earlier call. That is then brought up to date. */
void describe_mappings(struct sample_stream *stream, struct thread_id thread, struct buffer *known,
                       int64_t time);

/* Its threads and its code, as they are now. The time 0 is before the recording. */
void describe_process(struct sample_stream *stream, pid_t pid, int64_t time);

/* With its modules. False if it hides its addresses. */
bool describe_kernel(struct sample_stream *stream);

#endif
