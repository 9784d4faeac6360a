"""Profiles of scripts, and the names of Rust, in the browser."""

import json
import os

from harness.json_profiles import cpuprofile
from harness.screen import ScreenTest


class Scripts(ScreenTest):
    def test_keys_work_while_json_arrives(self) -> None:
        self.need_part("yajl")
        os.mkfifo(self.folder / "fifo")
        with open(self.folder / "fifo", "r+b", buffering=0) as pipe:
            self.start("ncflame <fifo")
            pipe.write(json.dumps(cpuprofile()).encode()[:-9])
            self.expect("stdin")
            self.quit()

    def test_idle_time_is_hidden(self) -> None:
        self.need_part("yajl")
        self.start(f"ncflame {self.write('app', json.dumps(cpuprofile()))}")
        self.expect("idle 25% hidden", "route (app.js) 100%")

    def test_legacy_names_of_rust_are_tidied(self) -> None:
        name = "_$LT$app..Peer$u20$as$u20$Poll$GT$::poll::h0123456789abcdef"
        self.start(f"ncflame {self.write('app', name + ' 3')}")
        self.expect("<app::Peer as Poll>::poll 100%")
        self.press("Up")
        self.expect_match(r"^ <app::Peer as Poll>::poll\s")
        self.assertEqual(self.output("fold", "app"), name + " 3\n")
        label = "&lt;app::Peer as Poll&gt;::poll"
        self.assertRegex(self.output("svg", "app"), f'data-tidy="{label}"[^>]*>{label}</text>')
