#include "base/system/descriptor.h"

#include <errno.h>
#include <unistd.h>

#include "base/macros.h"

bool write_all(int fd, struct span bytes)
{
    while (bytes.length) {
        ssize_t written = write(fd, bytes.data, bytes.length);
        if (written < 0 && errno != EINTR)
            return false;
        bytes = span_from(bytes, (size_t)MAX(written, 0));
    }
    return true;
}
