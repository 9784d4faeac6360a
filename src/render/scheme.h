/* The ways to colour frames. */
#ifndef NCFLAME_RENDER_SCHEME_H
#define NCFLAME_RENDER_SCHEME_H

enum scheme {
    SCHEME_HEAT, /* the function's share of self weight */
    SCHEME_KIND,
    SCHEME_MODULE,

    /* The palettes of flamegraph.pl. */
    SCHEME_HOT,
    SCHEME_JAVA,
    SCHEME_JS,
    SCHEME_PERL,
    SCHEME_MEM,
    SCHEME_IO,
    SCHEME_WAKEUP,
    SCHEME_CHAIN,
    SCHEME_RED,
    SCHEME_GREEN,
    SCHEME_BLUE,
    SCHEME_AQUA,
    SCHEME_YELLOW,
    SCHEME_PURPLE,
    SCHEME_ORANGE,
    SCHEMES,
};

const char *scheme_name(enum scheme scheme);

#endif
