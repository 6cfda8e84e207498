import os
import time

import pytest

from pipeline.pictures.isolation import Crashed, Isolated


def test_results_and_errors_come_back_whatever_the_child_prints():
    evaluate = Isolated(eval, 60)
    assert evaluate("print('noise', flush=True) or 6 * 7") == 42
    with pytest.raises(ZeroDivisionError):
        evaluate("1 / 0")
    evaluate.close()


def test_a_death_from_outside_is_not_blamed_on_the_call():
    child_id = Isolated(os.getpid, 60)
    first = child_id()
    os.kill(first, 9)
    assert child_id() not in (first, os.getpid())
    child_id.close()


def test_a_call_that_never_ends_costs_only_itself():
    sleep = Isolated(time.sleep, 0.3)
    with pytest.raises(Crashed):
        sleep(3600)
    assert sleep(0) is None
    sleep.close()
