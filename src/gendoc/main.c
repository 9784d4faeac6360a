#include <stdio.h>

#include "gendoc/manual.h"

int main(int argc, char **argv)
{
    struct span kind = span_of(argc == 2 ? argv[1] : NULL);
    if (span_is(kind, "man")) {
        write_page(&man_markup);
    } else if (span_is(kind, "markdown")) {
        write_page(&markdown_markup);
    } else if (span_is(kind, "bash")) {
        write_bash();
    } else if (span_is(kind, "zsh")) {
        write_zsh();
    } else {
        fputs("Usage: generate man|markdown|bash|zsh\n", stderr);
        return STATUS_USAGE;
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? STATUS_OK : STATUS_FAILED;
}
