"""A system without a terminfo database or without locales, as a static binary may meet."""

import os
import re
import shlex
from typing import List

from harness.profiles import ROBOT
from harness.screen import LAST_LINE, ScreenTest

TERMINFO = ["/etc/terminfo", "/lib/terminfo", "/usr/lib/terminfo", "/usr/share/terminfo"]
LOCALES = ["/usr/lib/locale"]
UNSHARE = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]


class BareSystem(ScreenTest):
    def start_without(self, folders: List[str], settings: str, profile: str = ROBOT) -> None:
        """Runs ncflame in a mount namespace of its own, in which the folders are empty."""
        self.need("unshare")
        mounts = [f"mount -t tmpfs none {folder}" for folder in folders if os.path.isdir(folder)]
        hide = " && ".join(["unset TERMINFO TERMINFO_DIRS", *mounts])
        if self.execute([*UNSHARE, "sh", "-c", hide]).status != 0:
            self.skipTest("mount namespaces are not allowed")
        script = f"{hide} && {settings} exec ncflame {self.write('profile', profile)}"
        self.start(shlex.join([*UNSHARE, "sh", "-c", script]))

    def check_usable(self) -> None:
        self.expect("main 80%", "q quit")
        self.press("Up", "Up", "Right")
        self.expect_selected("worker")

    def modes(self) -> str:
        return self.pane("alternate_on") + self.pane("mouse_any_flag") + self.pane("cursor_flag")

    def test_xterm_gets_colours_and_the_mouse_and_is_restored(self) -> None:
        self.start_without(TERMINFO, "TERM=xterm-256color")
        self.check_usable()
        self.click("main 80%")
        self.expect_selected("main")
        self.assertGreater(len(set(re.findall(r"48;5;\d+", self.styled_screen()))), 3)
        self.assertEqual(self.modes(), "110")
        self.quit()
        self.assertEqual(self.modes(), "001")

    def test_the_picture_is_the_same_as_with_a_database(self) -> None:
        name = self.write("profile", ROBOT)
        self.start(f"ncflame {name}; echo between; read line; TERM=unlisted ncflame {name}")
        screens = []
        for _ in range(2):
            self.check_usable()
            self.press("?")
            self.expect("Reading it")
            self.press("Down", "Down", "Down", "Up", "Escape")
            self.expect_gone("Reading it")
            self.press("Left")
            self.expect_selected("main")
            self.expect("q quit", row=LAST_LINE)
            screens.append(self.lines)
            self.press("q")
            self.expect("between")
            self.press("Enter")
        self.assertEqual(screens[0], screens[1])

    def test_the_linux_console_gets_8_colours(self) -> None:
        self.start_without(TERMINFO, "TERM=linux")
        self.check_usable()
        self.assertRegex(self.styled_screen(), r"\x1b\[4[0-7]m")
        self.assertNotIn("8;5;", self.styled_screen())

    def check_vt(self, name: str, modes: str) -> None:
        self.start_without(TERMINFO, f"TERM={name}")
        self.check_usable()
        self.assertEqual(self.modes(), modes)
        self.assertRegex(self.styled_screen(), r"\x1b\[(\d;)*7m")
        self.assertNotRegex(self.styled_screen(), r"[\[;][34][0-8][;m]")
        self.quit()

    def test_vt100_gets_reverse_video_only(self) -> None:
        self.check_vt("vt100", "001")

    def test_vt220_also_hides_the_cursor(self) -> None:
        self.check_vt("vt220", "000")

    def test_a_dumb_terminal_still_gets_text(self) -> None:
        self.start_without(TERMINFO, "TERM=dumb")
        self.expect("main 80%", "[exit 0]")

    def check_child_sees(self, settings: str, expected: str) -> None:
        """Copying runs tmux, for which a script stands in."""
        self.write("tmux", '#!/bin/sh\necho "$TERM ${TERMINFO-unset}" >part && mv part seen\n')
        (self.folder / "tmux").chmod(0o755)
        self.start(f"unset TERMINFO; PATH=$PWD:$PATH {settings} ncflame {self.write('p', ROBOT)}")
        self.check_usable()
        self.press("y")
        self.wait_until((self.folder / "seen").exists, lambda: "tmux was not run")
        self.assertEqual(self.read("seen"), expected)

    def test_children_do_not_inherit_the_built_in_entry(self) -> None:
        self.check_child_sees("TERM=unlisted", "unlisted unset\n")

    def test_children_keep_the_users_terminfo_folder(self) -> None:
        self.check_child_sees("TERM=unlisted TERMINFO=mine", "unlisted mine\n")

    def test_without_locales_the_picture_is_clean(self) -> None:
        """ASCII, unless the C library has a UTF-8 locale built in."""
        self.start_without(TERMINFO + LOCALES, "LANG=en_US.UTF-8", "main;é 3\nmain;next 2\n")
        self.expect("next 40%", "q quit")
        self.expect_match(r"^(\|\\xc3\\xa9 60% {35}\||▏é 60% {42}▏)next 40%")
        self.assertEqual("".join(self.lines).isascii(), "|next" in "".join(self.lines))
