"""The chart on a real cluster, as a project member.

Scenarios mostly wait, so all that were selected run at once, each as a release of its own. That
also shows that releases can share a namespace.
"""

import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deploy import images
from tests.deploy.cluster import EIDF, ORDINARY, Release, condition, ending, started, until
from tests.programs import ROOT, read_lines, require_conda_package

HELMS = ("helm3", "helm4")
LONGEST_NAME = 53
ROUNDS = 2
STREAM = {"benchmark": "stream", "kernel": "triad", "variant": "tuned", "size": 100_003}
SUITE = {"rounds": ROUNDS, "repetitions": 3, "compiler": "clang", "benchmarks": [STREAM]}
RECORDS = 2 * ROUNDS  # host and omp
JACOBI = {"benchmark": "jacobi", "variant": "tuned", "size": 67}
# The machine is crowded: threads that spin would starve the rest, and a collector can start late.
JOBS = {"env": [{"name": "OMP_NUM_THREADS", "value": "1"}], "deliverySeconds": 300}
VALUES = {"suite": SUITE, "jobs": JOBS}
NO_SPOOL = {"spool": {"enabled": False}}

# Holds the run after its first record, until /tmp/go exists.
PAUSE = 'while [ -s /results/$OFFBENCH_JOB.jsonl -a ! -e /tmp/go ]; do sleep .2; done; exec "$@"'
PAUSING = VALUES | {"args": [f"--wrap=sh -c {shlex.quote(PAUSE)} sh"]}

SCENARIOS = {}


def scenario(*helms, namespace=EIDF, longest_name=False):
    def register(function):
        for helm in helms:
            name = f"{function.__name__}-{namespace[:4]}-{helm}".replace("_", "-")
            release = name.rjust(LONGEST_NAME, "9") if longest_name else name
            SCENARIOS[name] = (function, helm, release, namespace)
        return function

    return register


def ids(records):
    return sorted(record["id"] for record in records)


def delivered(release, count):
    records = until(lambda: len(got := release.records()) >= count and got, f"{count} records")
    assert len(records) == count
    assert {record["status"] for record in records} == {"ok"}
    return records


def paused_pod(release, other_than=None):
    def find():
        pods = [pod for pod in release.get("pods") if pod["status"]["phase"] == "Running"]
        names = {pod["metadata"]["name"] for pod in pods} - {other_than}
        return names and names.pop()

    name = until(find, "a running pod")
    wait = "until [ -s /results/$OFFBENCH_JOB.jsonl ]; do sleep .2; done"
    release.kubectl("exec", name, "--", "sh", "-c", wait)
    return name


def let_go(release, pod):
    release.kubectl("exec", pod, "--", "touch", "/tmp/go", expect=None)


def evict(release, pod):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    path = f"/api/v1/namespaces/{release.namespace}/pods/{pod}/eviction"
    release.cluster.admin("create", "--raw", path, "-f", "-", input=json.dumps(eviction))


def install_collector_first(release, values):
    release.apply("install", values | {"run": False})
    assert release.records() == []


def scale_collector(release, replicas):
    selector = f"{release.selector},app.kubernetes.io/component=collector"
    release.kubectl("scale", "deployment", "-l", selector, f"--replicas={replicas}")
    until(lambda: len(release.get("pods", "collector")) == replicas, "the collector to scale")


def failed_once(release, exit_code):
    assert release.outcomes() == ["Failed"]
    (pod,) = release.get("pods")
    assert ending(pod)["exitCode"] == exit_code
    return pod


def assert_omp_against_host(release):
    (row,) = [row for row in json.loads(release.query("compare")) if row["benchmark"] == "stream"]
    assert (row["model"], row["baseline_model"]) == ("omp", "host")
    assert (row["kernel"], row["variant"]) == ("triad", "tuned")
    assert row["ratio"] > 0


