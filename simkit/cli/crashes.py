"""Name the experiment in which compiled code crashed the interpreter.

Nothing can run in a process that has crashed, so Python's last stack goes down a pipe to this file, run as a script.
"""

import faulthandler
import json
import signal
import subprocess
import sys
from pathlib import Path

_ENTRY = "watch "


class Watcher:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def watch(self, frame: str, name: str, marker: Path) -> None:
        """If a function called `frame` is on the stack in a crash, say so, and leave the message at `marker`.

        The last to be watched is the one being planned. An empty `frame` says that none is.
        """
        if self._process is None:
            command = [sys.executable, "-I", "-S", __file__]
            self._process = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        assert self._process.stdin
        faulthandler.enable(self._process.stdin, all_threads=False)
        self._process.stdin.write(f"{_ENTRY}{json.dumps([frame, name, str(marker.absolute())])}\n".encode())


def _report(lines: list[str]) -> None:
    entries = [json.loads(line.removeprefix(_ENTRY)) for line in lines if line.startswith(_ENTRY)]
    stack = [line for line in lines if not line.startswith(_ENTRY)]
    for entry in (entry for entry in entries if entry[0]):
        frame, name, marker = entry
        # Python's dump breaks off at some constructors, and planning is full of those.
        ends = (f" in {frame}", "<invalid frame>") if entry is entries[-1] else f" in {frame}"
        if ours := [index for index, line in enumerate(stack) if line.endswith(ends)]:
            message = f"it crashed Python ({stack[0].rpartition(': ')[2].lower()})"
            Path(marker).parent.mkdir(parents=True, exist_ok=True)
            Path(marker).write_text(message, "utf-8")
            stack = [*stack[: ours[0]], f"error: {name}: {message}. The next sweep goes on with the others."]
            break
    sys.stderr.write("".join(f"{line}\n" for line in stack))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _report(sys.stdin.buffer.read().decode(errors="replace").splitlines())
