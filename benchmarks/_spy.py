"""Sample a module's stacks with py-spy."""

import subprocess
import sys
import tempfile
from pathlib import Path


def stacks_of(module, argument, *options):
    """How often each stack was seen in `python -m module argument`."""
    spy = Path(sys.executable).with_name("py-spy")
    with tempfile.NamedTemporaryFile("r") as stacks:
        record = [spy, "record", *options, "--format=raw", "-o", stacks.name]
        subprocess.run([*record, "--", sys.executable, "-m", module, argument], capture_output=True)
        counts = {stack: int(count) for stack, _, count in (line.rpartition(" ") for line in stacks)}
    assert counts, "py-spy took no samples"
    return counts
