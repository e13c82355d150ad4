import threading

import pytest

from tiltyard.envs.parallel import Threads, meanwhile, side_by_side


def test_results_keep_their_order_however_the_work_is_nested():
    found = side_by_side(lambda n: side_by_side(lambda m: n * m, range(5)), range(7))
    assert found == [[n * m for m in range(5)] for n in range(7)]
    assert meanwhile(lambda: side_by_side(abs, [-1, -2])).result() == [1, 2]


def test_work_within_work_gets_only_the_idle_cores():
    with Threads(4) as outer, Threads(4) as inner:
        assert (outer.size, inner.size) == (4, 1)
    with Threads(4) as later:
        assert later.size == 4


def test_tasks_really_run_at_once():
    meeting = threading.Barrier(3, timeout=30)
    with Threads(3) as threads:
        assert sorted(threads.map(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


def test_an_error_stops_the_tasks_that_have_not_begun():
    begun = []

    def fail(number):
        begun.append(number)
        raise ValueError(number)

    with pytest.raises(ValueError, match=r"\d"), Threads(2) as threads:
        threads.map(fail, range(100))
    assert len(begun) <= 2


def test_a_caller_who_waits_does_other_work_and_keeps_its_errors_for_their_turn():
    has_begun, was_helped = threading.Event(), threading.Event()

    def fail():
        was_helped.set()
        raise ValueError(threading.get_ident())

    with Threads(2) as threads:
        first = threads.submit(lambda: has_begun.set() or was_helped.wait(30))
        has_begun.wait(30)
        second = threads.submit(fail)
        assert threads.while_waiting(first)
        with pytest.raises(ValueError, match=str(threading.get_ident())):
            threads.while_waiting(second)
