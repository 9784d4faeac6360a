"""The config file, which only the browser reads."""

from harness.command import NCFLAME
from harness.profiles import ROBOT
from harness.screen import TOP_BAR, ScreenTest


class Config(ScreenTest):
    def configure(self, text: str) -> None:
        (self.folder / ".config/ncflame").mkdir(parents=True)
        self.write(".config/ncflame/config", text)

    def test_options_are_taken_in_every_spelling(self) -> None:
        self.configure("# mine\r\n\r\n--self\r\nview tree\r\n--search='dec ode|walk'\r\n")
        self.browse()
        self.expect("Tree", "self", row=TOP_BAR)
        self.expect("/dec ode|walk")

    def test_the_command_line_wins(self) -> None:
        self.configure("view tree\n")
        self.browse("--view", "functions")
        self.expect("Functions", row=TOP_BAR)

    def test_xdg_config_home_comes_first(self) -> None:
        self.configure("view tree\n")
        (self.folder / "other/ncflame").mkdir(parents=True)
        self.write("other/ncflame/config", "view evidence\n")
        self.env["XDG_CONFIG_HOME"] = str(self.folder / "other")
        self.start(f"{NCFLAME} {self.write('profile', ROBOT)}")
        self.expect("Evidence", row=TOP_BAR)

    def test_what_is_not_presentation_is_refused_with_its_line(self) -> None:
        self.configure("self\n--focus x\n")
        self.start(f"{NCFLAME} {self.write('profile', ROBOT)}", width=200)
        self.expect("ncflame/config: line 2: 'focus'", "[exit 2]")

    def test_an_alias_is_accepted_but_an_abbreviation_is_not(self) -> None:
        self.configure("color kind\n--invert\n")
        self.start(f"{NCFLAME} {self.write('profile', ROBOT)}", width=200)
        self.expect("ncflame/config: line 2: 'invert'", "[exit 2]")

    def test_an_abbreviation_on_the_command_line_wins(self) -> None:
        self.configure("view tree\n")
        self.browse("-vie", "functions")
        self.expect("Functions", row=TOP_BAR)

    def test_other_commands_ignore_it(self) -> None:
        plain = self.output("print", stdin=ROBOT)
        self.configure("inverted\nnonsense\n")
        self.assertEqual(self.output("print", stdin=ROBOT), plain)
