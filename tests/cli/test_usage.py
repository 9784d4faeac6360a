"""The command line: help, mistakes and exit statuses."""

from harness.command import CommandTest


class Usage(CommandTest):
    def test_version(self) -> None:
        self.assertRegex(self.output("--version"), r"\Ancflame \d+\.\d+\.\d+\n\Z")

    def test_unknown_option(self) -> None:
        self.assert_fails(self.ncflame("--frobnicate"), "--frobnicate", status=2)
