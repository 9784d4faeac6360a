#include "formats/format.h"

/*
 * The first that is sure wins. jfr print can quote thread dumps, bpftrace can imitate perf's
 * frames, and folded stacks come last because lines of many other formats end in a number too.
 */
/* clang-format off */
static const struct format *const formats[] = {
    &jfr_format,
    &cprofile_format,
    &pprof_format,
    &pprof_raw_format,
    &callgrind_format,
    &jfr_text_format,
    &jstack_format,
    &sample_format,
    &bpftrace_format,
    &bcc_format,
    &dtrace_format,
    &perf_format,
    &folded_format,
    &diff_format,
    NULL,
};
/* clang-format on */

const struct format *format_at(size_t index)
{
    return formats[index];
}

void format_list(struct buffer *out)
{
    for (size_t i = 0; formats[i]; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", formats[i]->name);
}
