"""The manual page, the reference and the completions, which 'make manual' writes."""

import os
import re
import shlex
from pathlib import Path

from harness.command import NCFLAME, CommandTest
from harness.screen import PROMPT, ScreenTest

TOP = Path(__file__).resolve().parents[2]
GENERATOR = os.path.join(os.path.dirname(NCFLAME), "src", "gendoc", "generate")
FILES = {
    "man": TOP / "doc/ncflame.1",
    "markdown": TOP / "doc/reference.md",
    "bash": TOP / "data/completion/ncflame.bash",
    "zsh": TOP / "data/completion/_ncflame",
}


class Manual(CommandTest):
    def test_the_generated_files_are_up_to_date(self) -> None:
        if not os.path.exists(GENERATOR):
            self.skipTest("the generator is not built; 'make check' builds it")
        stale = [
            path.name
            for kind, path in FILES.items()
            if self.execute([GENERATOR, kind]) != (0, path.read_text(), "")
        ]
        self.assertEqual(stale, [], "run 'make manual'")

    def test_the_page_formats_without_warnings(self) -> None:
        self.need("groff")
        result = self.execute(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", str(FILES["man"])])
        self.assertEqual((result.status, result.err), (0, ""))
        for text in ["--fail-above PCT", "--zoom 'A;B;C'", "Shift-Tab", "EXIT STATUS", "NO_COLOR"]:
            self.assertIn(text, result.out)


class Completion(ScreenTest):
    """Both shells are used as a person would: by typing, and pressing Tab."""

    def completes(self, typed: str, line: str) -> None:
        self.press("C-u", "C-l")
        self.wait_for(lambda lines: "".join(lines) == PROMPT, "an empty prompt")
        self.type(f"ncflame {typed}\t")
        self.expect_match(rf"^{PROMPT} ncflame {re.escape(line)}$")

    def check_completions(self) -> None:
        self.write("my profile", "")
        self.completes("fo", "fold")
        self.completes("--stric", "--strict")
        self.completes("top --fail", "top --fail-above" + self.after_option)
        self.completes("svg --flamec", "svg --flamechart")
        self.completes("--order n", "--order name")
        self.completes("--order=n", "--order=name")
        self.completes("--order name inf", "--order name info")
        self.completes("--order name top --sor", "--order name top --sort" + self.after_option)
        self.completes("top --sort t", "top --sort total")
        self.completes("my", r"my\ profile")
        self.completes("diff a my", r"diff a my\ profile")
        self.completes("fold -o my", r"fold -o my\ profile")
        self.completes("--base=my", r"--base=my\ profile")
        self.completes("record --dura", "record --duration" + self.after_option)
        self.completes("record -a -- basenam", "record -a -- basename")
        self.completes("record -- cat my", r"record -- cat my\ profile")
        # Another command's option, and a second command, are not offered.
        self.completes("fold --flamec\t!", "fold --flamec!")
        self.completes("top fo\t!", "top fo!")

    def test_bash(self) -> None:
        self.after_option = ""
        self.start_shell()
        self.type(f". {shlex.quote(str(FILES['bash']))}; echo loaded $?\r")
        self.expect("loaded 0")
        self.check_completions()

    def test_zsh(self) -> None:
        self.need("zsh")
        self.after_option = "="
        settings = [
            f"fpath=({shlex.quote(str(FILES['zsh'].parent))} $fpath)",
            "autoload compinit; compinit -u -D",
            "bindkey -e; unsetopt auto_menu auto_list",
            f"PS1='{PROMPT} '",
        ]
        self.write(".zshrc", "\n".join(settings))
        self.start("zsh -d -i")
        self.expect(PROMPT)
        self.check_completions()
