"""Records with ncflame's own samplers and an empty PATH, as any kind of user."""

import json
import os
import re
import shutil
import subprocess
from typing import Any, Dict, List

from harness.command import NCFLAME, CommandTest, Result
from harness.recording import build_busy, build_program

MS = 10**6

# Runs a command as an ordinary user, who may lock 64 KiB; or with a system call refused, as by Docker.
# Each folder has its own user, as a user's recordings share what the kernel lets that user lock.
LAUNCHER = r"""
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {4, rules};
    struct stat folder;
    stat(".", &folder);
    if (strcmp(argv[1], "refused") == 0) {
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    } else if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){65536, 65536}) ||
               (geteuid() == 0 && (setgid(65534) || setuid(40000 + folder.st_ino % 20011)))) {
        return 99;
    }
    return execv(argv[2], argv + 2);
}
"""


class SamplerTest(CommandTest):
    launcher: List[str] = []

    def setUp(self) -> None:
        super().setUp()
        self.need_part("elfutils")
        self.need_real_processor("there are no perf events, and there is no ptrace")
        build_busy(self)
        self.build("launch", LAUNCHER)
        self.folder.chmod(0o777)
        shutil.copy(NCFLAME, self.folder / "ncflame")

    def need_root(self) -> None:
        if os.geteuid() != 0:
            self.skipTest("this needs root")

    def build(self, name: str, source: str) -> None:
        build_program(self, name, source)

    def command(self, *arguments: str) -> List[str]:
        record = ["./ncflame", "record", "-o", "run.data", *arguments]
        return ["env", "PATH=", *self.launcher, *record]

    def record(self, *arguments: str) -> Result:
        return self.execute(self.command(*arguments))

    def start(self, argv: List[str]) -> "subprocess.Popen[bytes]":
        quiet: Dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(argv, cwd=self.folder, env=self.env, **quiet)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def facts(self, *options: str) -> Dict[str, Any]:
        return json.loads(self.ncflame("info", "--json", "run.data", *options).out)

    def weight(self, pattern: str, *options: str) -> int:
        lines = [row.rsplit(" ", 1) for row in self.ncflame("fold", "run.data", *options).out.splitlines()]
        return sum(int(weight) for stack, weight in lines if re.search(pattern, stack))
