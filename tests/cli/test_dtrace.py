"""DTrace's stack aggregations."""

from harness import text_format


def record(*frames: str, value: object = 1) -> str:
    return "\n" + "".join(f"{'':14}{frame}\n" for frame in frames) + f"{value:>17}\n"


class DTrace(text_format.TextFormatTest):
    FORMAT = "dtrace"
    TEXT = """\
dtrace: description 'profile-97 ' matched 2 probes
CPU     ID                    FUNCTION:NAME
  1  70001                        :tick-10s

              robot`walk
              robot`main+0x20
               12

              genunix`read+0x2c
              unix`sys_syscall+0x17a

              robot`Arm::operator+(Arm const&, [u8; 4])+0x1c
              0x401000
                7
"""
    STACKS = [
        "0x401000;robot`Arm::operator+(Arm const&, [u8: 4]);unix`sys_syscall;genunix`read 7",
        "robot`main;robot`walk 12",
    ]
    CUT_AFTER = "unix`sys_syscall+0x17a\n"

    def test_the_depth_limit(self) -> None:
        self.assert_depth_limit(lambda depth: record(*["a`f"] * depth))

    def test_no_heading_is_needed(self) -> None:
        self.assertEqual(self.fold(record("a`f+0x1", value=3)), ["a`f 3"])
        self.assertEqual(self.fold(record("0x10", "0x20")), ["0x20;0x10 1"])

    def test_the_kernel_goes_on_top_whichever_key_it_is(self) -> None:
        text = record("a`write", "a`main", "", "zfs`zfs_write", "unix`sys_syscall")
        stack = "a`main;a`write;unix`sys_syscall_[k];zfs`zfs_write_[k] 1"
        self.assertEqual(self.fold(text, "--kernel"), [stack])

    def test_other_keys_become_the_root(self) -> None:
        before = "  robot          41" + record("a`f", "a`main", value=2)
        after = f"{'':14}a`g\n{'':14}a`main\n  motor               5\n"
        self.assertEqual(self.fold(before + after), ["motor;a`main;a`g 5", "robot 41;a`main;a`f 2"])
        self.assertEqual(self.fold(before, "--no-comm"), ["a`main;a`f 2"])

    def test_an_aggregation_without_stacks_is_skipped(self) -> None:
        text = "  sh     3\n  robot  41" + record("a`f") + "\n  sh     9\n"
        self.assertEqual(self.stacks(text, warning="2 unrecognised"), ["robot 41;a`f 1"])

    def test_distributions_and_negative_values_are_skipped(self) -> None:
        rows = "           value  ------------- Distribution ------------- count\n"
        rows += "               1 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@ 3\n"
        text = record("a`slow", value="") + rows + record("a`g", value=-4) + record("a`f")
        self.assertEqual(self.stacks(text, warning="3 unrecognised"), ["a`f 1"])

    def test_overflow(self) -> None:
        text = record("a`f", value=" " + "9" * 20)
        self.assert_fails(self.ncflame("fold", stdin=text), "line 3:", "2^63")

    def test_its_folded_stacks_stay_folded(self) -> None:
        self.assertEqual(self.fold(" a`f;a`g 2\n a`f;a`h 3\n"), [" a`f;a`g 2", " a`f;a`h 3"])
