"""What the records of perf.data mean: fields, events, order, processes, chains and losses."""

import os
import random

from harness import perf_data as perf
from harness.native import MAIN, PAGE, REST, WORK, MadeUpTest
from harness.perf_data import KERNEL, PID, USER, USUAL, Event, Field, Read, Recording, Type, words
from harness.svg import Picture

EVERY_FIELD = sum(Field) & ~Field.WEIGHT_STRUCT


class Fields(MadeUpTest):
    def assert_read(self, event: Event) -> None:
        """The frames come from the field that is last, of those that matter."""
        recording = self.start(event)
        unwound = event.fields & Field.REGS_USER and event.fields & Field.STACK_USER
        state = {"registers": {6: 0x800, 7: 0x800, 8: WORK}, "stack": words(0, MAIN)}
        state = state if unwound else {}
        recording.sample(WORK, MAIN, period=3, counters={1: 3}, **state)
        recording.sample(WORK, MAIN, period=7, counters={1: 10}, **state)
        with self.subTest(event=event):
            self.assert_folds(recording, ["app;main;work 10"])

    def test_each_field_alone(self) -> None:
        for field in Field:
            self.assert_read(Event(fields=USUAL | field, registers=perf.X86_64_REGISTERS))

    def test_fields_together(self) -> None:
        dice = random.Random(1)
        for fields in [EVERY_FIELD] + [dice.getrandbits(24) | perf.DWARF for _ in range(20)]:
            event = Event(fields=fields, registers=perf.X86_64_REGISTERS, stack_size=64)
            event.read_format = dice.getrandbits(5)
            event.branch_fields = dice.getrandbits(20) & ~perf.BRANCH_CALL_STACK
            self.assert_read(event)

    def test_without_a_period_the_event_has_it(self) -> None:
        recording = self.start(Event(fields=USUAL & ~Field.PERIOD, period=250))
        recording.sample(WORK, MAIN)
        self.assert_folds(recording, ["app;main;work 250"])

    def test_without_a_chain_the_address_is_the_stack(self) -> None:
        recording = self.start(Event(fields=USUAL & ~Field.CALLCHAIN))
        recording.sample(WORK, MAIN)
        self.assert_folds(recording, ["app;work 1"])

    def test_times_and_cpus_can_be_selected(self) -> None:
        recording = self.start(Event(fields=EVERY_FIELD, registers=perf.X86_64_REGISTERS))
        recording.sample(WORK, cpu=2, time=10**9)
        recording.sample(REST, cpu=3, time=3 * 10**9)
        self.assert_folds(recording, ["app;work 1"], "--cpu", "2")
        self.assert_folds(recording, ["app;rest 1"], "--time", "1-")

    def test_a_32_bit_recording(self) -> None:
        event = Event(fields=perf.DWARF, registers=0xFFFF, stack_size=32, size=96)
        recording = self.start(event, architecture="i686")
        stack = perf.halves(0x808, REST, 0, MAIN)
        recording.sample(WORK, registers={6: 0x800, 7: 0x800, 8: WORK}, abi=1, stack=stack)
        self.assert_folds(recording, ["app;main;rest;work 1"])


