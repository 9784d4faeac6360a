/*
 * Keeps inputs away from the machine's files. The linker sends the two functions that open them
 * here, where a path leads to the file in files/ that has its last part as a name.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "base/system/descriptor.h"
#include "base/system/file.h"
#include "targets.h"

int real_open(const char *path, struct stat *status) __asm__("__real_file_open_regular");
int confined_open(const char *path, struct stat *status) __asm__("__wrap_file_open_regular");
bool confined_read(const char *path, struct buffer *out, size_t most) __asm__("__wrap_file_read");

static int redirected = -1;

void files_redirect(int fd)
{
    redirected = fd;
}

int confined_open(const char *path, struct stat *status)
{
    if (redirected >= 0)
        return fstat(redirected, status) == 0 ? dup(redirected) : -1;
    const char *folder = getenv("FUZZ_FILES");
    folder = folder ? folder : "tests/fuzz/files";
    require(access(folder, F_OK) == 0, "FUZZ_FILES names the folder tests/fuzz/files");
    struct buffer own = {0};
    buffer_printf(&own, "%s/%.*s", folder, SPAN_ARGS(span_basename(span_of(path))));
    int fd = real_open(buffer_string(&own), status);
    buffer_free(&own);
    return fd;
}

bool confined_read(const char *path, struct buffer *out, size_t most)
{
    struct stat status;
    int fd = confined_open(path, &status);
    out->length = 0;
    if (fd < 0)
        return false;
    file_read_rest(fd, out, most);
    close(fd);
    return true;
}

int file_in_memory(struct span bytes)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    require(fd >= 0 && write_all(fd, bytes) && lseek(fd, 0, SEEK_SET) == 0, "a file can be made");
    return fd;
}
