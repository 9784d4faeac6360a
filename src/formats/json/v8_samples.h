/* The samples of a V8 profile, which come as two lists, and the time that each one lasts. */
#ifndef NCFLAME_FORMATS_JSON_V8_SAMPLES_H
#define NCFLAME_FORMATS_JSON_V8_SAMPLES_H

#include "model/profile.h"

/* All zeros is the empty list. */
struct v8_samples {
    ARRAY(uint32_t) nodes; /* their ids */
    ARRAY(int64_t) times;  /* in nanoseconds; from the start, unless they are stamps */
    bool has_stamps;

    /* While they are taken. */
    size_t sorted;
    int64_t origin; /* of the times */
    int64_t first;
    int64_t now;
    int64_t end;
};

/* Adds a delta or a stamp, in microseconds. False if that gives a time out of range. */
bool v8_add_time(struct v8_samples *samples, double value, bool is_stamp);

/* Call it once the lists are whole and of one length, with the file's start and end. */
void v8_set_clock(struct v8_samples *samples, double start, double end);

/* Sets the time and the weight. Take each in turn: the order changes, and earlier ones are lost. */
void v8_time_sample(struct v8_samples *samples, size_t index, struct sample *sample);

void v8_samples_free(struct v8_samples *samples);

#endif