class Events(MadeUpTest):
    def test_samples_find_their_event(self) -> None:
        around = Field.ADDR | Field.STREAM_ID | Field.CPU
        for first, second in [
            (USUAL | Field.ID, USUAL | Field.ID),
            (USUAL | Field.ID | around, USUAL | Field.ID | around),
            (USUAL | Field.IDENTIFIER, USUAL | Field.IDENTIFIER | around),
        ]:
            events = Event("a", fields=first, ids=[1, 2]), Event("b", fields=second, ids=[3, 4])
            recording = self.start(*events)
            recording.sample(WORK, id=2, time=10)
            recording.sample(REST, id=4, time=30)
            recording.add(Type.COMM, perf.halves(PID, PID) + perf.padded("new"), time=20, id=3)
            self.assert_folds(recording, ["app;work 1"], "--event", "a")
            self.assert_folds(recording, ["new;rest 1"], "--event", "b")

    def test_an_event_without_samples_is_not_shown(self) -> None:
        dummy = Event("dummy", config=9, fields=USUAL | Field.ID)
        recording = self.start(dummy, Event("b", fields=dummy.fields, ids=[2]))
        recording.sample(WORK, id=2)
        self.assert_folds(recording, ["app;work 1"])

    def test_samples_of_no_event_are_counted(self) -> None:
        recording = self.start(*[Event(fields=USUAL | Field.ID, ids=[n]) for n in (1, 2)])
        recording.sample(WORK, id=1)
        recording.sample(REST, id=9)
        result = self.ncflame("fold", stdin=recording.file())
        self.assertEqual(result[:2], (0, "app;work 1\n"))
        self.assertIn("left out 1 sample of no known event", result.err)

    def test_group_members_weigh_what_their_counters_gained(self) -> None:
        for extra in [0, Read.TIME_ENABLED | Read.TIME_RUNNING | Read.LOST]:
            shared = {"fields": USUAL | Field.ID | Field.READ}
            shared["read_format"] = Read.GROUP | Read.ID | extra
            events = Event("a", ids=[1, 3], **shared), Event("b", ids=[2, 4], **shared)
            recording = self.start(*events)
            recording.sample(WORK, id=1, counters={1: 10, 2: 100})
            recording.sample(MAIN, id=3, counters={3: 1, 4: 2})  # on another CPU
            recording.sample(REST, id=1, counters={1: 15, 2: 100})
            self.assert_folds(recording, ["app;main 1", "app;rest 5", "app;work 10"], "--event=a")
            self.assert_folds(recording, ["app;main 2", "app;work 100"], "--event", "b")

    def test_the_two_kinds_of_core_of_a_hybrid_cpu(self) -> None:
        names = ["cpu_core/cycles/", "cpu_atom/cycles/"]
        events = [Event(names[n], 0, 4 << n << 32, USUAL | Field.ID, [n + 1]) for n in range(2)]
        recording = self.start(*events)
        recording.sample(WORK, id=1, period=5)
        recording.sample(WORK, id=2, period=2)
        self.assertEqual(self.info(recording.file())["events"], names)
        self.assert_folds(recording, ["app;work 7"])
        self.assert_folds(recording, ["app;work 2"], "--event", names[1])

    def test_nameless_events_are_named_as_perf_does(self) -> None:
        kinds = {"instructions": (0, 1), "page-faults": (1, 2), "LLC-load-misses": (3, 0x10002)}
        kinds["r1a8"] = (4, 0x1A8)
        for name, (kind, config) in kinds.items():
            recording = self.start(Event(None, kind, config))
            recording.sample(WORK)
            self.assertEqual(self.info(recording.file())["events"], [name])

    def test_a_stream_may_name_its_event_later(self) -> None:
        recording = self.start(Event(None))
        recording.records.append(perf.record(Type.EVENT_UPDATE, words(2, 1) + perf.padded("mine")))
        recording.sample(WORK)
        self.assertEqual(self.info(recording.stream())["events"], ["mine"])


