"""A made-up --bin-dir: a probe and suites that replay a recorded run, or misbehave."""

import json
import sys

from harness.fake_rank import rank_code
from programs import BIN
from runs import Run
from stand_ins import build_line, printed_records, topology_answer

RECORDED_CLOCK_HZ = 1.98e9
PROBE = """
if "--watch" in sys.argv:
    readings = {readings!r}
    for request in sys.stdin:
        print(readings[0], flush=True)
        if request.strip() == "health" and len(readings) > 1:
            del readings[0]
elif len(sys.argv) == 1:
    print({gpus!r})
"""


def lines(records):
    return "\n".join(json.dumps(record) for record in records)


class FakePrograms:
    def __init__(self, folder, run=None):
        self.folder = folder
        self.run = run or Run()
        folder.mkdir()
        self.probe()
        self.replay("global")
        for name in ("gpu-links", "rank"):
            self.write(name, "print('no stand-in plays it', file=sys.stderr)\nsys.exit(77)")

    def write(self, name, code, build=None):
        """The program first names its build, as the real ones do: ours, or this line."""
        build = build or build_line(BIN / "warpgauge")
        names_build = "len(sys.argv) == 1" if name == "probe" else "True"
        path = self.folder / f"warpgauge-{name}"
        path.write_text(f"#!{sys.executable} -S\nimport os, sys, time\n"
                        f"if {names_build}: print({build!r}, flush=True)\n{code}\n")
        path.chmod(0o755)

    def probe(self, gpu_count=1, later=(), **reading):
        """`later` lists what changes with each further reading of the GPU's health."""
        gpu = self.run.one("fingerprint")["gpu"]
        gpus = lines({**gpu, "identity": {"uuid": f"GPU-made-up-{index}", "serial": f"S{index}"}}
                     for index in range(gpu_count))
        readings = [{**self.run.one("conditions")["before"], **reading}]
        for change in later:
            readings.append({**readings[-1], **change})
        self.write("probe", topology_answer(gpu) + PROBE.format(
            gpus=gpus, readings=list(map(json.dumps, readings))))

    def replay(self, suite, first="", build=None):
        """Takes as long as the samples say, or the run would not be valid."""
        records = [record for record in self.run.block(suite)
                   if record["type"] in ("device", "series", "skip", "fault")]
        seconds = sum(sum(record.get("samples_ns", [])) / 1e9
                      + sum(record.get("samples_cycles", [])) / RECORDED_CLOCK_HZ
                      for record in records)
        self.write(suite, f"import json\n{first}\nrecords = {printed_records(suite, records)}\n"
                   "print(*map(json.dumps, records), sep='\\n', flush=True)\n"
                   f"time.sleep({seconds})", build)

    def rank(self, added=""):
        """See fake_rank.py for what may be added."""
        self.write("rank", rank_code(added))

    def hang(self, suite):
        """Returns the file in which the program writes its process id once it runs."""
        marker = self.folder / f"{suite}.pid"
        self.write(suite, f"os.symlink(str(os.getpid()), {str(marker)!r})\ntime.sleep(600)")
        return marker
