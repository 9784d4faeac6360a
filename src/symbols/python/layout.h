/* Where each version of CPython keeps what is read of it. The offsets hold for 64-bit processors.
 */
#ifndef NCFLAME_SYMBOLS_PYTHON_LAYOUT_H
#define NCFLAME_SYMBOLS_PYTHON_LAYOUT_H

#include <stdint.h>

enum {
    OLDEST_PYTHON = 8, /* versions go by the number after "3." */
    NEWEST_PYTHON = 14,
    /* From here on, calls between Python functions share one native frame of the evaluator. */
    PYTHON_INLINES_CALLS = 11,
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_HEAD = 256, /* more than is read of any object */
};

/* tests/cli/test_python_versions.py names the member that each stands for. 0 may mean none. */
struct python_layout {
    uint16_t version;
    uint16_t runtime_interpreters;
    uint16_t interpreter_next;
    uint16_t interpreter_threads;
    uint16_t thread_frame; /* for 3.11 and 3.12, that leads to a cframe */
    uint16_t thread_id;
    uint16_t thread_native_id;
    uint16_t cframe_frame;
    uint16_t cframe_previous;
    uint16_t frame_previous;
    uint16_t frame_code;
    uint16_t frame_instruction;
    uint16_t frame_entry;
    uint16_t code_name;
    uint16_t code_plain_name; /* if that is the qualified one */
    uint16_t code_file;
    uint16_t code_first_line;
    uint16_t code_lines;
    uint16_t code_constants;
    uint16_t code_instructions;
    uint16_t ascii_text;
    uint16_t wide_text;
    /* Where the runtime's own table of offsets has one that may move between releases. */
    uint16_t table_threads;
};

/* NULL for a version that is not known. */
const struct python_layout *python_layout_of(unsigned version);

#endif
