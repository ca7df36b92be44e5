"""The server against its OpenAPI description, and against `offbench report` on the same records."""

import json
import random
from urllib.parse import urlencode

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.collector.service import READ_TOKEN, TOKEN, Collector
from tests.dataset.records import lines, new_id, record, report, study
from tests.programs import ROOT, offbench

API = yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())
OPERATIONS = [(method, path) for path, methods in API["paths"].items() for method in methods]
VIEWS = ["summary", "compare", "portability", "p3", "scaling", "efficiency", "history"]
STUDY = study(seed=7, runs=4)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Collector(tmp_path_factory.mktemp("data")) as collector:
        collector.post(random.Random(8).sample(STUDY, len(STUDY)))
        yield collector


def resolved(node):
    return API["components"]["responses"][node["$ref"].split("/")[-1]] if "$ref" in node else node


def validate(value, schema):
    jsonschema.Draft202012Validator(schema | {"components": API["components"]}).validate(value)


def described(collector, method, path, query="", run=None, **options):
    """Asks, and checks the answer against what the description says of its status."""
    answer = collector.ask(method.upper(), path.format(run=run) + query, **options)
    response = resolved(API["paths"][path][method]["responses"][str(answer.status)])
    kind = answer.headers.get_content_type()
    assert kind in response["content"]
    assert all(name in answer.headers for name in response.get("headers", {}))
    if kind == "application/json":
        validate(answer.json, response["content"][kind]["schema"])
    return answer


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_each_operation_answers_and_guards_as_described(collector, method, path):
    stored = record()
    collector.post([stored])
    body = None if method == "get" else json.dumps(record(reason="why"))
    statuses = [
        described(collector, method, path, run=stored["run"], body=body, token=token).status
        for token in (None, READ_TOKEN, TOKEN)
    ]
    open_to_all = API["paths"][path][method].get("security") == []
    assert statuses == [200 if open_to_all else 401, 200 if method == "get" else 403, 200]


def test_errors_are_as_described(filled):
    path = "/api/v1/records"
    assert described(filled, "post", path, body=lines([record(size=-1)])).status == 400
    assert described(filled, "post", path, body=lines([STUDY[0] | {"size": 1}])).status == 409
    assert described(filled, "get", path, "?" + "&".join(["size=1"] * 257)).status == 413
    assert described(filled, "post", "/api/v1/runs/{run}/restore", run=new_id()).status == 404


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n\n \n"])
def test_a_body_has_its_lines_where_a_file_has(collector, end):
    records = [record(), record()]
    assert collector.post("\ufeff" + lines(records).replace("\n", end))["stored"] == 2
    assert collector.records() == records
    collector.post(lines([record(), record()]).replace(", ", ",\r", 1), expect=400)
    assert "UTF-16" in collector.post(lines(records).encode("utf-16"), expect=400)["error"]


def test_exported_lines_are_as_described(filled):
    exported = filled.records("kernel=pi&round=1")
    assert any("action" in line for line in exported)
    for line in exported:
        validate(line, {"$ref": "#/components/schemas/Line"})


@pytest.mark.parametrize("view", VIEWS)
def test_rows_have_exactly_the_described_columns(filled, view):
    path = f"/api/v1/{view}"
    columns = set(API["components"]["schemas"][f"{view.capitalize()}Row"]["properties"])
    assert set(described(filled, "get", path).json[0]) == columns
    header = described(filled, "get", path, "?format=csv").body.decode().splitlines()[0]
    assert set(header.split(",")) == columns


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_the_same_by_every_route(filled, view):
    for format in ("json", "csv", "table"):
        arguments = ("--collector", filled.url, "--view", view, "--format", format)
        remote = offbench("report", *arguments, env={"OFFBENCH_TOKEN": READ_TOKEN}).stdout
        assert (json.loads(remote) if format == "json" else remote) == report(
            STUDY, view, format=format
        )
    assert filled.get(f"{view}?format=csv").body.decode() == report(STUDY, view, format="csv")


PATHS = [
    *("id", "run", "round", "status", "kernel", "model", "compiler", "ranks", "device", "params"),
    *("resources", "resources.devices", "params.memory", "env.driver", "env.host", "env.site"),
    *("labels.team", "labels.job.id", "labels.none", "tuning.teams", "device_uuid", "time"),
]


def text_at(each, path):
    name, _, member = path.partition(".")
    value = (each.get(name) or {}).get(member) if member else each.get(name)
    if isinstance(value, dict):
        return " ".join(f"{key}={part}" for key, part in sorted(value.items()))
    return "" if value is None else str(value)


conditions = st.builds(
    lambda path, index: (path, text_at(STUDY[index], path)),
    st.sampled_from(PATHS),
    st.integers(0, len(STUDY) - 2),
)


@settings(max_examples=60)
@given(st.lists(conditions, min_size=1, max_size=3), st.sampled_from(VIEWS))
def test_the_index_finds_what_a_scan_finds(filled, chosen, view):
    expected = {
        each["id"]
        for each in STUDY[:-1]
        if all((path, text_at(each, path)) in chosen for path, _ in chosen)
    }
    query = urlencode(chosen)
    assert {each["id"] for each in filled.records(query) if "status" in each} == expected
    assert filled.get(f"{view}?{query}").json == report(STUDY, view, *map("=".join, chosen))
