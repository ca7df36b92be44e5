"""Help, man pages and completion."""

import os
import pty
import re
import shutil
import subprocess

import pytest

from tests.cli.manual import helps, section
from tests.programs import BIN, BUILD, ROOT, offbench, run

SHARE = BUILD / "share"
SET_UP = {
    "bash": ["bash", "--norc", "-i", f"source {SHARE}/bash-completion/completions/offbench"],
    "zsh": [
        *("zsh", "-f", "-i"),
        f"bindkey -e; fpath+={SHARE}/zsh/site-functions; autoload compinit; compinit -D -u",
    ],
}
COMPLETED = {
    "offbench doc": "offbench doctor",
    "offbench --vers": "offbench --version",
    "offbench run alp": "offbench run alpha",
    "offbench run --dry": "offbench run --dry-run",
    "offbench run --suite stan": "offbench run --suite standard",
    "offbench run --suite=qui": "offbench run --suite=quick",
    "offbench run --suite my-su": "offbench run --suite my-suite.yaml",
    "offbench run --model host,o": "offbench run --model host,omp",
    "offbench run --kernel thr": "offbench run --kernel three",
    "offbench run --target nv": "offbench run --target nvidia",
    "offbench run --dry-run be": "offbench run --dry-run beta",
    "offbench list dev": "offbench list devices",
    "offbench import bab": "offbench import babelstream",
    "offbench report my-su": "offbench report my-suite.yaml",
    "offbench report --view port": "offbench report --view portability",
    "offbench report --format ht": "offbench report --format html",
    "offbench report --benchmark be": "offbench report --benchmark beta",
    "offbench-collector --lis": "offbench-collector --listen",
}


def test_every_help_has_examples_and_a_man_page_with_all_of_it():
    texts = helps()
    assert {page.stem for page in SHARE.glob("man/man1/*")} == set(texts)
    for name, text in texts.items():
        assert section(text, "Examples?"), name
        shown = run("mandoc", "-W", "error", "-O", "width=200", SHARE / f"man/man1/{name}.1").stdout
        words = " ".join(re.sub(".\b", "", shown).split())
        for line in re.findall(r"^  (?!.*\[OPTION)(.*)", text, re.MULTILINE):
            assert " ".join(line.split()) in words, name


def test_a_program_for_another_machine_gives_no_man_pages_and_no_error(tmp_path):
    foreign = bytearray((BIN / "offbench").read_bytes())
    foreign[18:20] = b"\xff\xff"  # ELF's e_machine
    (tmp_path / "offbench").write_bytes(foreign)
    (tmp_path / "offbench").chmod(0o755)
    done = run(ROOT / "bench/cli/share/man-pages", tmp_path, tmp_path / "man", "1.0")
    assert "cross build" in done.stdout and not (tmp_path / "man").exists()


@pytest.mark.parametrize("shell", SET_UP)
def test_the_tab_key_completes(pair, shell):
    *command, set_up = SET_UP[shell]
    shutil.copy(BIN / "offbench-collector", pair.bin)
    (pair.folder / "my-suite.yaml").touch()
    # Ctrl-A goes to the start of the completed line, which is then echoed in place of being run.
    lines = [set_up, *(f"{typed}\t\x01echo >>completed " for typed in COMPLETED), "exit"]
    env = {"PATH": f"{pair.bin}:{os.environ['PATH']}", "HOME": str(pair.folder), "TERM": "vt100"}
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(["setsid", "-c", *command], cwd=pair.folder, env=env, **streams):
        os.close(terminal)
        os.write(keyboard, "".join(line + "\n" for line in lines).encode())
        with pytest.raises(OSError, match="Input/output"):
            while True:
                os.read(keyboard, 4096)
    os.close(keyboard)
    assert (pair.folder / "completed").read_text().splitlines() == list(COMPLETED.values())


def test_wrong_commands_exit_2():
    assert "unknown command 'rnu'" in offbench("rnu", expect=2).stderr
    assert offbench(expect=2).stdout == ""
