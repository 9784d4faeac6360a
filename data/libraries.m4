dnl The libraries that ncflame links, one on each line. configure.ac includes this file, and
dnl libraries.sh reads it for the set-up, the cross build, the fuzzer and clang-tidy.
dnl
dnl NCFLAME_LIBRARY([NAME], [NEED], [PURPOSE], [PACKAGES], [MODULES], [HEADER], [LIBS])
dnl
dnl NAME          A library that is found defines HAVE_NAME, for C and for automake.
dnl NEED          required, optional or tests. The last two get the option --without-NAME.
dnl PURPOSE       For messages; it follows "for".
dnl PACKAGES      Debian's, including those that only a static link needs.
dnl MODULES       For pkg-config.
dnl HEADER, LIBS  Only where MODULES is empty: a header to look for, and the linker's flags.
NCFLAME_LIBRARY([curses], [required], [the browser], [libncurses-dev], [ncursesw >= 6.1])
NCFLAME_LIBRARY([pcre2], [required], [patterns], [libpcre2-dev], [libpcre2-8 >= 10.30])
NCFLAME_LIBRARY([zlib], [optional], [gzip files], [zlib1g-dev], [zlib])
NCFLAME_LIBRARY([zstd], [optional], [zstd files], [libzstd-dev], [libzstd])
NCFLAME_LIBRARY([elfutils], [optional], [reading perf.data without perf], [libdw-dev libelf-dev liblzma-dev libbz2-dev], [libdw >= 0.176 libelf liblzma zlib])
NCFLAME_LIBRARY([deflate], [optional], [reading compressed debug files faster], [libdeflate-dev], [], [libdeflate.h], [-ldeflate])
NCFLAME_LIBRARY([iberty], [optional], [C++ and Rust names in perf.data and pprof], [libiberty-dev], [], [libiberty/demangle.h], [-liberty])
NCFLAME_LIBRARY([yajl], [optional], [V8 and speedscope profiles], [libyajl-dev], [yajl >= 2.1])
NCFLAME_LIBRARY([cmocka], [tests], [the unit tests], [libcmocka-dev], [cmocka])
