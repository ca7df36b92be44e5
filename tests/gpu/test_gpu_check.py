"""`offbench gpu-check` with the real programs. tests/cli has its scenarios on fake workers."""

import json

from tests.gpu.support import EMULATED, GPU_TESTS, GPU_WORKERS, NO_GPUS, short_name
from tests.programs import BIN, read_lines, run


def test_without_a_gpu_it_exits_4_with_each_workers_reason(tmp_path):
    done = run(BIN / "offbench-gpu-check", env=NO_GPUS, expect=4, cwd=tmp_path)
    entries = read_lines(tmp_path / "gpu-check.jsonl")[1:]
    assert [entry["worker"] for entry in entries] == [short_name(path) for path in GPU_WORKERS]
    for entry in entries:
        assert entry["status"] == "skipped"
        assert entry["reason"] in done.stderr


def test_a_workers_check_reports_each_kernel_on_its_channel(tmp_path):
    request = json.dumps({"benchmark": "stream", "size": 3, "kernels": ["dot"], "precision": "f64"})
    run(EMULATED["cuda"], "check", request, tmp_path / "channel")
    case = {"benchmark": "stream", "precision": "f64", "size": 3}
    plain, plain_result, tuned, tuned_result = read_lines(tmp_path / "channel")
    assert plain.items() >= (case | {"variant": "plain"}).items()
    assert tuned.items() >= (case | {"variant": "tuned"}).items()
    assert plain_result == tuned_result == {"kernel": "dot", "status": "ok"}


def test_the_vendors_copy_is_checked_and_timed(tmp_path):
    run(GPU_TESTS / "vendor-speed", "1001", "0", tmp_path / "channel")
    copy = read_lines(tmp_path / "channel")[0]
    assert (copy["name"], copy["kernel"], copy["unit"]) == ("cudaMemcpyAsync", "copy", "GB/s")
    assert copy["value"] > 0
    run(GPU_TESTS / "vendor-speed", "1e3", "0", tmp_path / "channel", expect=2)