class Order(MadeUpTest):
    def test_a_record_may_come_one_round_late(self) -> None:
        recording = self.start()
        recording.sample(WORK, time=10)
        recording.end_round()
        recording.sample(REST, time=40)
        recording.end_round()
        recording.comm("new", time=30)
        recording.sample(MAIN, time=20)
        self.assert_folds(recording, ["app;main 1", "app;work 1", "new;rest 1"])

    def test_equal_times_keep_their_order(self) -> None:
        recording = self.start()
        recording.sample(MAIN, time=20)
        recording.sample(WORK, time=10)
        recording.comm("new", time=10)
        recording.sample(REST, time=10)
        self.assert_folds(recording, ["app;work 1", "new;main 1", "new;rest 1"])

    def test_where_only_samples_have_times_the_file_has_the_order(self) -> None:
        recording = self.start(Event(flags=0))
        recording.sample(WORK)
        recording.comm("new")
        recording.sample(REST)
        self.assert_folds(recording, ["app;work 1", "new;rest 1"])

    def test_many_cpus_and_rounds(self) -> None:
        """Name n holds from the time 10 n, and its one sample, of weight n, is at 10 n + 5."""
        dice = random.Random(1)
        recording = self.start()
        places = {}
        for time in range(10, 3010, 5):
            places[time] = (time // 200 + dice.randrange(2), dice.randrange(4))  # round and CPU
        for number in range(17):
            for time in sorted((t for t in places if places[t][0] == number), key=places.get):
                if time % 10:
                    recording.sample(WORK, time=time, period=time // 10)
                else:
                    recording.comm(f"n{time // 10:03}", time=time)
            recording.end_round()
        self.assert_folds(recording, [f"n{n:03};work {n}" for n in range(1, 301)])

    def test_a_window_keeps_the_right_names_while_it_drops_old_frames(self) -> None:
        recording = self.start()
        for number in range(30_000):
            recording.sample(0x100000 + number, WORK, MAIN, time=10**9 + number * 10**8)
            recording.end_round()
        lines = [f"app;main;work;[unknown <{0x100000 + n:x}>] 1" for n in range(29_989, 30_000)]
        self.assert_folds(recording, lines, "--addrs", "--window", "1.05")


class Processes(MadeUpTest):
    def test_a_child_gets_copies_of_name_and_mappings(self) -> None:
        recording = self.start()
        recording.fork(8)
        recording.comm("parent")
        recording.mmap("/other", 0x10000, PAGE)
        recording.sample(WORK, pid=8)
        recording.sample(WORK)
        self.assert_folds(recording, ["app;work 1", "parent;[other] 1"])

    def test_threads_share_mappings_but_not_names(self) -> None:
        recording = self.start()
        recording.fork(PID, tid=8)
        recording.comm("worker", tid=8)
        recording.mmap("/other", 0x20000, PAGE)
        recording.sample(0x20000, MAIN, tid=8)
        recording.sample(WORK)
        self.assert_folds(recording, ["app-7/7;work 1", "worker-7/8;main;[other] 1"], "--tid")

    def test_a_fork_that_perf_made_up_copies_no_mappings(self) -> None:
        recording = self.start()
        recording.fork(8, synthetic=True)
        recording.sample(WORK, pid=8)
        self.assert_folds(recording, ["app;[unknown] 1"])

    def test_samples_within_exec_and_exit_keep_their_mappings(self) -> None:
        recording = self.start()
        recording.exec("next")
        recording.sample(WORK)
        recording.exit()
        recording.sample(REST)
        self.assert_folds(recording, ["next;rest 1", "next;work 1"])

    def test_a_process_keeps_its_mappings_however_many_ended_before_it(self) -> None:
        recording = self.start()
        pids = range(100, 100 + 1024)  # as many as are remembered after they have ended
        for pid in pids:
            recording.fork(pid)
        for pid in pids:
            recording.exit(pid)
            recording.sample(WORK, pid=pid)
        self.assert_folds(recording, ["app;work 1024"])

    def test_a_pid_that_is_used_again_starts_anew(self) -> None:
        recording = self.start()
        recording.fork(8)
        recording.exec("old", pid=8)
        recording.mmap("/old", 0x20000, PAGE, pid=8)
        recording.exit(8)
        recording.fork(8)
        recording.sample(0x20000, MAIN, pid=8)
        self.assert_folds(recording, ["app;main;[unknown] 1"])

    def test_a_mapping_replaces_only_what_it_overlaps(self) -> None:
        recording = self.start()
        recording.sample(REST, WORK, MAIN)
        recording.old_mmap("/other", 0x10100, 0x100)
        recording.sample(REST, WORK, MAIN)
        recording.mmap("/data", 0x10180, PAGE, protection=3)
        recording.sample(REST, WORK, MAIN)
        lines = ["[other];[unknown] 1", "[other];rest 1", "work;rest 1"]
        self.assert_folds(recording, [f"app;main;{line}" for line in lines])

    def test_threads_without_a_name(self) -> None:
        recording = self.start()
        recording.sample(1, pid=0)
        recording.sample(1, pid=9)
        self.assert_folds(recording, [":9;[unknown] 1", "swapper;[unknown] 1"])

    def test_a_fifo_or_a_device_is_not_opened(self) -> None:
        """A writer waits at each FIFO, and would go on if that were opened even for a moment."""
        recording = self.start()
        os.symlink("/dev/zero", self.folder / "device")
        for number, name in enumerate(["/fifo", "/device", "/tmp"], 2):
            recording.mmap(name, number << 16, PAGE)
        recording.sample(2 << 16, 3 << 16, 4 << 16, MAIN)
        os.unlink(self.folder / "tmp/perf-7.map")
        for name in ["fifo", "tmp/perf-7.map"]:
            os.mkfifo(self.folder / name)
        self.write("perf.data", recording.file())
        result = self.shell(
            "echo a >fifo & echo b >tmp/perf-7.map & "
            "ncflame fold --symfs .; timeout 5 cat fifo tmp/perf-7.map"
        )
        self.assertEqual(result, (0, "app;[perf-7.map];[tmp];[device];[fifo] 1\na\nb\n", ""))


class Chains(MadeUpTest):
    def test_junk_that_looks_like_a_marker_ends_the_chain(self) -> None:
        for junk in [-1, -4095, KERNEL, USER]:
            recording = self.start()
            recording.sample(WORK, MAIN, junk, REST)
            self.assert_folds(recording, ["app;main;work 1"])

    def test_the_user_part_may_come_later(self) -> None:
        recording = self.start()
        recording.old_mmap("/x.ko", 0x90000, PAGE, pid=-1)
        for cookie in [1, 2, 1, 3]:
            recording.sample(KERNEL, 0x90000, perf.USER_DEFERRED, cookie)
        recording.add(Type.CALLCHAIN_DEFERRED, words(2, 2, REST, MAIN))
        recording.add(Type.CALLCHAIN_DEFERRED, words(1, 3, USER, WORK, MAIN))
        lines = ["app;[[x]] 1", "app;main;rest;[[x]] 1", "app;main;work;[[x]] 2"]
        self.assert_folds(recording, lines)

    def test_pictures_merge_junk_callers_and_fold_keeps_them(self) -> None:
        recording = self.start()
        for depth in range(3):
            recording.sample(WORK, *range(1, depth + 1))
        lines = ["app;[unknown];[unknown];work 1", "app;[unknown];work 1", "app;work 1"]
        self.assert_folds(recording, lines)
        self.assertEqual(self.output("print", "perf.data", "--width", "90").count("work"), 1)
        frames = Picture(self.output("svg", "perf.data")).frames
        self.assertEqual([frame.name for frame in frames].count("work"), 1)


class Losses(MadeUpTest):
    def with_six_samples(self, *events: Event) -> Recording:
        recording = self.start(*events)
        for _ in range(6):
            recording.sample(WORK, MAIN)
        return recording

    def assert_lost(self, recording: Recording, text: str) -> None:
        for content in [recording.file(), recording.stream()]:
            self.assertIn(text, self.diagnosis(content, "lost-samples"))

    def test_both_kinds_add_up(self) -> None:
        recording = self.with_six_samples()
        recording.add(Type.LOST, words(1, 1))
        recording.add(Type.LOST, words(1, 1))
        self.assert_lost(recording, "25.0% of the records were lost (2)")
        recording.add(Type.LOST_SAMPLES, words(4))
        self.assert_lost(recording, "50.0% of the records were lost (6)")

    def test_the_share_is_of_the_records_of_every_kind(self) -> None:
        recording = self.with_six_samples()
        for i in range(54):
            recording.switch("IN" if i % 2 else "OUT", 2 * 10**9 + i)
        recording.add(Type.LOST, words(1, 40))
        self.assert_lost(recording, "40.0% of the records were lost (40)")
        self.need_part("zlib")
        self.output("export", self.write("a.data", recording.file()), "-o", "a.pb.gz")
        self.assertIn("40.0% of the records were lost", self.output("info", "a.pb.gz"))

    def test_the_totals_that_perf_appends_are_not_counted_again(self) -> None:
        recording = self.with_six_samples(Event(read_format=Read.ID | Read.LOST))
        recording.add(Type.LOST, words(1, 5))
        recording.add(Type.LOST_SAMPLES, words(4), time=0)
        self.assert_lost(recording, "40.0% of the records were lost (4)")

    def test_perf_counts_the_same(self) -> None:
        self.need("perf")
        recording = self.with_six_samples()
        recording.add(Type.LOST_SAMPLES, words(4))
        recording.add(Type.LOST_SAMPLES, words(5))
        self.assert_lost(recording, "were lost (9)")
        self.write("perf.data", recording.file())
        report = self.shell("perf report -i perf.data --stdio")
        if "not found for kernel" in report.err:
            self.lacks("perf", "is not installed for this kernel")
        self.assertRegex(report.out, r"Total Lost Samples: 9\n(.*\n)*# Samples: 6 ")

    def test_what_a_filter_dropped_is_no_loss(self) -> None:
        recording = self.with_six_samples()
        recording.add(Type.LOST_SAMPLES, words(4), misc=1 << 15)
        self.assertEqual(self.diagnosis(recording.file(), "lost-samples"), "")

    def test_throttling(self) -> None:
        recording = self.with_six_samples()
        for kind in [Type.THROTTLE, Type.UNTHROTTLE] * 2:
            recording.add(kind, words(0, 1, 1))
        self.assertIn("paused the sampling 2 times", self.output("info", stdin=recording.file()))
