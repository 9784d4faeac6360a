/* Puts Python functions in place of the interpreter's frames, in a stack that was just unwound. */
#ifndef NCFLAME_FORMATS_PERF_DATA_PYTHON_STACKS_H
#define NCFLAME_FORMATS_PERF_DATA_PYTHON_STACKS_H

#include "formats/perf_data/python_sites.h"
#include "formats/perf_data/python_slots.h"

/* A file that the recorder has found to be an interpreter that it can read. */
struct python_file {
    uint8_t version;
    bool is_whole;       /* see python_is_whole_file() */
    struct id_map roles; /* of its offsets */
    struct python_slots *slots;
};

/* A native frame of the stack in hand. */
struct native_frame {
    uint8_t role;
    uint32_t first_call; /* the Python calls that it runs, among `calls` */
    uint32_t call_count;
};

/* All zeros at first. */
struct python_stacks {
    struct python_sites sites;
    struct strings paths;
    ARRAY(struct python_file) files; /* by path */
    struct python_codes codes;
    struct register_list registers; /* of the stack in hand, for the unwinder to fill */
    ARRAY(struct native_frame) frames;
    struct address_list calls;
    struct address_list merged;
};

struct python_sample {
    const struct maps *maps;
    struct thread_state state;
    enum unwind_end end;
    bool has_calls;
    struct span calls;    /* see MISC_PYTHON_CHAIN */
    pid_t pid;            /* if it is being recorded, so that its memory may be read; or 0 */
    struct buffer *notes; /* gets those of new sites; or NULL */
};

/* The recorder's note that a file is such an interpreter. */
void python_append_file_note(struct buffer *out, struct span path, unsigned version);

/* Takes the body of any note. False if it is not about Python. */
bool python_stacks_read_note(struct python_stacks *python, struct span body);

/* Whether the unwinder is to fill `registers`. */
static inline bool python_stacks_are_wanted(const struct python_stacks *python)
{
    return python->files.count > 0;
}

/* Rewrites the addresses, and returns how the stack then ends. */
enum unwind_end python_stacks_merge(struct python_stacks *python,
                                    const struct python_sample *sample,
                                    struct address_list *addresses);

void python_stacks_free(struct python_stacks *python);

#endif
