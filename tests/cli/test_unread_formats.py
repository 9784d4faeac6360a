"""Profiles that ncflame does not read are named, with a remedy."""

import struct

from harness.command import CommandTest, Content

ROW = "    53.89%  prog  libc.so.6  [.] memcpy\n"


class Advice(CommandTest):
    def advises(self, content: Content, *phrases: str) -> None:
        result = self.ncflame("fold", stdin=content)
        self.assert_fails(result, *phrases)
        self.assertNotIn("--format", result.err)

    def test_firefox_and_samply(self) -> None:
        self.advises('{"meta": {"preprocessedProfileVersion": 49}}', "samply load FILE")
        self.advises('{"libs": [], "meta": {"version": 27}, "threads": []}', "Firefox Profiler")

    def test_trace_events(self) -> None:
        event = '{"args": {"nodes": [], "timeDeltas": [1]}, "ph": "P", "pid": 1}'
        for text in [f"[{event},\n", f'{{"traceEvents": [{event}]}}']:
            self.advises(text, "Trace Event JSON", "ui.perfetto.dev")

    def test_a_heap_profile_of_v8(self) -> None:
        self.advises('{"head": {"callFrame": {}, "selfSize": 0}}', "heap profile of V8")

    def test_other_json_of_any_length(self) -> None:
        for length in [1, 17 << 20]:
            self.advises(f'{{"nodes": ["{"x" * length}"]}}', "this is JSON", "speedscope")

    def test_gperftools(self) -> None:
        for words in ["<8Q", "<8I"]:
            header = struct.pack(words, 0, 3, 0, 10000, 0, 0, 1, 0)
            self.advises(header, "gperftools", "google-pprof --collapsed")
        self.advises("heap profile:  1:  64 [  1:  64] @ heapprofile\n", "gperftools")

    def test_gprof(self) -> None:
        self.advises(b"gmon\1" + bytes(40), "gmon.out", "ncflame record")
        self.advises("Flat profile:\n\nEach sample counts as 0.01 seconds.\n", "gprof")

    def test_austin(self) -> None:
        self.advises(b"MOJ\3\1austin\0003.7.0\0", "Austin", "mojo2austin")

    def test_perf_report(self) -> None:
        for text in [ROW, f"# Samples: 1K of event 'cycles'\n#\n{ROW.replace('[.]', '')}"]:
            self.advises(text, "'perf report'", "perf.data itself")

    def test_folded_stacks_that_start_alike_are_read(self) -> None:
        for line in ["gmond;poll 3", "MOJO;run 3", "50% done;step 3", "Call graph;draw 3"]:
            self.assertEqual(self.fold(f"# Samples: 3\n{line}\n"), [line])
            self.assertEqual(self.fold(f"{line}\n"), [line])
