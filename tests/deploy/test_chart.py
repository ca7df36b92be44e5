"""What the chart renders, and what it refuses."""

import json
import re
import shutil

import pytest
import yaml

from tests.deploy import images
from tests.deploy.cluster import CHART, EIDF
from tests.programs import ROOT, offbench, require_conda_package, run

EXAMPLES = [CHART / "values.yaml", CHART / "values-eidf.yaml", *sorted(CHART.glob("examples/*"))]
PRESETS = yaml.safe_load((CHART / "values.yaml").read_text())["presets"]
NAMESPACED = {"Deployment", "Ingress", "Job", "NetworkPolicy", "PersistentVolumeClaim", "Pod"}
NAMESPACED |= {"Secret", "Service", "ServiceMonitor"}
DIGEST = "sha256:" + "0123456789abcdef" * 4


def template(values, *flags, helm="helm4", name="trial", **options):
    command = [helm, "template", name, CHART, "-n", EIDF, *flags, "-f", "-"]
    return run(*command, input=json.dumps(values), **options)


def render(values, *flags, **options):
    done = template(values, *flags, **options)
    assert done.stderr == ""
    documents = filter(None, yaml.safe_load_all(done.stdout))
    return [item for document in documents for item in document.get("items", [document])]


def jobs(values, *flags, **options):
    return [item for item in render(values, *flags, **options) if item["kind"] == "Job"]


def pod_of(workload):
    return workload["spec"].get("template", workload)


def container_of(workload):
    (container,) = pod_of(workload)["spec"]["containers"]
    return container


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_is_namespaced_and_unprivileged(helm, example):
    run(helm, "lint", CHART, "-f", example)
    for item in render({}, "-f", example, helm=helm):
        assert item["kind"] in NAMESPACED
        if item["kind"] in ("Deployment", "Job", "Pod"):
            assert pod_of(item)["spec"]["automountServiceAccountToken"] is False
            assert container_of(item)["securityContext"]["readOnlyRootFilesystem"] is True


@pytest.mark.parametrize("example", EXAMPLES[2:], ids=lambda path: path.stem)
def test_example_suite_is_valid(example, tmp_path):
    for job in jobs({}, "-f", example):
        if suite := pod_of(job)["metadata"].get("annotations", {}).get("offbench/suite"):
            (tmp_path / "suite.yaml").write_text(suite)
            # A wrong suite exits 2. One of external GPU programs is read, and cannot run here.
            options = ["--dry-run", "--target=cpu", "--suite", tmp_path / "suite.yaml"]
            offbench("run", *options, expect=4 if "external:" in suite else 0)


def test_each_target_and_repeat_gets_a_job_with_its_image_resource_and_node():
    rendered = jobs({"targets": list(PRESETS), "repeats": 2})
    assert len({job["metadata"]["name"] for job in rendered}) == 2 * len(PRESETS)
    placed = {}
    for job in rendered:
        container = container_of(job)
        placed[job["metadata"]["labels"]["offbench/target"]] = (
            container["image"],
            set(container["resources"]["limits"]) - {"cpu", "memory"},
            list(pod_of(job)["spec"].get("nodeSelector", {}).values()),
        )
    nvidia, amd = images.name("nvidia"), images.name("amd")
    assert placed["cpu"] == (images.name("cpu"), set(), [])
    assert placed["a100-80"] == (nvidia, {"nvidia.com/gpu"}, ["NVIDIA-A100-SXM4-80GB"])
    assert placed["mixed-mig-1g"] == (nvidia, {"nvidia.com/mig-1g.5gb"}, [])
    assert placed["mi210"] == (amd, {"amd.com/gpu"}, ["AMD_Instinct_MI210"])


def test_a_releases_jobs_prefer_separate_nodes():
    first, second = map(pod_of, jobs({"repeats": 2}))
    (rule,) = first["spec"]["affinity"]["podAntiAffinity"].popitem()[1]
    assert rule["podAffinityTerm"]["topologyKey"] == "kubernetes.io/hostname"
    avoided = rule["podAffinityTerm"]["labelSelector"]["matchLabels"]
    assert avoided.items() <= second["metadata"]["labels"].items()


def test_eight_gpus_share_a_pod():
    (job,) = jobs({"targets": [{"preset": "h100", "gpus": 8}]})
    assert "--ranks=8" in container_of(job)["args"]
    assert container_of(job)["resources"]["limits"]["nvidia.com/gpu"] == 8
    assert {"name": "shm", "emptyDir": {"medium": "Memory"}} in pod_of(job)["spec"]["volumes"]


def test_eidf_jobs_have_no_name_and_come_from_the_projects_registry():
    for job in jobs({}, "-f", CHART / "values-eidf.yaml"):
        assert "name" not in job["metadata"]
        assert job["metadata"]["generateName"]
        assert container_of(job)["image"].startswith("registry.eidf.ac.uk/eidf000/offbench-")


def test_settings_reach_the_pod():
    toleration = {"key": "team", "operator": "Exists"}
    image = {"registry": "example.org/a/", "digests": {"cpu": DIGEST}, "pullSecrets": ["login"]}
    values = {"image": image, "labels": {"limit": 2_000_000}, "args": ["--size", 33_554_432]}
    (job,) = jobs(values | {"jobs": {"tolerations": [toleration], "ttlSecondsAfterFinished": 0}})
    pod = pod_of(job)
    assert container_of(job)["image"] == f"example.org/a/offbench-cpu@{DIGEST}"
    assert container_of(job)["args"][-2:] == ["--size", "33554432"]
    assert pod["spec"]["imagePullSecrets"] == [{"name": "login"}]
    assert pod["spec"]["tolerations"] == [toleration]
    assert job["metadata"]["labels"]["limit"] == pod["metadata"]["labels"]["limit"] == "2000000"
    assert job["spec"]["ttlSecondsAfterFinished"] == 0


