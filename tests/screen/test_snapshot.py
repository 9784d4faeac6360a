"""Opening what the flight recorder wrote."""

from harness.flight import LIMIT, Flight
from harness.screen import ScreenTest

CLOCK = r"\d\d:\d\d:\d\d\.\d+"


class Snapshot(ScreenTest):
    def test_it_opens_on_the_wait_that_caused_it(self) -> None:
        flight = Flight(self, *LIMIT, "--thread", "control")
        flight.order("l")
        flight.await_message("wrote")
        flight.end()
        snapshot = flight.snapshots()[0]

        self.start(f"ncflame {snapshot}; ncflame --view flame {snapshot}", width=100)
        self.expect_match(r"Snapshot: control waited \d+ ms")
        self.expect("▶read_state")
        self.expect_match(f"clock .*▏{CLOCK}")
        self.expect_match(f"at {CLOCK}")
        self.press("W")
        self.expect_match(rf"\d+ ms +{CLOCK} +lock +control in read_state")
        self.press("Escape")
        self.expect_gone("The longest wait")
        self.press("q")
        self.expect_gone("clock")
        self.expect("control")
        self.expect_gone("Snapshot:")
