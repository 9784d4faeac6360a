"""What the tests of released behaviour share."""

import shutil
from pathlib import Path

from harness.command import CommandTest

V1 = Path(__file__).resolve().parent / "v1"
V2 = V1.with_name("v2")


class FrozenTest(CommandTest):
    """Runs in a scratch folder that holds a copy of one release's files."""

    files = V1

    def setUp(self) -> None:
        super().setUp()
        self.env["DEBUGINFOD_URLS"] = ""
        # By content, since the sources are read-only under `make distcheck`.
        for path in sorted(self.files.rglob("*")):
            copy = self.folder / path.relative_to(self.files)
            if path.is_dir():
                copy.mkdir()
            else:
                shutil.copyfile(path, copy)

    def succeed(self, *arguments: str) -> str:
        """The output of a run that must succeed. What it says on standard error may change."""
        result = self.ncflame(*arguments)
        self.assertEqual(result.status, 0, result.err)
        return result.out
