"""The processors and memory that this process may really use."""

import os
import platform
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

GB = 2**30
_REFERENCE_ROUND = 0.0057
"""The seconds of one round of `pace` on a core of an AMD EPYC (Zen 3, AVX2)."""


def usable_cpus() -> int:
    """The least that affinity, cgroups and Slurm allow."""
    from joblib import cpu_count

    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    return min(cpu_count(), int(granted)) if granted else cpu_count()


@cache
def usable_memory() -> int:
    """The least, in bytes, that the hardware, cgroups and Slurm allow."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits(Path("/"))]
    for variable, count in [("SLURM_MEM_PER_NODE", 1), ("SLURM_MEM_PER_CPU", usable_cpus())]:
        if megabytes := int(os.environ.get(variable, 0)):
            limits.append(megabytes * 2**20 * count)
    return min(limits)


def children_bytes(process: psutil.Process) -> int:
    """The memory of the processes that one has started, less what they share with others."""
    total = 0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_full_info().uss
    return total


@cache
def hardware() -> dict[str, str]:
    """What a reader needs in order to judge timings."""
    lines = _text(Path("/proc/cpuinfo")).splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.processor(),
        "cores": str(usable_cpus()),
        "memory": f"{usable_memory() / GB:.0f} GB",
        "system": f"{platform.system()} {platform.machine()}",
    }


@cache
def pace() -> float:
    """How many times as long this machine takes as the one whose seconds the forecasts give.

    It is measured, and so is for telling people how long to wait: no result may depend on it.
    """
    import numpy as np
    from threadpoolctl import threadpool_limits

    values, rounds = np.random.default_rng(0).random((256, 256), np.float32), []
    with threadpool_limits(1):
        for _ in range(5):
            start = time.perf_counter()
            for _ in range(8):  # a fit is matrix products, other vector work and plain code
                values @ values
                np.sort(values)
                sum(step * step for step in range(3000))
            rounds.append(time.perf_counter() - start)
    return float(np.median(rounds)) / _REFERENCE_ROUND


def _cgroup_limits(root: Path) -> list[int]:
    """The memory limits of this process's control groups and of their ancestors."""
    files = []
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controller, group = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            own = Path(group.lstrip("/"))
            files += [root / "sys/fs/cgroup" / controller / g / name for g in [own, *own.parents]]
    return [int(text) for text in map(_text, files) if text.strip().isdigit()]


def _text(path: Path) -> str:
    return path.read_text() if path.is_file() else ""
