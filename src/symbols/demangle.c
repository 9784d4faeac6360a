#include "symbols/demangle.h"

#include <stdlib.h>

#ifdef HAVE_IBERTY
#define HAVE_DECL_BASENAME 1 /* or its header would declare that function differently */
#include <libiberty/demangle.h>

/* C++ and Rust. */
static char *demangle(const char *symbol)
{
    return symbol[0] == '_' && is_one_of(symbol[1], "ZRG") ? cplus_demangle(symbol, DMGL_NO_OPTS)
                                                           : NULL;
}
#else
static char *demangle(const char *symbol)
{
    (void)symbol;
    return NULL;
}
#endif

/* "Lorg/Box;fill(I)V", as `perf inject --jit` writes it, is "org.Box.fill". */
static bool append_java(struct buffer *out, struct span symbol)
{
    size_t parameters = span_find_byte(symbol, '(');
    symbol = span_head(symbol, parameters);
    if (parameters == NOT_FOUND || !span_drop_prefix(&symbol, "L") || !span_contains(symbol, ";"))
        return false;
    for (size_t i = 0; i < symbol.length; i++)
        buffer_append(out, is_one_of(symbol.data[i], "/;") ? SPAN(".")
                                                           : span_head(span_from(symbol, i), 1));
    return true;
}

/* "camlList__map_12" is "List.map_12", and "$2b" in it is "+". */
static bool append_ocaml(struct buffer *out, struct span symbol)
{
    if (!span_drop_prefix(&symbol, "caml") || symbol.length == 0 || symbol.data[0] < 'A' ||
        symbol.data[0] > 'Z')
        return false;
    for (uint64_t byte = 0; symbol.length;) {
        if (span_drop_prefix(&symbol, "__")) {
            buffer_add_byte(out, '.');
        } else if (symbol.length >= 3 && symbol.data[0] == '$' &&
                   span_hex_to_u64((struct span){symbol.data + 1, 2}, &byte)) {
            buffer_add_byte(out, (char)byte);
            symbol = span_from(symbol, 3);
        } else {
            buffer_add_byte(out, symbol.data[0]);
            symbol = span_from(symbol, 1);
        }
    }
    return true;
}

void demangle_append(struct buffer *out, const char *symbol)
{
    char *plain = demangle(symbol);
    if (plain || !(append_java(out, span_of(symbol)) || append_ocaml(out, span_of(symbol))))
        buffer_add(out, plain ? plain : symbol);
    free(plain);
}
