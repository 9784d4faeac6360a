/*
 * The layout of perf.data. See include/uapi/linux/perf_event.h and
 * tools/perf/Documentation/perf.data-file-format.txt in Linux. The system's own header is not used,
 * as a recording may be newer than it.
 */
#ifndef NCFLAME_FORMATS_PERF_DATA_LAYOUT_H
#define NCFLAME_FORMATS_PERF_DATA_LAYOUT_H

#include "base/span.h"
#include "base/system/file_gap.h"

#define PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */
#define PERF_STREAM_HEADER_SIZE 16U
#define PERF_FEATURES 256U

struct perf_section {
    uint64_t offset;
    uint64_t size;
};

/* A stream has only the first two fields. */
struct perf_file_header {
    uint64_t magic;
    uint64_t size;
    uint64_t attribute_size; /* with the section of ids that follows each */
    struct perf_section attributes;
    struct perf_section data; /* of size 0 until perf has finished */
    struct perf_section event_types;
    uint64_t
        features[PERF_FEATURES / 64]; /* each bit has a section, listed in order after the data */
};

struct perf_record_header {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
};

enum perf_record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_THROTTLE = 5,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_SWITCH = 14,
    RECORD_SWITCH_CPU_WIDE = 15,
    RECORD_KSYMBOL = 17,
    RECORD_CALLCHAIN_DEFERRED = 22,
    /* perf's own. */
    RECORD_ATTRIBUTES = 64,
    RECORD_EVENT_TYPE = 65,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_THREAD_MAP = 73,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

/* A record's `misc`. Its upper bits mean different things for different types. */
enum {
    MISC_MODE = 7,
    MODE_UNKNOWN = 0,
    MODE_KERNEL = 1,
    MODE_USER = 2,
    MODE_HYPERVISOR = 3, /* those from here on are not the host's own code */
    /* In a sample, where perf has no use for them: see below. */
    MISC_PYTHON_CHAIN = 1 << 11,
    MISC_OWN_CHAIN = 1 << 12,
    MISC_MMAP_DATA = 1 << 13,
    MISC_FORK_IS_SYNTHETIC = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_EXACT_IP = 1 << 14,
    MISC_SWITCH_PREEMPTED = 1 << 14,
    MISC_MMAP_HAS_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
    MISC_LOST_TO_FILTER = 1 << 15,
};

enum perf_feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_COMMAND = 11,
    FEATURE_EVENTS = 12,
    FEATURE_AUXTRACE = 18,
    FEATURE_SAMPLE_TIMES = 21,
    FEATURE_FOLDER = 24,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_SIMPLEPERF_FACTS = 129,
};

/* The start of struct perf_event_attr. An older one is shorter, and its other fields are 0. */
struct perf_attributes {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t period; /* or frequency */
    uint64_t fields; /* of a sample */
    uint64_t read_format;
    uint64_t flags;
    uint64_t unused[3];
    uint64_t branch_fields;
    uint64_t user_registers;
    uint32_t user_stack_size;
};

enum perf_event_kind {
    TYPE_HARDWARE,
    TYPE_SOFTWARE,
    TYPE_TRACEPOINT,
    TYPE_CACHE,
    TYPE_RAW,
};

/* Values of `config`. */
enum {
    HARDWARE_CYCLES = 0,
    SOFTWARE_CPU_CLOCK = 0,
    SOFTWARE_TASK_CLOCK = 1,
};

enum {

    FLAG_INHERIT = 1 << 1,
    FLAG_NO_USER = 1 << 4,
    FLAG_NO_KERNEL = 1 << 5,
    FLAG_FREQUENCY = 1 << 10,
    FLAG_ENABLE_ON_EXEC = 1 << 12,
    FLAG_SAMPLE_ID_ALL = 1 << 18,
    FLAG_NO_USER_CHAIN = 1 << 22,
    FLAG_CHOSEN_CLOCK = 1 << 25,
    FLAG_SWITCHES = 1 << 26,

    FIELD_IP = 1 << 0,
    FIELD_TID = 1 << 1,
    FIELD_TIME = 1 << 2,
    FIELD_ADDRESS = 1 << 3,
    FIELD_READ = 1 << 4,
    FIELD_CALLCHAIN = 1 << 5,
    FIELD_ID = 1 << 6,
    FIELD_CPU = 1 << 7,
    FIELD_PERIOD = 1 << 8,
    FIELD_STREAM_ID = 1 << 9,
    FIELD_RAW = 1 << 10,
    FIELD_BRANCHES = 1 << 11,
    FIELD_USER_REGISTERS = 1 << 12,
    FIELD_USER_STACK = 1 << 13,
    FIELD_IDENTIFIER = 1 << 16,
    KNOWN_FIELDS = (1 << 25) - 1, /* those not named here come after the stack */

    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,

    BRANCH_CALL_STACK = 1 << 11,
    BRANCH_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19,

    REGISTERS_ABI_32 = 1,
};

/* Values in a call chain that are no addresses, but tell whose the next ones are. */
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_GUEST ((uint64_t)-2048)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)
#define FIRST_CONTEXT ((uint64_t)-4095)

/*
 * Under MISC_OWN_CHAIN the user's part of a chain is what ncflame unwound: an address within each
 * instruction, and no return address. One of these may end it.
 */
enum {
    MARK_UNSAMPLED = 1,
    MARK_OUTGROWN,
    MARK_LOST,
    MARK_STOPPED, /* alone: the thread waits only because the sampler has stopped it */
};

/*
 * Under MISC_PYTHON_CHAIN it has the Python calls instead, from the innermost on, and the copy of
 * the stack is yet to be unwound. From 3.11 on, the calls that share a native frame are followed by
 * an address within that. MARK_OUTGROWN ends a list that is not whole.
 */

struct perf_record {
    struct perf_record_header header;
    struct span bytes;    /* with the header; not aligned */
    uint64_t offset;      /* in its file; of the record that held it, if it was compressed */
    struct file_gap *gap; /* within the room for a sample's stack; or NULL */
    bool was_compressed;
};

/* The word at `index`, which must be there. */
static inline uint64_t word_at(struct span words, size_t index)
{
    uint64_t word = 0;
    memcpy(&word, words.data + index * sizeof word, sizeof word);
    return word;
}

static inline size_t word_count(struct span words)
{
    return words.length / sizeof(uint64_t);
}

#endif
