import asyncio
import threading

from serendip.web.survey import running
from serendip.web.survey.running import Runner


def test_after_a_slow_request_the_loop_rests_in_proportion(monkeypatch):
    clock, runner = [1000.0], Runner()
    monkeypatch.setattr(running, "monotonic", lambda: clock[0])

    def ran_on_the_loop(*, after=0, lasting=0, may_be_slow=False):
        def work():
            clock[0] += lasting
            return threading.current_thread() is threading.main_thread()

        clock[0] += after
        return asyncio.run(runner.run(work, may_be_slow))

    assert not ran_on_the_loop(lasting=5, may_be_slow=True)
    assert ran_on_the_loop(lasting=0.001)
    assert ran_on_the_loop(lasting=2)
    assert not ran_on_the_loop(after=15, lasting=2)
    assert ran_on_the_loop(after=5)
