"""A heap profile on the screen."""

from harness.command import NCFLAME
from harness.heap import PREAMBLE, build_mapper
from harness.screen import TOP_BAR, ScreenTest

LEAKER = """
void churn(void) { free(malloc(3000000)); }
void drip(void) { malloc(200000); }
int main(void) { for (;;) churn(), drip(), usleep(5000); }
"""


class Heap(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("elfutils")
        self.need_real_processor("no library can be preloaded")

    def test_the_first_screen_names_the_leak_and_leads_to_its_line(self) -> None:
        build_mapper(self)
        self.ncflame("record", "--heap=4K", "-o", "run.data", "./mapper", "300")
        self.start(f"{NCFLAME} run.data")
        self.expect("mostly load_map", "never freed, mostly remember_pose", row=1)
        self.press("5")
        self.expect("peak→", "live")
        self.press("1", "e")
        self.expect("inuse_space", "alloc_objects")
        self.press("j", "Enter")
        self.expect("inuse_space", row=TOP_BAR)
        self.press("O", "7")
        self.expect("malloc(POSE_SIZE)")

    def test_a_leak_outlasts_the_window_and_shows_while_it_grows(self) -> None:
        self.assertEqual(self.shell(f"cc -w -o app {self.write('app.c', PREAMBLE + LEAKER)}").status, 0)
        self.start(f"{NCFLAME} record --heap --window 0.1 ./app", width=120)
        self.expect(" s, mostly drip", "iB, mostly drip;", row=1)
