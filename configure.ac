AC_PREREQ([2.69])
AC_INIT([ncflame], [1.0.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([.aux])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_SEARCH_LIBS([sqrt], [m])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is needed; install it and run autoreconf again])])
PKG_CHECK_MODULES([CURSES], [ncursesw >= 6.1], [],
    [AC_MSG_ERROR([ncursesw 6.1 or later is needed (Debian: libncurses-dev)])])
PKG_CHECK_MODULES([PCRE2], [libpcre2-8 >= 10.30], [],
    [AC_MSG_ERROR([PCRE2 10.30 or later is needed (Debian: libpcre2-dev)])])

dnl NCFLAME_OPTIONAL(PREFIX, NAME, PKG-CONFIG-MODULE, WHAT-IT-READS)
AC_DEFUN([NCFLAME_OPTIONAL], [
    AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do not read $4 files])])
    AS_IF([test "$with_$2" != no], [
        PKG_CHECK_MODULES([$1], [$3], [AC_DEFINE([HAVE_$1], [1])], [
            AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([$3 was not found])],
                [AC_MSG_WARN([$3 was not found, so $4 files will not be read])])])])])
NCFLAME_OPTIONAL([ZLIB], [zlib], [zlib], [gzip])
NCFLAME_OPTIONAL([ZSTD], [zstd], [libzstd], [zstd])

AC_ARG_WITH([cmocka], [AS_HELP_STRING([--without-cmocka], [leave out the unit tests])])
AS_IF([test "$with_cmocka" != no], [
    PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
        [AC_MSG_WARN([cmocka was not found, so 'make check' will leave out the unit tests])])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [turn on strict warnings, as errors])])
WARNINGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [
    WARNINGS="$WARNINGS -Werror -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wcast-qual -Wundef"
    WARNINGS="$WARNINGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wvla"])

dnl gcc 9 forgets that an initializer is designated once it meets a compound literal in it.
AC_MSG_CHECKING([whether $CC wrongly warns of missing initializers])
saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -Werror=missing-field-initializers"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[struct in { int a, b; }; struct out { struct in in; int c; };]],
        [[return (struct out){.in = ((struct in){1, 2})}.c;]])],
    [AC_MSG_RESULT([no])],
    [AC_MSG_RESULT([yes])
     WARNINGS="$WARNINGS -Wno-missing-field-initializers"])
CFLAGS=$saved_CFLAGS
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
