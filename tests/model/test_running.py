"""Work on threads ends when nobody waits for it."""

import signal
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest

from clumps.model.grouping import root_of
from clumps.model.running import in_threads


def test_ctrl_c_returns_at_once_and_ends_the_threads_at_their_next_kernel():
    started, released, ended = threading.Barrier(2), threading.Event(), threading.Semaphore(0)

    def work(item):
        started.wait()
        if item:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        # Stands for a library call that cannot be stopped.
        released.wait(60)
        with pytest.raises(CancelledError):
            root_of(np.zeros(1, np.int32), 0)
        ended.release()

    with pytest.raises(KeyboardInterrupt):
        list(in_threads(work, range(2), 2))
    released.set()
    assert ended.acquire(timeout=60)
    assert ended.acquire(timeout=60)
