"""bpftrace's maps."""

from harness import text_format

KERNEL = "\n    vfs_read+207\n    do_syscall_64+46\n"
USER = "\n    read+13\n    main+90\n"


class Bpftrace(text_format.TextFormatTest):
    FORMAT = "bpftrace"
    TEXT = (
        "Attaching 2 probes...\n^C\n\n"
        "@[, \n    Arm::operator+(int)+4\n    0x401000\n, arm; 1, 2]: 3\n"
        f"@[{KERNEL}, {USER}, robot]: 7\n"
        "@[, , idle]: 2\n"
    )
    STACKS = [
        "arm: 1, 2;0x401000;Arm::operator+(int) 3",
        "idle 2",
        "robot;main;read;do_syscall_64;vfs_read 7",
    ]
    CUT_AFTER = "    read+13\n"

    def test_the_depth_limit(self) -> None:
        self.assert_depth_limit(lambda depth: "@[\n" + "    f+1\n" * (depth - 1) + ", robot]: 1\n")

    def test_keys_in_any_order(self) -> None:
        for keys in [
            f"robot, 41, {KERNEL}, {USER}",
            f"robot, {USER}, 41, {KERNEL}",
            f"{USER}, {KERNEL}, robot, 41",
        ]:
            self.assertEqual(
                self.fold(f"@[{keys}]: 1\n", "--kernel"),
                ["robot, 41;main;read;do_syscall_64_[k];vfs_read_[k] 1"],
            )

    def test_stacks_that_do_not_say_whose_they_are(self) -> None:
        self.assertEqual(self.fold("@[\n    a+1\n, \n    b+1\n]: 1\n"), ["b;a 1"])
        self.assertEqual(self.fold("@[\n    main+1\n, \n    b+1\n]: 1\n"), ["main;b 1"])

    def test_no_comm(self) -> None:
        self.assertEqual(self.fold(f"@[robot, {USER}]: 1\n", "--no-comm"), ["main;read 1"])

    def test_each_map_is_an_event(self) -> None:
        text = f"@bytes[{USER}]: 4096\n@calls[{USER}]: 2\n"
        self.assertEqual(self.stacks(text), ["main;read 4096"])
        self.assertEqual(self.stacks(text, "--event", "@calls"), ["main;read 2"])

    def test_an_empty_stack_may_come_first(self) -> None:
        self.assertEqual(self.fold(f"@[a, ]: 1\n@[a, {USER}]: 2\n"), ["a 1", "a;main;read 2"])

    def test_a_map_without_stacks_is_left_out(self) -> None:
        text = f"@begin[41]: 99\n@n: 3\n@wait[{USER}]: 2\n"
        self.assertEqual(self.stacks(text, warning="@begin"), ["main;read 2"])
        self.assert_fails(self.ncflame("fold", stdin="@[sh]: 3\n"), "no bpftrace map", "kstack")

    def test_a_histogram_is_left_out(self) -> None:
        text = f"@h[{USER}]:\n[0, 1)    3 |@@@   |\n\n@n[{USER}]: 2\n"
        self.assertEqual(self.stacks(text, warning="@h"), ["main;read 2"])

    def test_other_stack_modes(self) -> None:
        perf = "@[\n\t7f0000001000 read+4 (/lib/libc.so.6)\n\t401000 0x401000 ([unknown])\n]: 1\n"
        self.assertEqual(self.fold(perf), ["0x401000;read 1"])
        self.assertEqual(self.fold("@[\n401a2b\n401000\n]: 1\n"), ["401000;401a2b 1"])
        debug = "@[\n    [inlined] lift+2@arm.c:3\n    puts@plt+6\n]: 1\n"
        self.assertEqual(self.fold(debug), ["puts@plt;lift 1"])

    def test_build_id_mode(self) -> None:
        app, library = "ab" * 20, "0c" * 20
        user = f"\n{library} 0x2f10\n7f0000001000\n{app} 0x08\n"
        text = f"@[{user}, \nffffffff81000010\n, arm]: 3\n"
        self.assertEqual(self.fold(text, "--strict"), ["arm;0x08;7f0000001000;0x2f10;ffffffff81000010 3"])
        text = f"@[\n{library} 0x2f10\n{app} 0x08\n]: 2\n"
        self.assertEqual(self.fold(text, "--by-module"), [f"[{app}];[{library}] 2"])
