"""Hold work that cannot be interrupted to `--max-time`."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from simkit.errors import OutOfTimeError

_GRACE_SECONDS = 3.0  # so that a very short run still gets its table


def before[Result](deadline: float, work: Callable[[], Result]) -> Result:
    """Work that is not done in time is left to finish on a thread of its own, and must change nothing shared."""
    if deadline == math.inf:
        return work()
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    if (seconds := deadline + _GRACE_SECONDS - time.monotonic()) > 0:
        thread = threading.Thread(target=run, name="simkit-deadline", daemon=True)
        thread.start()
        thread.join(seconds)
    if not future.done():
        raise OutOfTimeError("time ran out before the experiment was planned; allow it more")
    return future.result()
