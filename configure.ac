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
PKG_PROG_PKG_CONFIG

dnl NCFLAME_FIND(PREFIX, MODULES, HEADER, LIBS): sets $found, PREFIX_CFLAGS and PREFIX_LIBS.
m4_define([NCFLAME_FIND], [m4_ifval([$2],
    [PKG_CHECK_MODULES([$1], [$2], [found=yes], [found=no])],
    [AC_CHECK_HEADER([$3], [found=yes $1_LIBS="$4"], [found=no])
     AC_SUBST([$1_CFLAGS])
     AC_SUBST([$1_LIBS])])])

dnl The arguments are explained in data/libraries.m4.
m4_define([NCFLAME_LIBRARY], [
    m4_pushdef([PREFIX], m4_toupper([$1]))
    m4_if([$2], [required], [with_$1=yes],
        [AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $3])])])
    found=no
    AS_IF([test "$with_$1" != no], [NCFLAME_FIND(PREFIX, [$5], [$6], [$7])])
    missing="m4_default([$5], [$6]) was not found; it is needed for $3 (Debian: $4)"
    AS_IF([test $found = yes], [
            AC_DEFINE([HAVE_]PREFIX, [1])
            m4_if([$2], [tests], [], [
                LIBRARY_CFLAGS="$LIBRARY_CFLAGS $PREFIX[]_CFLAGS"
                LIBRARY_LIBS="$LIBRARY_LIBS $PREFIX[]_LIBS"])],
        [test "$with_$1" = yes], [AC_MSG_ERROR([$missing])],
        [test "$with_$1" != no], [AC_MSG_WARN([$missing])])
    m4_if([$2], [optional], [AS_IF([test $found = yes],
        [parts="${parts}with $1, for $3\\n"],
        [parts="${parts}without $1, for $3 (Debian: $4)\\n"])])
    AM_CONDITIONAL([HAVE_]PREFIX, [test $found = yes])
    m4_popdef([PREFIX])])

AC_SUBST([LIBRARY_CFLAGS], [""])
AC_SUBST([LIBRARY_LIBS], [""])
parts=
m4_include([data/libraries.m4])
AC_DEFINE_UNQUOTED([OPTIONAL_PARTS], ["$parts"])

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
