#include "record/heap/arrivals.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

int arrivals_listen(const struct preload *preload)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + sizeof preload->socket;
    memcpy(address.sun_path + 1, &preload->socket, sizeof preload->socket);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool ok = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 &&
              bind(fd, (const struct sockaddr *)&address, size) == 0;
    return ok ? fd : -1;
}

/* One that could shrink would bring SIGBUS. */
static struct heap_ring *map_ring(int fd)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) != 0 ||
        status.st_size != sizeof(struct heap_ring))
        return NULL;
    void *ring = mmap(NULL, sizeof(struct heap_ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

/* Any local user can send to the socket, but only the command knows the token. */
bool arrivals_next(int fd, const struct preload *preload, struct arrival *arrival)
{
    uint64_t token = 0;
    struct ucred sender = {0};
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof sender) + CMSG_LEN(sizeof fd)]; /* for one descriptor only */
    } control;
    struct msghdr message = {.msg_iov = &(struct iovec){&token, sizeof token},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control.room};
    if (recvmsg(fd, &message, MSG_CMSG_CLOEXEC) < 0)
        return false;
    int memory = -1;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
        else if (part->cmsg_type == SCM_RIGHTS)
            memcpy(&memory, CMSG_DATA(part), sizeof memory);
    }
    *arrival = (struct arrival){sender.pid, token == preload->token ? map_ring(memory) : NULL};
    if (memory >= 0)
        close(memory);
    return true;
}
