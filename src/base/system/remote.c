#include "base/system/remote.h"

#include <sys/uio.h>

bool remote_read(pid_t pid, uint64_t address, void *out, size_t size)
{
    struct iovec from = {remote_pointer(address), size};
    return address &&
           process_vm_readv(pid, &(struct iovec){out, size}, 1, &from, 1, 0) == (ssize_t)size;
}

uint64_t remote_word(pid_t pid, uint64_t address)
{
    uint64_t word = 0;
    return remote_read(pid, address, &word, sizeof word) ? word : 0;
}
