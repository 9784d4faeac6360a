/* Where the source of a Java method lies, below the root of its packages. */
#ifndef NCFLAME_FORMATS_JAVA_SOURCE_H
#define NCFLAME_FORMATS_JAVA_SOURCE_H

#include "formats/context.h"

/*
 * The location of a line in "org.demo.App$Inner.run": in "org/demo/" and then `file` or, if that is
 * empty, "App.java". NO_LOCATION for a line that is not positive, as in a native method.
 */
uint32_t java_location(struct reader_context *context, struct span method, struct span file,
                       uint64_t line);

#endif
