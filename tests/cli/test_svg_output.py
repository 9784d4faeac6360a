"""Where an SVG goes, and what is left when writing fails."""

import os
import signal
import stat
import subprocess
from typing import List

from harness.command import NCFLAME, PATIENCE, CommandTest
from harness.profiles import ROBOT


class Output(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in", ROBOT)
        self.write("old.svg", "old")
        self.picture = self.output("svg", "in")

    def temporaries(self) -> List[str]:
        return [name for name in os.listdir(self.folder) if name.startswith(".")]

    def assert_untouched(self) -> None:
        self.assertEqual((self.read("old.svg"), self.temporaries()), ("old", []))

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [NCFLAME, "svg", *arguments],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            env=self.env,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_a_new_file_follows_the_umask(self) -> None:
        self.assertEqual(self.shell("umask 027; ncflame svg in -o new.svg"), (0, "", ""))
        self.assertEqual((self.read("new.svg"), self.temporaries()), (self.picture, []))
        self.assertEqual(stat.S_IMODE((self.folder / "new.svg").stat().st_mode), 0o640)

    def test_a_replaced_file_keeps_its_mode_and_owner(self) -> None:
        path = self.folder / "old.svg"
        path.chmod(0o604)
        if os.geteuid() == 0:
            os.chown(path, 1, 2)
        before = path.stat()
        self.output("svg", "in", "-o", "old.svg")
        after = path.stat()
        self.assertEqual(self.read("old.svg"), self.picture)
        self.assertEqual(
            (after.st_mode, after.st_uid, after.st_gid),
            (before.st_mode, before.st_uid, before.st_gid),
        )

    def test_a_size_limit_leaves_the_old_file(self) -> None:
        result = self.shell("ulimit -f 4; ncflame svg in -o old.svg")
        self.assert_fails(result, "old.svg", "File too large")
        self.assert_untouched()

    def test_a_failed_picture_adds_nothing_to_the_palette(self) -> None:
        self.assert_fails(self.shell("ulimit -f 4; ncflame svg --cp in -o old.svg"), "old.svg")
        self.assertFalse((self.folder / "palette.map").exists())

    def test_a_full_disk(self) -> None:
        self.assert_fails(self.shell("ncflame svg in >/dev/full"), "No space left")

    def test_bad_input_or_zoom_leaves_the_old_file(self) -> None:
        self.assert_fails(self.ncflame("svg", "missing", "-o", "old.svg"), "missing")
        self.assert_fails(self.ncflame("svg", "in", "--zoom", "x", "-o", "old.svg"), "--zoom")
        self.assert_untouched()

    def test_a_signal_while_writing_leaves_the_old_file(self) -> None:
        stacks = (f"f{i};" + "deep;" * 100 + "leaf 1\n" for i in range(5000))
        self.write("large", "".join(stacks))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            process = self.start("large", "-o", "old.svg")
            self.wait_until(
                lambda: any((self.folder / name).stat().st_size for name in self.temporaries()),
                lambda: "nothing was written",
            )
            process.send_signal(number)
            self.assertIn(b"old.svg: interrupted", process.communicate(timeout=PATIENCE)[1])
            self.assertEqual(process.returncode, 1)
            self.assert_untouched()

    def test_places_that_cannot_be_written(self) -> None:
        (self.folder / "loop").symlink_to("loop")
        for path, reason in (("no/x.svg", "No such"), (".", "directory"), ("loop", "symbolic")):
            self.assert_fails(self.ncflame("svg", "in", "-o", path), path, reason)
        self.assert_untouched()

    def test_standard_output_by_name(self) -> None:
        for name in ("-", "/dev/stdout", "/dev/fd/1"):
            self.assertEqual(self.output("svg", "in", "-o", name), self.picture)

    def test_standard_output_may_append(self) -> None:
        self.assertEqual(self.shell("ncflame svg in -o /dev/stdout >>old.svg").status, 0)
        self.assertEqual(self.read("old.svg"), "old" + self.picture)

    def test_a_fifo(self) -> None:
        result = self.shell("mkfifo pipe; cat pipe & ncflame svg in -o pipe && wait $!")
        self.assertEqual(result, (0, self.picture, ""))
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_links_stay_links(self) -> None:
        (self.folder / "sub").mkdir()
        for link, target in (("sub/link", "old.svg"), ("sub/dangling", "new.svg")):
            (self.folder / link).symlink_to(f"../{target}")
            self.output("svg", "in", "-o", link)
            self.assertTrue((self.folder / link).is_symlink())
            self.assertEqual(self.read(target), self.picture)
