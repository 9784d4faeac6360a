#include "query/evidence/diagnostics.h"

#include "base/number.h"

const char *evidence_text(struct evidence *evidence, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *kept = arena_vprintf(&evidence->texts, format, arguments);
    va_end(arguments);
    return kept;
}

void evidence_add_share(struct evidence *evidence, struct diagnostic diagnostic)
{
    diagnostic.brief = evidence_text(evidence, "%s %s", format_brief_share(diagnostic.share).text,
                                     diagnostic.brief);
    diagnostic.finding =
        evidence_text(evidence, "%s %s", format_share(diagnostic.share).text, diagnostic.finding);
    diagnostic.harm *= diagnostic.share;
    ARRAY_PUSH(evidence->diagnostics, diagnostic);
}