def test_a_suite_file_arrives_as_it_was_saved(tmp_path):
    text = '\ufeff# {{ "a" }} é\r\nbenchmarks:\r\n\r\n  - stream\r\n'
    (tmp_path / "suite.yaml").write_bytes(text.encode())
    (job,) = jobs({}, f"--set-file=suite={tmp_path / 'suite.yaml'}")
    assert pod_of(job)["metadata"]["annotations"]["offbench/suite"] == text


def test_a_catalogue_reaches_the_collector_as_a_map_or_as_it_was_saved(tmp_path):
    def mounted(*flags):
        (collector,) = (item for item in render({}, *flags) if item["kind"] == "Deployment")
        return pod_of(collector)["metadata"]["annotations"]["offbench/catalogue"]

    file = tmp_path / "catalogue.yaml"
    file.write_text(mounted("-f", CHART / "examples" / "catalogue.yaml"))
    assert "NVIDIA Example" in offbench("plan", "--list", "--catalogue", file).stdout
    text = "\ufeffdevices:\r\n  - {name: H200, price: 1}\r\n"
    file.write_bytes(text.encode())
    assert mounted(f"--set-file=collector.catalogue={file}") == text


def test_awkward_release_names_give_valid_and_distinct_names():
    target = {"preset": "cpu", "name": "x" * 18, "pods": 999}
    names = []
    for release in ("offbench", "a", "a.b", "a-b", "7", "x" * 53, "x" * 52 + "y"):
        for item in render({"targets": [target], "jobs": {"runId": "abcdef"}}, name=release):
            name = item["metadata"]["name"] + ("-998" if item["kind"] == "Job" else "")
            assert re.fullmatch("[a-z][-a-z0-9]{0,61}[a-z0-9]", name)
            names.append((item["kind"], name))
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"target": ["cpu"]}, "target"),
        ({"targets": ["h1000"]}, "h1000"),
        ({"targets": ["cpu", "cpu"]}, "two are called cpu"),
        ({"targets": [{"preset": "h100", "gpu": 2}]}, "gpu"),
        ({"targets": [{"preset": "h100", "gpus": 9}]}, "gpus"),
        ({"targets": [{"preset": "cpu", "gpus": 2}]}, "no GPUs"),
        ({"targets": [{"preset": "cpu", "pods": 2, "ranks": 3}]}, "do not divide"),
        ({"collector": {"memory": "1G1"}}, "memory"),
        ({"collector": {"externalUrl": "https://example.org"}}, "existingSecret"),
        ({"collector": {"catalogue": "site.yaml"}}, "catalogue"),
        (
            {"existingSecret": "a", "collector": {"externalUrl": "http://a", "catalogue": "a:"}},
            "own",
        ),
        ({"image": {"digests": {"cpu": "abc"}}}, "digests"),
        ({"run": "no"}, "run"),
        ({"ingress": {"enabled": True}}, "ingress.host"),
        ({"ingress": {"enabled": True, "host": "a.invalid"}}, "ingress.tlsSecret"),
        ({"existingSecret": "a", "collector": {"externalUrl": "http://a.invalid"}}, "allowHttp"),
    ],
)
def test_mistake_is_named(helm, values, named):
    assert named in template(values, helm=helm, expect=1).stderr


def test_clear_text_is_an_explicit_choice():
    ingress = {"enabled": True, "host": "a.invalid", "allowHttp": True}
    (rendered,) = (item for item in render({"ingress": ingress}) if item["kind"] == "Ingress")
    assert "tls" not in rendered["spec"]

    def find_clients_allowing_http(**collector):
        values = {"existingSecret": "a", "collector": collector, "spool": {"enabled": True}}
        return {
            container_of(item)["name"]
            for item in render(values)
            if item["kind"] in ("Deployment", "Job", "Pod")
            and {"name": "OFFBENCH_ALLOW_HTTP", "value": "1"} in container_of(item)["env"]
        }

    assert not find_clients_allowing_http()
    assert not find_clients_allowing_http(externalUrl="http://a.b.svc:8080")
    allowing = find_clients_allowing_http(externalUrl="http://a.invalid", allowHttp=True)
    assert allowing == {"benchmark", "courier", "test"}


def test_eidf_refuses_a_gpu_that_it_lacks():
    refusal = template({"targets": ["mi210"]}, "-f", CHART / "values-eidf.yaml", expect=1).stderr
    assert "a100-40, a100-80, a100-mig-1g, a100-mig-3g, cpu, h100, h200, nvidia" in refusal


def test_chart_has_the_projects_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == images.VERSION


def test_plain_manifests_match_the_chart(tmp_path):
    require_conda_package("Helm", is_present=bool(shutil.which("helm4")))
    run("make", "-C", ROOT, "k8s", f"K8S={tmp_path}", "HELM=helm4")
    run("diff", "-ru", "--exclude=kustomization.yaml", ROOT / "k8s", tmp_path)
