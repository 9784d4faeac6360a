"""A flight recorder, and a control loop for it that stalls on request."""

import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any, Dict, List

from harness.command import NCFLAME, PATIENCE, CommandTest
from harness.recording import need_perf

# "control" takes a lock every 5 ms, and is signalled by "sensor" as often. "pool" is idle, and
# "napper" sleeps. Each byte on standard input is an order, which is carried out by "logger".
ROBOT = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static pthread_mutex_t state = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t data = PTHREAD_COND_INITIALIZER, work = PTHREAD_COND_INITIALIZER;
static volatile int pause_sensor, frozen;
static volatile unsigned long cycles, sink;
static void read_state(void) { pthread_mutex_lock(&state); pthread_mutex_unlock(&state); }
static void await(pthread_cond_t *what)
{
    pthread_mutex_lock(&queue);
    pthread_cond_wait(what, &queue);
    pthread_mutex_unlock(&queue);
}
static void take_data(void) { await(&data); }
static void *control(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (;; cycles++) {
        take_data();
        read_state();
        for (int i = 0; i < 100000; i++) sink += i;
    }
}
static void *sensor(void *name)
{
    pthread_setname_np(pthread_self(), name);
    while (!frozen) {
        for (; pause_sensor; pause_sensor--) usleep(5000);
        usleep(5000);
        pthread_cond_signal(&data);
    }
    return NULL;
}
static void *pool(void *name) { pthread_setname_np(pthread_self(), name); for (;;) await(&work); }
static void *napper(void *name)
{
    pthread_setname_np(pthread_self(), name);
    while (!frozen) usleep(600000);
    return NULL;
}
static void flush_log(void)
{
    pthread_mutex_lock(&state);
    usleep(700000);
    pthread_mutex_unlock(&state);
}
static void run_cycles(int count) { for (unsigned long end = cycles + count; cycles < end;) usleep(1000); }
int main(void)
{
    pthread_t thread;
    pthread_setname_np(pthread_self(), "logger");
    pthread_create(&thread, NULL, control, "control");
    pthread_create(&thread, NULL, sensor, "sensor");
    pthread_create(&thread, NULL, pool, "pool");
    pthread_create(&thread, NULL, napper, "napper");
    run_cycles(20);
    fclose(fopen("ready", "w"));
    for (int order; (order = getchar()) != EOF; run_cycles(10)) {
        if (order == 'l') flush_log();
        if (order == 's') pause_sensor = 140;
        if (order == 'w') run_cycles(400);
        if (order == 'f') fclose(fopen("finished", "w"));
        if (order == 'd') {
            pthread_mutex_lock(&state);
            usleep(50000);
            frozen = 1;
            pause();
        }
    }
    return 0;
}
"""

# Far above what a busy machine delays a thread by, and below the robot's stalls.
LIMIT = ("--on-wait", "400")


class Flight:
    """Records the robot into ./shots, with no terminal."""

    def __init__(self, test: CommandTest, *options: str) -> None:
        need_perf(test)
        test.need("cc")
        test.need_part("elfutils")
        test.need_real_processor("nothing can be recorded")
        self.test = test
        self.folder = test.folder / "shots"
        built = test.execute(["cc", "-O0", "-pthread", "-o", "robot", test.write("robot.c", ROBOT)])
        test.assertEqual(built.status, 0, built.err)
        self.process = subprocess.Popen(
            [NCFLAME, "record", "--snapshots", "shots", *options, "--", "./robot"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=test.folder,
            env=test.env,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stderr
        self.orders, self.messages = self.process.stdin, self.process.stderr
        self.heard = ""
        os.set_blocking(self.messages.fileno(), False)
        test.addCleanup(self.close)
        self.await_file("ready")

    def close(self) -> None:
        self.end()
        self.orders.close()
        self.messages.close()

    def said(self) -> str:
        self.heard += (self.messages.read() or b"").decode()
        return self.heard

    def await_file(self, name: str) -> None:
        self.test.wait_until((self.test.folder / name).exists, self.said)

    def await_message(self, text: str, times: int = 1) -> None:
        self.test.wait_until(lambda: self.said().count(text) >= times, self.said)

    def order(self, orders: str) -> None:
        self.orders.write(orders.encode())
        self.orders.flush()

    def ask(self) -> Path:
        """Has a snapshot written, and returns it."""
        written = self.said().count("wrote")
        self.process.send_signal(signal.SIGUSR2)
        self.await_message("wrote", written + 1)
        return self.snapshots()[-1]

    def end(self, number: int = signal.SIGTERM) -> int:
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)

    def snapshots(self) -> List[Path]:
        return sorted(self.folder.glob("snapshot-0*"))

    def causes(self) -> List[str]:
        return [path.name.split("-")[-1][: -len(".pb.gz")] for path in self.snapshots()]

    def report(self, *arguments: Any) -> Dict[str, Any]:
        result = self.test.ncflame(*map(str, arguments), "--json")
        self.test.assertEqual(result.status, 0, result.err)
        return json.loads(result.out)
