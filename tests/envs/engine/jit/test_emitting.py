"""What we write for LLVM ourselves means what the Python does."""

import numba
import numpy as np
import pytest

from tiltyard.envs.engine.jit.compiler import jit_is_off, kernel


def checked(number):
    if number == 13:
        raise ValueError("unlucky")
    return number


def caught(number):
    try:
        return checked(number)
    except Exception:
        return -1


def evens(end):
    for number in range(end):
        if number % 2 == 0:
            yield number


def a_bit_of_everything(grid, flags, a, b):
    total, before, last = 0, 0, -5
    for number in range(a, b):
        before, last = last, number
        total += grid[number % 2 - 2, -1] * before + grid[1, number % 3]
    for number in range(b, a, -2):
        total += number
    for number in evens(b):
        total += 100 * number
    grid[-1, a % 3], flags[-2] = total, total
    extremes = max(a, b / 2), min(a, b, 3), max(a > 0, b > 0), min((a, b))
    return total, last, int(-b / 4), extremes, caught(a), checked(b), flags[1]


def test_compiled_code_gives_what_python_does():
    compiled = kernel(a_bit_of_everything)
    for a, b in ((0, 7), (-3, 2), (4, 4), (13, 2), (2, -9)):
        ours, pythons = ((np.arange(6).reshape(2, 3), np.zeros(3, bool)) for _ in range(2))
        assert compiled(*ours, a, b) == a_bit_of_everything(*pythons, a, b)
        assert [each.tolist() for each in ours] == [each.tolist() for each in pythons]
    with pytest.raises(ValueError, match="unlucky"):
        compiled(*ours, 0, 13)


@pytest.mark.skipif(jit_is_off(), reason="nothing is compiled")
def test_min_max_and_int_mean_what_they_do_in_other_numba_code_and_leave_it_alone():
    def extremes(nan, signed, unsigned, flag):
        with_nan = max(nan, 1), max(1, nan), min(nan, 1.0), min(1.0, nan)
        mixed = max(signed, unsigned), min(signed, unsigned), max(flag, signed), min(flag, False)
        return with_nan, mixed, int(flag), int(unsigned), int(signed / 2)

    given = np.nan, np.int32(-3), np.uint64(2**63), True
    ours, plain = kernel(extremes)(*given), numba.njit(extremes)
    assert repr(ours) == repr(plain(*given))
    assert "ol_max" in plain.inspect_llvm(plain.signatures[0])
