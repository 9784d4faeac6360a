ARFLAGS = cr
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src \
	$(CURSES_CFLAGS) $(PCRE2_CFLAGS) $(ZLIB_CFLAGS) $(ZSTD_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS)
LDADD = src/libncflame.a $(CURSES_LIBS) $(PCRE2_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS)

bin_PROGRAMS = ncflame
ncflame_SOURCES = src/cli/main.c

# Everything but main(), so that the tests can link it.
include src/sources.am
noinst_LIBRARIES = src/libncflame.a
src_libncflame_a_SOURCES = $(library_sources)

EXTRA_DIST = LICENSE

include data/data.am
include tests/tests.am
