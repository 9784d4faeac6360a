#include "record/heap/preload.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/system/descriptor.h"
#include "symbols/elf_symbols.h"
#include "symbols/unwinding/cfi.h"

#define FAULTS "'ncflame record -e page-faults -c 16' shows where its memory is first touched"

/* As execvp() finds it. */
static void open_program(struct elf_file *file, const char *program)
{
    const char *folders = getenv("PATH");
    struct span rest = span_of(folders ? folders : "/bin:/usr/bin");
    struct buffer path = {0};
    buffer_add(&path, program);
    while (!strchr(program, '/') && rest.length) {
        struct span folder = span_take_field(&rest, ':');
        path.length = 0;
        buffer_printf(&path, "%.*s/%s", SPAN_ARGS(folder.length ? folder : SPAN(".")), program);
        if (access(buffer_string(&path), X_OK) == 0)
            break;
    }
    elf_file_open(file, buffer_string(&path));
    buffer_free(&path);
}

static bool has_loader(const struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

static uint16_t own_machine(void)
{
    Elf64_Ehdr header;
    memcpy(&header, shim_image, sizeof header);
    return header.e_machine;
}

static bool changes_user(const struct stat *status)
{
    return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
           (status->st_mode & S_ISGID && status->st_gid != getgid());
}

/* NULL if nothing speaks against it, as for a script. */
static const char *obstacle_in(const struct elf_file *file)
{
    if (!file->elf)
        return NULL;
    if (elf_file_is_go(file))
        return "is a Go program, which has a heap of its own; write a profile with runtime/pprof, "
               "and open that";
    if (!has_loader(file))
        return "is static, so it loads no library; link it dynamically. Otherwise " FAULTS;
    if (changes_user(&file->status))
        return "is setuid or setgid, so it loads no other library; record a plain copy of it";
    if (file->machine != own_machine())
        return "is for another processor than ncflame; " FAULTS;
    struct span names = elf_section_bytes(elf_file_section(file, ".dynstr", NULL));
    if (elf_symbols_export(file, "malloc").st_value || span_contains(names, "libasan.so") ||
        span_contains(names, "libtsan.so") || span_contains(names, "liblsan.so"))
        return "has a malloc of its own, or a sanitizer's; build it with a shared allocator. "
               "Otherwise " FAULTS;
    return NULL;
}

bool preload_prepare(struct preload *preload, const char *program, struct error *error)
{
    struct elf_file file = {0};
    struct stat status;
    if (own_machine() != EM_X86_64 && own_machine() != EM_AARCH64)
        return FAIL(error, "--heap works only on x86-64 and aarch64; " FAULTS);
    open_program(&file, program);
    const char *obstacle = obstacle_in(&file);
    elf_file_close(&file);
    if (obstacle)
        return FAIL(error, "--heap: %s %s", program, obstacle);

    preload->fd = memfd_create("ncflame-heap", MFD_CLOEXEC);
    if (!write_all(preload->fd, (struct span){shim_image, shim_image_size}) ||
        fstat(preload->fd, &status) != 0 ||
        getrandom(&preload->socket, sizeof preload->socket, 0) < 0 ||
        getrandom(&preload->token, sizeof preload->token, 0) < 0)
        return FAIL(error, "cannot prepare the library for --heap: %s", strerror(errno));
    preload->inode = status.st_ino;
    snprintf(preload->path, sizeof preload->path, "/proc/%d/fd/%d", getpid(), preload->fd);
    return true;
}

/* It comes first, so that an allocator that is preloaded too is the next. */
void preload_export(const struct preload *preload, uint64_t period)
{
    struct buffer text = {0};
    const char *others = getenv("LD_PRELOAD");
    buffer_printf(&text, "%s%s%s", preload->path, others ? ":" : "", others ? others : "");
    setenv("LD_PRELOAD", buffer_string(&text), true);
    text.length = 0;
    buffer_printf(&text, "%" PRIu64 ",%" PRIu64 ",%" PRIu64, preload->socket, preload->token,
                  period);
    setenv(HEAP_VARIABLE, buffer_string(&text), true);

    /* Or a child that has AddressSanitizer would refuse to run behind the library. */
    others = getenv("ASAN_OPTIONS");
    text.length = 0;
    buffer_printf(&text, "verify_asan_link_order=0%s%s", others ? ":" : "", others ? others : "");
    setenv("ASAN_OPTIONS", buffer_string(&text), true);
    buffer_free(&text);
}
