"""The instructions of a function, and what the Source view says of a line."""

import re
import shutil

from harness.command import NCFLAME
from harness.screen import DETAIL_LINE, ScreenTest

PROGRAM = """#include <string.h>
#include <time.h>
char text[1 << 20];
volatile long sum;
__attribute__((noinline)) void churn(void)
{
    for (int i = 0; i < 200000; i++) sum += i; // a remark
}
int main(int argc, char **argv)
{
    while (clock() < CLOCKS_PER_SEC / 4) {
        churn();
        for (int i = 0; i < 4; i++) memset(text, argc + i, sizeof text - argc), sum += text[9];
    }
}
"""


class Instructions(ScreenTest):
    def record(self, flags: str = "-g", name: str = "app") -> None:
        self.need_part("elfutils")
        self.need_real_processor("there are no perf events")
        self.need("objdump")
        built = self.shell(f"cc -O1 {flags} -o {name} {self.write('app.c', PROGRAM)}")
        self.assertEqual(built.status, 0, built.err)
        self.assertEqual(self.ncflame("record", "-o", f"{name}.data", f"./{name}").status, 0)

    def test_they_stand_among_the_lines_with_jumps_loops_and_calls(self) -> None:
        self.record()
        self.start(f"{NCFLAME} --select main app.data", height=60)
        self.expect_selected("main")
        self.press("A")
        self.expect("just after the slow instruction", "12 churn();", "┌", "└", "→")
        self.expect_match(r"\b(j\w+|b\.\w+) +\w+  loop \d")
        self.expect_match(r"(call|bl) +\w+ churn")
        self.click("churn();")
        self.press("Down", "Enter")
        self.expect("total  churn", "sum += i")
        self.press("Escape")
        self.expect("total  main")
        self.press("A")
        self.expect("#include <time.h>")

    def test_a_loop_leaves_out_the_other_paths_within_its_span(self) -> None:
        self.record()
        start = int(self.shell("nm app | grep ' churn$'").out.split()[0], 16)
        last = int(re.findall(r"(\w+):\s+ret", self.shell("objdump --disassemble=churn --no-show-raw-insn app").out)[0], 16)
        # All the cost lies on the path that returns.
        listing = f"{start:x}: je {last:x}\n{start + 1:x}: nop\n{start + 2:x}: ret\n{last:x}: jmp {start:x}\n"
        (self.folder / self.write("fake", f"#!/bin/sh\nprintf '{listing}'")).chmod(0o755)
        shown = self.output("print", "--view", "source", "--instructions", "--objdump", "./fake", "--select", "churn", "app.data")
        self.assertRegex(shown, r"\d%.* ret\n")
        self.assertNotRegex(shown, r"loop \d\d")

    def test_a_stripped_program_has_them_too(self) -> None:
        self.record("-s")
        self.assertRegex(self.output("print", "--view", "source", "--instructions", "app.data"), r"loop \d\d")

    def test_without_objdump_the_addresses_are_in_order_and_the_package_is_named(self) -> None:
        self.record("-s")
        result = self.execute(["env", "PATH=/none", NCFLAME, "print", "--view", "source", "--instructions", "app.data"])
        self.assertRegex(result.out.replace("\n", ""), "install +binutils-")
        addresses = [int(digits, 16) for digits in re.findall(r"%\W+  ([0-9a-f]{3,})\b", result.out)]
        self.assertEqual(addresses, sorted(addresses))
        self.assertTrue(addresses)
        options = ["print", "--view", "source", "--instructions", "--objdump", shutil.which("objdump"), "app.data"]
        self.assertIn("loop", self.execute(["env", "PATH=/none", NCFLAME, *options]).out)

    def test_a_comparison_shows_both_sides(self) -> None:
        self.record("-g -O0", "old")
        self.record("-g", "new")
        self.start(f"{NCFLAME} diff --view source --instructions --select churn old.data new.data", width=160, height=45)
        self.expect_match(r"before churn.* after churn")
        self.expect_match(r"(?s)loop \d.*loop \d")

    def test_source_has_a_narrow_gutter_dim_comments_and_the_library_call(self) -> None:
        self.record()
        self.start(f"{NCFLAME} --own-code --view source --select main app.data")
        self.expect_match(r"^.{12,16} 9 int main")
        self.assertRegex(self.styled_screen(), "sum \\+= i; (\033[^m]*m)+// a remark")
        self.click("memset(")
        self.expect_match(r"  in \S*(memset|libc)", DETAIL_LINE)
