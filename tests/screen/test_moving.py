"""The cursor and the zoom."""

from harness.screen import ScreenTest


class Moving(ScreenTest):
    def test_up_follows_the_heaviest_child(self) -> None:
        self.browse()
        for name in ["robot", "main", "frame", "resize"]:
            self.press("Up")
            self.expect_selected(name)
        self.quit()
