"""What all programs that stand in for the probe or a suite share, in benchmarks and in tests."""

import functools
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any


@functools.cache
def build_line(warpgauge: Path) -> str:
    """What a suite, and the probe when it lists the GPUs, must print first to be accepted."""
    with tempfile.TemporaryDirectory() as no_programs:
        info = subprocess.run([warpgauge, "info", "--json", "--bin-dir", no_programs],
                              capture_output=True, check=True).stdout
    return json.dumps({"type": "build", **json.loads(info)["build"]}, separators=(",", ":"))


def topology_answer(gpu: dict[str, object]) -> str:
    """Code with which a stand-in probe answers `--topology`: such GPUs on NVSwitch."""
    return f"""
if "--topology" in sys.argv:
    import json
    numbers = sys.argv[-1].split(",")
    gpus = [{{"index": int(number), "gpu": {gpu!r}, "run": None, "nvlinks": 18,
             "nvlink_mb_per_s": 26562, "numa_node": 0, "acs_redirects": None,
             "iommu_translates": None}} for number in numbers]
    paths = [{{"first": first, "second": second, "peer_access": True, "kind": "same_gpu",
              **({{"kind": "nvswitch", "nvlinks": 18}} if number != numbers[first] else {{}})}}
             for second, number in enumerate(numbers) for first in range(second)]
    print(json.dumps({{"gpus": gpus, **({{"paths": paths}} if paths else {{}})}}))
    sys.exit()
"""


def for_a_check(suite: str, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What a suite prints with `--scope verdict`, given what it prints without."""
    kept = [record for record in records
            if not str(record.get("name")).startswith(("vendor_", "gemm_portable"))]
    return [{**record, "samples_ns": record["samples_ns"][:7]}
            if suite == "global" and "samples_ns" in record else record for record in kept]


def printed_records(suite: str, records: list[dict[str, Any]]) -> str:
    """An expression for a stand-in suite: the records that its arguments ask for."""
    return f"({for_a_check(suite, records)!r} if 'verdict' in sys.argv else {records!r})"
