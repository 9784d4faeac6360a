"""For formats that hold several events, where ncflame notes which one it chose."""

from typing import List

from harness.command import CommandTest, Content


class EventsTest(CommandTest):
    def fold(self, profile: Content, *options: str) -> List[str]:
        """The lines of `ncflame fold`, which must succeed without any message but that note."""
        result = self.ncflame("fold", *options, stdin=profile)
        self.assertEqual(result.status, 0, result.err)
        self.assertRegex(result.err, r"\A(ncflame: showing [^\n]+\n)?\Z")
        return result.out.split("\n")[:-1]
