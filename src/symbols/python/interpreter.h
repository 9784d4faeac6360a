/* Recognises CPython in a program or a library, by the symbols that it exports. */
#ifndef NCFLAME_SYMBOLS_PYTHON_INTERPRETER_H
#define NCFLAME_SYMBOLS_PYTHON_INTERPRETER_H

#include "base/error.h"
#include "symbols/binary.h"
#include "symbols/python/layout.h"

#define PYTHON_EVALUATOR "_PyEval_EvalFrameDefault"

struct python_build {
    struct python_layout layout;
    uint64_t runtime; /* the file's address of _PyRuntime */
    /* The evaluator's address in the file and its offset, which tell where the file is mapped. */
    uint64_t code_address;
    uint64_t code_offset;
};

enum python_finding {
    PYTHON_ABSENT,
    PYTHON_UNREADABLE, /* the error says why */
    PYTHON_FOUND,
};

enum python_finding python_find(struct python_build *build, const struct elf_file *file,
                                struct error *error);

/* Whether a file is the interpreter alone, and not a program with one linked into it. */
bool python_is_whole_file(struct span path);

/* Whether the code at an offset is the evaluator's, or the part that a compiler split off. */
bool python_is_evaluator(struct binary *binary, uint64_t offset);

/* Whether it is that of the main function of the garbage collector. */
bool python_is_collector(struct binary *binary, uint64_t offset);

#endif
