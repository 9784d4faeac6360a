"""Windows of any size, terminals of any kind, and job control."""

import re
from typing import Set

from harness.profiles import ROBOT
from harness.screen import LAST_LINE, PROMPT, ScreenTest


class Sizes(ScreenTest):
    def test_the_graph_follows_the_window(self) -> None:
        self.browse()
        self.assertEqual(self.locate("▏worker"), (64, 19))
        self.resize(120, 40)
        self.expect_match("^.{96}▏worker", row=35)
        self.resize(50, 10)
        self.expect_match("^.{40}▏worker", row=5)

    def test_a_tiny_window_gets_a_notice_and_keeps_the_place(self) -> None:
        self.browse()
        self.press("Up", "Up")
        self.expect_selected("main")
        for width, height in [(19, 24), (80, 4)]:
            self.resize(width, height)
            self.expect("too small")
            self.resize(20, 5)
            self.expect("main 80%")

    def test_stale_size_variables_are_ignored(self) -> None:
        self.start(f"LINES=10 COLUMNS=30 ncflame {self.write('profile', ROBOT)}")
        self.expect("q quit", row=LAST_LINE)
        self.assertEqual(self.locate("▏worker"), (64, 19))


class Kinds(ScreenTest):
    def check_usable(self, settings: str) -> None:
        self.start(f"{settings} ncflame {self.write('profile', ROBOT)}")
        self.expect("main 80%", "q quit")
        self.press("Up", "Up", "Right")
        self.expect_selected("worker")

    def colours(self) -> Set[str]:
        """Those on the screen, as the parameters of their escape sequences."""
        sequences = ";".join(re.findall(r"\x1b\[([\d;]*)m", self.styled_screen()))
        return set(re.findall(r"\b[34]8;5;\d+|\b[34][0-7]\b", sequences))

    def test_256_colours(self) -> None:
        self.check_usable("TERM=xterm-256color")
        self.assertGreater(len([code for code in self.colours() if code.startswith("48;5")]), 3)

    def test_8_colours(self) -> None:
        self.check_usable("TERM=screen")
        self.assertEqual({len(code) for code in self.colours()}, {2})

    def test_vt100(self) -> None:
        self.check_usable("TERM=vt100")
        self.assertEqual(self.colours(), set())

    def test_vt220(self) -> None:
        self.check_usable("TERM=vt220")
        self.assertEqual(self.colours(), set())

    def test_no_color(self) -> None:
        self.check_usable("NO_COLOR=1")
        self.assertEqual(self.colours(), set())

    def test_the_c_locale_gets_ascii(self) -> None:
        self.check_usable("LANG=C")
        self.assertTrue("".join(self.lines).isascii(), self.lines)

    def test_a_missing_utf8_locale_is_made_up_for(self) -> None:
        self.check_usable("LANG=xx_XX.UTF-8")
        self.expect("▏main")

    def test_an_unknown_terminal(self) -> None:
        self.check_usable("TERM=no-such-terminal")
        self.quit()

    def test_a_dumb_terminal_gets_the_graph_as_text(self) -> None:
        self.start(f"TERM=dumb ncflame {self.write('profile', ROBOT)}")
        self.expect("main 80%", "[exit 0]")

    def test_escape_sequences_in_names_are_shown_and_not_obeyed(self) -> None:
        self.browse(profile="main;a\x1bcb\x07\x1b[2Jc\udcff 1\n")
        self.press("Up", "Up")
        self.expect_selected(r"a\x1bcb\x07\x1b[2Jc\xff")

    def test_wide_characters_keep_their_neighbours_in_place(self) -> None:
        self.browse(profile=f"main;{'解' * 30} 3\nmain;next 2\n")
        self.expect("▏next")
        row = next(line for line in self.lines if "▏next" in line)
        self.assertEqual(row.index("▏next") + row.count("解"), 48)


class JobControl(ScreenTest):
    def test_ctrl_z_hands_back_the_terminal_and_fg_takes_it_again(self) -> None:
        self.start_shell()
        self.type(f"cat {self.write('profile', ROBOT)} | ncflame\r")
        self.expect("main 80%")
        self.press("C-z")
        self.expect_match(rf"Stopped[\s\S]*^{PROMPT}")
        self.assertEqual(self.pane("alternate_on") + self.pane("mouse_any_flag"), "00")
        self.resize(100, 30)
        self.type("fg\r")
        self.expect_match("^.{80}▏worker")
        self.press("Up")
        self.expect_selected("robot")
        self.assertEqual(self.pane("mouse_any_flag"), "1")
