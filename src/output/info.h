/* What a profile is and what is wrong with it. */
#ifndef NCFLAME_OUTPUT_INFO_H
#define NCFLAME_OUTPUT_INFO_H

#include "output/sink.h"
#include "query/evidence/evidence.h"
#include "render/style.h"

#define INFO_LABEL_WIDTH 13

struct info_row {
    const char *label; /* NULL for text that starts at the margin */
    const char *text;
    enum role role;
};

/* All zeros is the empty report. */
struct info {
    ARRAY(struct info_row) rows;
    struct arena texts;
};

/* A screen shows only the start, so it wants any problems first. */
void info_build(struct info *info, const struct analysis *analysis, const struct evidence *evidence,
                bool problems_first);
void info_free(struct info *info);

void info_write_text(struct sink *sink, const struct analysis *analysis);
void info_write_json(struct sink *sink, const struct analysis *analysis);

#endif
