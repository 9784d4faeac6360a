"""Two builds of a program, for `ncflame bench`."""

from harness.command import CommandTest

# It spins by its own CPU clock, so a busy machine changes no amount.
SOURCE = r"""
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
static volatile long sink;
#define SPIN(ms) for (clock_t end = clock() + (ms) * 1000; clock() < end;) for (int i = 0; i < 50000; i++) sink++
void steady(void) { SPIN(10); }
void varied(void) { SPIN(VARIED); }
void nap(int ms) { usleep(ms * 1000); }
int main(int argc, char **argv)
{
    steady();
    varied();
    if (argc > 1)
        nap(atoi(argv[1]));
    if (argc > 2)
        memset(malloc(atoi(argv[2]) << 20), 1, atoi(argv[2]) << 20);
}
"""

VARIED_LINE = SOURCE.split("\n").index("void varied(void) { SPIN(VARIED); }") + 1


def build_two(test: CommandTest, old: str = "old", new: str = "new") -> None:
    """`varied` takes 10 ms in the old build and 50 ms in the new, beside 10 ms of `steady`."""
    test.need("cc")
    test.need_part("elfutils")
    test.need_real_processor("it records")
    test.write("work.c", SOURCE)
    for name, ms in ((old, 10), (new, 50)):
        (test.folder / name).parent.mkdir(exist_ok=True)
        built = test.execute(["cc", "-g", "-fno-builtin", f"-DVARIED={ms}", "-o", name, "work.c"])
        test.assertEqual(built.status, 0, built.err)
