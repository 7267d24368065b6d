"""Made-up nodes and fleets, from a run that was recorded on one real H100."""

import copy
import json

from harness.fake_programs import FakePrograms
from runs import log_of
from stand_ins import printed_records, topology_answer
from suites.recorded_suite import joined_run

SUITES = ["global", "arithmetic", "tensor", "units", "link", "memtest", "burn"]
_RECORDED = joined_run(arithmetic="h100", memtest="h100")

# What a test adds to a program may use `gpu` and `node`, and change what the program then prints.
START = """import json, random
gpu = int(sys.argv[2]) if len(sys.argv) > 2 else None
node = os.environ.get("WARPGAUGE_NODE") or os.environ.get("SLURMD_NODENAME", "here")
def mark(event):
    with open({events!r}, "a") as events:
        print(json.dumps([event, node, gpu, time.monotonic()]), file=events)
"""

PROBE = """
gpus, unreachable, reading = {count}, [], json.loads({reading!r})
{code}
uuids = [f"GPU-{{node}}-{{index}}" for index in range(gpus)]
if "--watch" in sys.argv:
    for _ in sys.stdin:
        print(json.dumps(reading), flush=True)
elif "--unreachable" in sys.argv:
    print(json.dumps({{"unreachable": unreachable, "reachable_uuids": uuids}}))
else:
    for uuid in uuids:
        identity = {{"uuid": uuid, "serial": uuid.replace("GPU", "S")}}
        print(json.dumps({{**json.loads({gpu!r}), "identity": identity}}))
"""

SUITE = """
start, factor, records = time.monotonic(), 1, {records}
mark("{suite} starts")
{code}
for record in records:
    if "samples_ns" in record:
        record["samples_ns"] = [round(ns * factor) + random.randrange(16)
                                for ns in record["samples_ns"]]
    print(json.dumps(record), flush=True)
time.sleep(max(0, start + {seconds} * factor - time.monotonic()))
mark("{suite} ends")
if not records:
    print("no log of it was recorded", file=sys.stderr)
    sys.exit(77)
"""

LOST = {"pci_address": "00000000:3B:00.0", "lost": True, "evidence": "the driver called it lost"}


def recorded_run():
    return copy.deepcopy(_RECORDED)


class FakeNode(FakePrograms):
    """A --bin-dir for `warpgauge check`. A suite takes as long as its samples need. Those that a
    pass can do without, or with `skips_all` all of them, only note their start and end."""

    def __init__(self, folder, gpus=3, skips_all=False):
        super().__init__(folder)
        self.run, self.gpus, self.skips_all = recorded_run(), gpus, skips_all
        self.events_path = folder / "events"
        self.start = START.format(events=str(self.events_path))
        self.set_probe()
        for suite in SUITES:
            self.set_suite(suite)

    def set_probe(self, code=""):
        gpu = self.run.one("fingerprint")["gpu"]
        self.write("probe", topology_answer(gpu) + self.start + PROBE.format(
            count=self.gpus, code=code, gpu=json.dumps(gpu),
            reading=json.dumps(self.run.one("conditions")["before"])))

    def set_suite(self, suite, code=""):
        records, seconds = [], 0.1 if suite == "link" else 0
        if suite in self.run.one("plan")["suites"] and not self.skips_all:
            records = [record for record in self.run.block(suite)
                       if record["type"] in ("device", "series", "skip")]
            seconds = 0.05 + sum(sum(record.get("samples_ns", [])) / 1e9
                                 + sum(record.get("samples_cycles", [])) / 2e9
                                 for record in records)
        self.write(suite, self.start + SUITE.format(
            suite=suite, code=code, records=printed_records(suite, records), seconds=seconds))

    def events(self, event):
        """Each time that it happened: the node, the GPU and the time."""
        lines = self.events_path.read_text().splitlines() if self.events_path.exists() else []
        return [rest for what, *rest in map(json.loads, lines) if what == event]

    def times(self, event):
        """When it happened, for each GPU."""
        return {gpu: when for _, gpu, when in self.events(event)}

    def nodes_with(self, event):
        return {node for node, _, _ in self.events(event)}


class FakeFleet:
    """A folder of runs, as the nodes of a cluster leave it."""

    def __init__(self, folder):
        self.folder = folder
        self.count = 0

    def run(self, slower=1, suite="global"):
        """A new run, in which one suite took `slower` times as long."""
        self.count += 1
        return recorded_run().only("global", "arithmetic", suite).repeat(self.count).scale(
            slower, suite)

    def add(self, node, index, run=None, **facts):
        """Returns the path of the results. Without a node, the run gets no private file."""
        run = run or self.run()
        path = run.save(self.folder / f"run-{self.count}" / f"gpu{index}.json")
        if node:
            log_of(path).with_name(f"gpu{index}.node.txt").write_text(json.dumps({
                "run": json.loads(path.read_text())["id"], "node": node, "index": index,
                "uuid": f"GPU-{node}-{index}", **facts}))
        return path

    def add_node(self, node, gpus, slower=1, **fingerprint):
        """Its cards differ by up to 1.5%, as healthy ones do."""
        for index in range(gpus):
            self.add(node, index, self.run(slower * (1 + index % 4 / 200)).set_gpu(**fingerprint))

    def note(self, *notes):
        self.folder.mkdir(exist_ok=True)
        self.count += 1
        (self.folder / f"{self.count}.fleet.txt").write_text(json.dumps(notes))
