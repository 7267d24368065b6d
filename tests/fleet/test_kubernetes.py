"""The manifests of `warpgauge fleet kubernetes`. scripts/test-fleet shows them to a real server."""

import json

import pytest
import yaml
from fleet.made_up import FakeNode
from programs import warpgauge

FLAGS = {"--image": "example.org/warpgauge:1", "--claim": "runs", "--nodes": 2, "--gpus": 2}


def kubernetes(*more, expect=0, **changed):
    flags = {**FLAGS, **{f"--{name}": value for name, value in changed.items()}}
    return warpgauge("fleet", "kubernetes", *(f"{name}={value}" for name, value in flags.items()),
                     *more, expect=expect)


def pod_of(job):
    return job["spec"]["template"]["spec"]


def test_each_node_gets_one_pod_with_all_its_gpus_and_no_second_try():
    job = yaml.safe_load(kubernetes("--selector", "gpu=true", nodes=8, gpus=4).stdout)
    spec, pod = job["spec"], pod_of(job)
    assert (spec["completionMode"], spec["completions"], spec["parallelism"]) == ("Indexed", 8, 8)
    assert (spec["backoffLimitPerIndex"], pod["restartPolicy"]) == (0, "Never")
    assert pod["containers"][0]["resources"]["limits"] == {"nvidia.com/gpu": 4}
    assert pod["nodeSelector"] == {"gpu": "true"}
    (rule,) = pod["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert rule["labelSelector"]["matchLabels"] == spec["template"]["metadata"]["labels"]


def test_the_containers_arguments_make_a_pass_and_its_report_without_a_shell(tmp_path):
    def start(manifest, *more, node="", expect):
        (container,) = pod_of(yaml.safe_load(manifest.stdout))["containers"]
        assert "command" not in container
        volume = container["volumeMounts"][0]["mountPath"]
        return warpgauge(*(word.replace(volume, str(tmp_path)).replace("$(WARPGAUGE_NODE)", node)
                           for word in container["args"]),
                         *more, env={"WARPGAUGE_NODE": node}, expect=expect)

    start(kubernetes(name="1"), "--bin-dir", FakeNode(tmp_path / "bin", gpus=1).folder,
          node="worker-1", expect=0)
    report = json.loads(start(kubernetes("--report", name="1"), "--json", expect=1).stdout)
    assert report["gpus"][0]["file"].startswith(str(tmp_path / "1/worker-1"))
    assert report["missing_nodes"] == ["worker-1"]  # It has one GPU of two.
    assert "too_few_nodes" in [remark["code"] for remark in report["remarks"]]


def test_an_image_stays_text():
    image = 'a"},{b:#c'
    assert pod_of(yaml.safe_load(kubernetes(image=image).stdout))["containers"][0]["image"] == image


@pytest.mark.parametrize("flag, value", [
    ("image", "two words"), ("claim", "Runs"), ("claim", "a\nb: c"), ("nodes", 0), ("gpus", -1),
    ("name", "x" * 53), ("selector", "gpu"), ("burn", "soon")])
def test_a_value_that_would_not_work_is_refused_by_name(flag, value):
    done = kubernetes(**{flag: value}, expect=2)
    assert f"--{flag}" in done.stderr and done.stdout == ""
