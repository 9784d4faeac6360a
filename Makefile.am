ARFLAGS = cr
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
LDADD = src/libncflame.a $(LIBRARY_LIBS)

bin_PROGRAMS = ncflame
ncflame_SOURCES = src/cli/main.c

# Everything but main(), so that the tests can link it.
include src/sources.am
noinst_LIBRARIES = src/libncflame.a
src_libncflame_a_SOURCES = $(library_sources)
if HAVE_ELFUTILS
src_libncflame_a_SOURCES += $(elfutils_sources)
endif
if HAVE_YAJL
src_libncflame_a_SOURCES += $(yajl_sources)
endif

# The SVG's script and style are built into the program.
nodist_src_libncflame_a_SOURCES = src/output/svg_assets.c
svg_assets = data/embed.sh data/svg/script.js data/svg/style.css
src/output/svg_assets.c: $(svg_assets)
	$(AM_V_GEN)$(MKDIR_P) src/output && $(SHELL) $(srcdir)/data/embed.sh output/svg_page.h \
		svg_script $(srcdir)/data/svg/script.js svg_style $(srcdir)/data/svg/style.css >$@.new
	$(AM_V_at)mv $@.new $@

CLEANFILES = src/output/svg_assets.c
EXTRA_DIST = LICENSE README.md $(svg_assets)

include data/data.am
include doc/doc.am
include src/gendoc/gendoc.am
include src/record/heap/shim/shim.am
include tests/tests.am
