"""BCC's profile, offcputime, stackcount and offwaketime."""

import json

from harness import text_format

SAMPLING = "Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.\n"
OFF_CPU = "Tracing off-CPU time (us) of all threads by kernel stack for 5 secs.\n"


def record(*lines: str, value: int = 1) -> str:
    return "".join(f"    {line}\n" for line in lines) + f"        {value}\n\n"


class Bcc(text_format.TextFormatTest):
    FORMAT = "bcc"
    TEXT = (
        SAMPLING
        + "^C\n"
        + record("walk", "[unknown]", "-                arm; (2) (41)", value=3)
        + record("vfs_read", "ksys_read", "--", "read", "main", "-                robot (42)")
        + record("walk", "[unknown]", "-                arm; (2) (43)", value=4)
    )
    STACKS = ["arm: (2);[unknown];walk 7", "robot;main;read;ksys_read;vfs_read 1"]
    CUT_AFTER = "    read\n"

    def test_the_depth_limit(self) -> None:
        self.assert_depth_limit(lambda depth: SAMPLING + record(*["f"] * (depth - 1), "- a (1)"))

    def test_naming_options(self) -> None:
        self.assertEqual(
            self.fold(self.TEXT, "--no-comm", "--kernel"),
            ["[unknown];walk 7", "main;read;ksys_read_[k];vfs_read_[k] 1"],
        )
        self.assertIn("arm: (2)-43;[unknown];walk 4", self.fold(self.TEXT, "--pid"))

    def test_the_kernel_is_found_without_a_divider(self) -> None:
        text = record("vfs_read", "entry_SYSCALL_64", "read", "- robot (1)")
        self.assertEqual(
            self.fold(text, "--kernel"), ["robot;read;entry_SYSCALL_64_[k];vfs_read_[k] 1"]
        )

    def test_addresses_offsets_and_modules_go(self) -> None:
        frames = [
            "0xffffffff81000010 vfs_read+0x10",
            "#1  0x00007f0000001000 read+0xd (libc.so.6+0x1000)",
            "401a2b           add (int)",
            "add (int)",
        ]
        self.assertEqual(self.fold(record(*frames)), ["add (int);add (int);read;vfs_read 1"])

    def test_waiting_is_named_as_such(self) -> None:
        for text in [
            OFF_CPU + record("schedule", "- robot (1)", value=1500),
            record("bpf_prog_12ab_sched_switch", "schedule", "- robot (1)", value=1500),
        ]:
            self.assertRegex(self.output("print", stdin=text), "off-cpu .* 1.50 ms")

    def test_early_offcputime_has_a_bare_process(self) -> None:
        self.assertEqual(self.fold(OFF_CPU + record("schedule", "dd"), "--no-comm"), ["schedule 1"])

    def test_stackcount(self) -> None:
        text = 'Tracing 1 functions for "f"... Hit Ctrl-C to end.\n\n12:00:01\n'
        text += "  f\n  main\n    robot [41]\n    3\n\nDetaching...\n"
        self.assertEqual(self.fold(text), ["robot;main;f 3"])
        self.assertIn("3 calls", self.output("print", stdin=text))

    def test_offwaketime(self) -> None:
        text = "Tracing blocked time (us) by kernel off-CPU and waker stack for 1 secs.\n"
        text += record("waker:   motor 40", "wake", "--    --", "schedule", "target:  robot 41")
        self.assertEqual(self.fold(text), ["robot;schedule;--;wake;motor 1"])

    def test_lost_stacks_are_reported(self) -> None:
        text = self.TEXT + "WARNING: 2 stack traces could not be displayed.\n"
        self.assertEqual(self.stacks(text, warning="2 stack traces"), self.STACKS)

    def test_indented_json_is_not_taken(self) -> None:
        for indent in [2, 4]:
            text = json.dumps({"name": "a", "samples": [3], "unit": "b"}, indent=indent)
            self.assert_fails(self.ncflame("fold", stdin=text), "this is JSON")

    def test_folded_stacks_under_a_banner(self) -> None:
        lines = ["robot;main 2", "robot;main;f 3"]
        self.assertEqual(self.stacks(SAMPLING + "\n".join(lines), warning="line 1"), lines)
