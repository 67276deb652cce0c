"""The scheduler's threads, with work that blocks until the test lets it go."""

import queue
import threading

import pytest

from tailrace_sim.stepping.scheduler import Scheduler
from tailrace_sim.stepping.timeouts import Timeouts

PATIENCE_S = 60


class Work:
    """Each slice notes its thread, and then needs a permit, if it is one that blocks."""

    def __init__(self, *, blocks):
        self.threads, self.causes = queue.Queue(), queue.Queue()
        self.permits = threading.Semaphore(0 if blocks else 1000)

    def run_slice(self):
        self.threads.put(threading.current_thread())
        assert self.permits.acquire(timeout=PATIENCE_S)

    def running_hook(self):
        return None

    def abandon(self, cause):
        self.causes.put(cause)

    def next_thread(self):
        return self.threads.get(timeout=PATIENCE_S)


@pytest.fixture
def scheduler(monkeypatch):
    monkeypatch.setattr("faulthandler.dump_traceback_later", lambda *_, **__: None)
    scheduler = Scheduler()
    thread = threading.Thread(target=scheduler.run, args=(Timeouts(600, 0.5).check,))
    thread.start()
    yield scheduler
    scheduler.stop()
    thread.join()


def test_work_never_runs_on_two_threads_and_a_wake_during_its_slice_is_not_lost(scheduler):
    slow, quick = Work(blocks=True), Work(blocks=False)
    scheduler.wake(slow)
    held = slow.next_thread()
    for _ in range(3):
        scheduler.wake(slow)
        scheduler.wake(quick)
        assert quick.next_thread() is not held
    assert slow.threads.empty()
    slow.permits.release(2)
    assert slow.next_thread() is not held


def test_work_that_is_stuck_outside_a_script_is_abandoned_and_then_kept_apart(scheduler):
    stuck, quick = Work(blocks=True), Work(blocks=False)
    scheduler.wake(stuck)
    stuck.next_thread()
    assert "still running after 0.5 s" in stuck.causes.get(timeout=PATIENCE_S)
    scheduler.wake(quick)
    shared = quick.next_thread()
    scheduler.wake(stuck)
    stuck.permits.release(2)
    assert stuck.next_thread() is not shared
