"""The CPU time and memory of the JVMs and engines that this process has started."""

import contextlib
import os
import re
from pathlib import Path

# Linux keeps 15 characters of a name.
ENGINE, JVM = "bellows-executo", "java"
THREAD_KINDS = {"Tasks": re.compile("Executor task"), "JIT and GC": re.compile("C[12] Compiler|GC|G1|VM Thread")}
OTHER_THREADS = "Driver"


def stat(folder: Path) -> tuple[str, list[str]]:
    """Returns the name of a process or thread, and its fields from the state on."""
    name, _, fields = (folder / "stat").read_text().partition("(")[2].rpartition(")")
    return name, fields.split()


def descendants(name: str) -> list[Path]:
    parents, names = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            names[folder], fields = stat(folder)
            parents[folder] = Path("/proc", fields[1])
    ours = Path("/proc", str(os.getpid()))

    def descends(folder: Path) -> bool:
        return folder in parents and (parents[folder] == ours or descends(parents[folder]))

    return [folder for folder in names if names[folder] == name and descends(folder)]


def cpu_seconds(folder: Path) -> float:
    user, system = stat(folder)[1][11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_mib(folder: Path) -> float:
    return int((folder / "status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


class JvmClock:
    """Shares out the JVMs' CPU time since it was made. That of a thread that has ended counts as the driver's."""

    def __init__(self, jvms: list[Path]) -> None:
        self.jvms = jvms
        self.total, self.threads = sum(map(cpu_seconds, jvms)), self.by_thread()

    def by_thread(self) -> dict[tuple[str, Path], float]:
        times: dict[tuple[str, Path], float] = {}
        for thread in (thread for jvm in self.jvms for thread in (jvm / "task").iterdir()):
            with contextlib.suppress(OSError):
                name = stat(thread)[0]
                times |= {(kind, thread): cpu_seconds(thread) for kind, of in THREAD_KINDS.items() if of.match(name)}
        return times

    def read(self) -> dict[str, float]:
        seconds = dict.fromkeys(THREAD_KINDS, 0.0)
        for key, time in self.by_thread().items():
            seconds[key[0]] += time - self.threads.get(key, 0)
        return seconds | {OTHER_THREADS: max(0, sum(map(cpu_seconds, self.jvms)) - self.total - sum(seconds.values()))}