@scenario("helm4", namespace=ORDINARY)
def main_job(release):
    catalogue = {"devices": [{"name": "Our GPU", "kind": "gpu"}]}
    release.apply("install", VALUES | {"site": "here", "collector": {"catalogue": catalogue}})
    assert release.outcomes() == ["Complete"]
    assert_omp_against_host(release)

    (pod,) = release.get("pods")
    records = delivered(release, RECORDS)
    assert ids(records) == ids(release.logged_records())
    where = {"node": "node1", "pod": pod["metadata"]["name"], "site": "here"}
    where |= {"image": images.name("cpu"), "revision": images.REVISION}
    for record in records:
        assert where.items() <= record["env"].items()
        assert len(record["samples"]) == 3

    (collector,) = release.get("pods", "collector")
    known = release.kubectl(
        "exec", collector["metadata"]["name"], "--", "offbench", "plan", "--list"
    )
    assert "Our GPU" in known
    assert "triad" in release.follow_note("Print the comparison")
    release.follow_note("Pull every record")
    assert ids(read_lines(release.cluster.folder / "results.jsonl")) == ids(records)


@scenario(*HELMS, longest_name=True)
@scenario(*HELMS, namespace=ORDINARY, longest_name=True)
def life_cycle(release):
    release.apply("install", VALUES)
    assert release.outcomes() == ["Complete"]
    token = release.token()
    assert "Succeeded" in release.helm("test", "--timeout=10m").stdout

    release.apply("upgrade", VALUES | {"run": False})
    assert release.outcomes() == ["Complete"]
    release.apply("upgrade", VALUES)
    assert release.outcomes() == ["Complete"] * 2
    records = delivered(release, 2 * RECORDS)
    assert len({record["run"] for record in records}) == 2

    release.follow_note("Jobs outlive")
    release.helm("uninstall")
    assert release.get("jobs") == []
    until(lambda: not release.get("pods", "collector"), "the collector to go")

    release.apply("install", VALUES | {"run": False})
    assert release.token() == token
    assert ids(release.records()) == ids(records)


@scenario(*HELMS)
def long_queue(release):
    values = VALUES | {"repeats": 2, "labels": {"queue": "full"}}
    release.apply("install", values, "--timeout=20s", expect=1)

    jobs = release.get("jobs")
    assert [job["spec"]["suspend"] for job in jobs] == [True, True]
    assert all(job["metadata"]["generateName"] for job in jobs)

    release.follow_note("without waiting")
    jobs = release.get("jobs")
    assert len(jobs) == 4
    assert release.get("pods") == []

    # One that Helm gave up on, and one that was rendered alone.
    jobs.sort(key=lambda job: job["metadata"]["creationTimestamp"])
    for job in (jobs[0], jobs[-1]):
        release.kubectl("patch", "job", job["metadata"]["name"], "-p", '{"spec":{"suspend":false}}')
    delivered(release, 2 * RECORDS)
    assert_omp_against_host(release)


def two_pods(**suite):
    suite = SUITE | {"model": "omp", "benchmarks": [JACOBI]} | suite
    return {"suite": suite, "targets": [{"preset": "cpu", "name": "longest-name-there", "pods": 2}]}


@scenario(*HELMS, longest_name=True)
def mpi_across_pods(release, **values):
    any_user = {"podSecurityContext": {"runAsUser": 54321}}
    release.apply("install", VALUES | any_user | two_pods(rounds=1) | values)
    assert release.outcomes() == ["Complete"]
    assert [ending(pod)["exitCode"] for pod in release.get("pods")] == [0, 0]
    (record,) = delivered(release, 1)
    assert (record["benchmark"], record["ranks"], record["resources"]["nodes"]) == ("jacobi", 2, 2)


