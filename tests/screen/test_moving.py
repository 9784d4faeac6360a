"""The cursor, the zoom and the mouse."""

from harness.screen import DETAIL_LINE, ScreenTest

CROWD = "app;big 1000\n" + "".join(f"app;tiny{i:02};leaf 2\n" for i in range(40))
TOWER = "app;" + ";".join(f"wrap{i}" for i in range(40)) + ";walk" * 30 + ";leaf 9\napp;side 1\n"


class Moving(ScreenTest):
    def test_up_follows_the_heaviest_child(self) -> None:
        self.browse()
        for name in ["robot", "main", "frame", "resize"]:
            self.press("Up")
            self.expect_selected(name)
        self.quit()

    def test_sideways_crosses_parents_and_stops_at_the_ends(self) -> None:
        self.browse()
        self.press("k", "k", "k", "l")
        self.expect_selected("plan")
        self.press("Right", "Right", "Right")
        self.expect_selected("checksum")
        self.press("Left", "h", "h")
        self.expect_selected("frame")

    def test_up_returns_to_the_child_last_visited(self) -> None:
        self.browse()
        self.press("Up", "Up", "Right", "j")
        self.expect_selected("robot")
        self.press("Up")
        self.expect_selected("worker")

    def test_the_detail_line_gives_each_share(self) -> None:
        self.browse()
        self.press("Up", "Up", "Up", "Up", "Right")
        self.expect("decode", "total 25 25.0%", "self 10 10.0%", "38.5% of frame", row=DETAIL_LINE)

    def test_hot_spots_come_in_order(self) -> None:
        self.browse()
        for fact in ["resize   total 40 ", "checksum   total 20 ", "decode "]:
            self.press("H")
            self.expect(fact, row=DETAIL_LINE)

    def test_the_view_follows_the_cursor_up_a_tower(self) -> None:
        self.browse("--chains", "show", profile=TOWER)
        self.press("G")
        self.expect("all 100%", "▲")
        self.press("PPage")
        self.expect_gone("all 100%")
        self.press("g")
        self.expect_selected("leaf")
        self.expect("leaf 90%")


class Zooming(ScreenTest):
    def test_a_zoom_fills_the_width_and_leaves_a_trail(self) -> None:
        self.browse()
        self.press("Up", "Up", "Up", "Right", "Enter")
        self.expect("all › robot › main › plan", "15.0% of all")
        self.expect_match("^▏walk 10%")
        self.expect_gone("decode")

    def test_back_retraces_the_steps_and_never_quits(self) -> None:
        self.browse()
        self.press("Up", "Up", "Enter", "Up", "Up", "Enter")
        self.expect("main › frame › resize")
        self.press("BSpace")
        self.expect("all › robot › main  ", "plan 15%")
        self.press("Escape")
        self.expect("worker 20%")
        self.press("Escape", "Escape", "Escape", "k")
        self.expect_selected("frame")

    def test_zero_zooms_out_fully(self) -> None:
        self.browse("--zoom", "robot;main;frame")
        self.expect("main › frame")
        self.press("0")
        self.expect("worker 20%")
        self.expect_gone("main › frame")

    def test_narrow_frames_form_a_block_that_opens(self) -> None:
        self.browse(profile=CROWD)
        self.expect("+40")
        self.press("Up", "Up", "Right")
        self.expect("40 narrow frames", "total 80 7.4%", row=DETAIL_LINE)
        self.press("Enter", "Right")
        self.expect("app › +40")
        self.expect_selected("tiny01")

    def test_chains_and_recursion_fold_when_the_graph_is_too_tall(self) -> None:
        self.browse(profile=TOWER)
        self.expect("› … › wrap", "wrap39 90%", "walk ×30", "leaf 90%")
        self.press("C")
        self.expect("wrap5 90%")
        self.press("C")
        self.expect("walk ×30")

    def test_they_do_not_where_there_is_room(self) -> None:
        self.browse(profile=TOWER, height=80)
        self.expect("wrap5 90%", "leaf 90%")


class Mouse(ScreenTest):
    def test_a_click_selects(self) -> None:
        self.browse()
        self.assertEqual(self.pane("mouse_any_flag"), "1")
        self.click("worker 20%")
        self.expect_selected("worker")

    def test_a_double_click_zooms_even_far_to_the_right(self) -> None:
        self.browse(width=320)
        self.click("worker 20%", times=2)
        self.expect("all › robot › worker")

    def test_the_wheel_scrolls(self) -> None:
        self.browse("--chains", "show", "--inverted", profile=TOWER)
        self.mouse(64, 10, 10, times=30)
        self.expect("all 100%")
        self.mouse(65, 10, 10)
        self.expect_gone("all 100%")

    def test_it_can_be_left_to_the_terminal(self) -> None:
        self.browse("--no-mouse")
        self.assertEqual(self.pane("mouse_any_flag"), "0")
