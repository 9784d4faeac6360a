/* Runs a command as root without CAP_SYS_ADMIN, as in a container. */
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN) == 0)
        execvp(argv[1], argv + 1);
    return 2;
}