@scenario("helm4")
def mpi_loses_a_pod(release):
    install_collector_first(release, PAUSING | two_pods())
    release.follow_note("without waiting")

    def pod(index):
        running = [pod for pod in release.get("pods") if pod["status"]["phase"] == "Running"]
        named = {pod["spec"]["hostname"][-1]: pod["metadata"]["name"] for pod in running}
        return named.get(str(index))

    def nudged_to_the_end():
        for name in filter(None, (pod(0), pod(1))):
            let_go(release, name)
        return all(map(condition, release.get("jobs")))

    until(release.logged_records, "the first record")
    evict(release, pod(1))
    until(lambda: any(p["status"]["phase"] == "Failed" for p in release.get("pods")), "a failure")
    until(nudged_to_the_end, "the Job")
    assert release.outcomes() == ["Complete"]
    assert sorted(record["round"] for record in delivered(release, ROUNDS)) == [1, 2]


@scenario(*HELMS)
def collector_deleted(release):
    install_collector_first(release, PAUSING)
    release.follow_note("without waiting")
    pod = paused_pod(release)
    delivered(release, 1)

    (collector,) = release.get("pods", "collector")
    release.kubectl("delete", "pod", collector["metadata"]["name"], "--wait=false")
    let_go(release, pod)
    assert release.outcomes() == ["Complete"]
    assert ids(delivered(release, RECORDS)) == ids(release.logged_records())
    # The Job and the courier have both sent every record.
    assert "the collector has all" in release.log(*release.get("pods"))


@scenario("helm3")
def evicted(release):
    install_collector_first(release, PAUSING | {"jobs": JOBS | {"retries": 0}})
    release.follow_note("without waiting")
    first = paused_pod(release)
    evict(release, first)
    second = paused_pod(release, other_than=first)
    let_go(release, second)

    assert release.outcomes() == ["Complete"]
    records = delivered(release, RECORDS)
    assert len({(record["model"], record["round"]) for record in records}) == RECORDS
    assert len({record["run"] for record in records}) == 1
    assert sorted(record["env"]["pod"] == first for record in records) == [False] * 3 + [True]


def run_without_collector(release, values):
    install_collector_first(release, values | {"jobs": JOBS | {"deliverySeconds": 1}})
    scale_collector(release, 0)
    release.follow_note("without waiting")


@scenario("helm4")
def delivered_later(release):
    run_without_collector(release, VALUES)
    assert release.outcomes() == ["Complete"]
    scale_collector(release, 1)
    assert ids(delivered(release, RECORDS)) == ids(release.logged_records())


@scenario("helm3")
def delivered_without_spool(release):
    run_without_collector(release, VALUES | NO_SPOOL)

    def is_waiting():
        return any("stays until they are delivered" in release.log(p) for p in release.get("pods"))

    until(is_waiting, "the Job to wait for the collector")
    assert list(map(condition, release.get("jobs"))) == [None]
    scale_collector(release, 1)
    assert release.outcomes() == ["Complete"]
    assert ids(delivered(release, RECORDS)) == ids(release.logged_records())

    (collector,) = release.get("pods", "collector")
    inside = ["exec", "-i", collector["metadata"]["name"], "--", "offbench"]
    source = ["--collector", "http://localhost:8080"]
    release.kubectl(*inside, "upload", "-", *source, input=release.log(*release.get("pods")))
    delivered(release, RECORDS)
    assert 'id="snapshot"' in release.kubectl(*inside, "report", "--format=html", *source)


@scenario("helm4")
def wrong_suite(release):
    suite = {"benchmarks": [STREAM | {"sise": 1}]}
    release.apply("install", VALUES | NO_SPOOL | {"suite": suite}, expect=1)
    assert "sise" in ending(failed_once(release, 2))["message"]


