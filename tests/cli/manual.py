"""What the programs' --help says."""

import re

from tests.programs import BIN, offbench, run


def section(text, title):
    found = re.search(rf"^{title}:\n((?:  .*\n)+)", text, re.MULTILINE)
    return [line.strip() for line in found[1].splitlines()] if found else []


def helps():
    """Each program's and command's help, by the name of its man page."""
    overview = offbench("--help").stdout
    commands = [line.split()[0] for line in section(overview, "Commands")]
    texts = {f"offbench-{command}": offbench(command, "--help").stdout for command in commands}
    collector = run(BIN / "offbench-collector", "--help").stdout
    return texts | {"offbench": overview, "offbench-collector": collector}
