/* The field numbers of pprof's profile.proto, and the names that an export uses (doc/export.md). */
#ifndef NCFLAME_FORMATS_PPROF_SCHEMA_H
#define NCFLAME_FORMATS_PPROF_SCHEMA_H

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DROP_FRAMES = 7,
    PROFILE_KEEP_FRAMES = 8,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATION = 1,
    SAMPLE_VALUE = 2,
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    LABEL_NUMBER = 3,
    LABEL_UNIT = 4,

    MAPPING_ID = 1,
    MAPPING_START = 2,
    MAPPING_LIMIT = 3,
    MAPPING_OFFSET = 4,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7, /* then files, lines and inlined frames */
    MAPPING_HAS_INLINES = 10,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
};

/* An export has two sample types for each event. */
enum {
    COLUMN_COUNT,
    COLUMN_WEIGHT,
    EVENT_COLUMNS,
};

#define KEY_TIME "timestamp_ns"
#define KEY_PID "pid"
#define KEY_TID "tid"
#define KEY_THREAD "thread_comm"
#define KEY_CPU "cpu"
#define KEY_STATE "state"
#define KEY_RUN_QUEUE "run_queue_ns"
#define KEY_BLOCK_BYTES "block_bytes"
#define KEY_BLOCK_OBJECTS "block_objects"
#define KEY_FREED "freed_ns"
#define KEY_ABANDONED "abandoned_ns"

/* The state of a sample without weight, which is the waker of the wait before it. */
#define STATE_OF_WAKER "waking"

#endif