@scenario("helm4", namespace=ORDINARY)
def external_benchmark(release):
    def program(model, rate):
        return {"model": model, "target": "cpu", "command": ["echo", f"{{size}} ok {rate}"]}

    definition = {"size": 2**25, "success": "^33554432 ok"}
    definition["figures"] = {"solve": {"pattern": r"ok (\d+)$", "unit": "GFLOP/s"}}
    definition["programs"] = [program("host", 50), program("omp", 40)]
    suite = {"rounds": ROUNDS, "external": {"app": definition}, "benchmarks": ["app"]}
    release.apply("install", VALUES | {"suite": suite})
    assert release.outcomes() == ["Complete"]

    assert {record["env"]["image"] for record in delivered(release, RECORDS)} == {
        images.name("cpu")
    }
    (row,) = json.loads(release.query("compare"))
    assert (row["benchmark"], row["model"], row["n"]) == ("app", "omp", ROUNDS)
    assert row["ratio"] == pytest.approx(0.8)


@scenario("helm3")
def failed_benchmark(release):
    release.apply("install", VALUES | {"args": ["--wrap=false"]}, expect=1)
    failed_once(release, 3)
    assert {record["status"] for record in release.logged_records()} == {"failed"}


@scenario("helm4")
def gpu_placement(release):
    targets = [{"preset": name, "cpu": "10m", "memory": "256Mi"} for name in ("h100", "h200")]
    release.apply("install", VALUES | NO_SPOOL | {"targets": targets, "run": False})
    release.follow_note("without waiting")

    def pod(target):
        pods = [
            p for p in release.get("pods") if p["metadata"]["labels"]["offbench/target"] == target
        ]
        return pods and pods[0]

    def await_refusal(target, reason):
        until(lambda: (found := pod(target)) and reason in str(found["status"]), reason)

    await_refusal("h200", "didn't match Pod's node affinity/selector")
    release.cluster.admin("label", "node", "node1", "nvidia.com/gpu.product=NVIDIA-H200")
    await_refusal("h200", "Insufficient nvidia.com/gpu")
    gpus = json.dumps({"status": {"capacity": {"nvidia.com/gpu": "2"}}})
    release.cluster.admin("patch", "node", "node1", "--subresource=status", "-p", gpus)

    until(lambda: pod("h200")["status"]["phase"] == "Failed", "the pod without a device to fail")
    assert ending(pod("h200"))["exitCode"] == 4
    assert "nvidia.com/gpu" in ending(pod("h200"))["message"]
    until(lambda: "Failed" in map(condition, release.get("jobs")), "its Job to fail")
    assert len(release.get("pods")) == 2
    assert "nodeName" not in pod("h100")["spec"]


@scenario("helm4")
def external_collector(release):
    owner = Release(release.cluster, release.program, "owner", release.namespace)
    exposed = {"ingress": {"enabled": True, "host": "example.org", "tlsSecret": "tls"}}
    install_collector_first(owner, NO_SPOOL | exposed | {"networkPolicy": {"enabled": True}})
    elsewhere = {"collector": {"externalUrl": "http://offbench-owner-collector:8080"}}
    release.apply("install", VALUES | elsewhere | {"existingSecret": "offbench-owner-token"})
    assert release.get("deployments", "collector") == []
    assert ids(delivered(owner, RECORDS)) == ids(release.logged_records())


@scenario("helm4", namespace=ORDINARY)
def plain_manifests(release):
    release.kubectl("apply", "-k", ROOT / "k8s", "--dry-run=server", "--warnings-as-errors")


def play(cluster, name):
    function, *identity = SCENARIOS[name]
    release = Release(cluster, *identity)
    try:
        function(release)
    except Exception as error:
        error.add_note(release.describe())
        raise


@pytest.fixture(scope="module")
def playing(request, built_images):
    require_conda_package("Kubernetes", is_present=bool(shutil.which("kubelet")))
    items = [item for item in request.session.items if item.originalname == "test_scenario"]
    names = [item.callspec.params["name"] for item in items]
    wanted = ["cpu", "collector"] + ["nvidia"] * any("gpu" in name for name in names)
    built_images(*wanted)
    tags = map(images.name, wanted)
    with started(*tags) as cluster, ThreadPoolExecutor(len(names)) as pool:
        yield {name: pool.submit(play, cluster, name) for name in names}


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(playing, name):
    playing[name].result()
