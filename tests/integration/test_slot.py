import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from prooflisten.recognition.slot import RecogniserSlot, SlotBusyError, at_low_priority
from prooflisten.settings import Settings

HOLDER = """
import sys
from prooflisten.settings import Settings
from prooflisten.recognition.slot import RecogniserSlot
with getattr(RecogniserSlot(Settings(host="a")), sys.argv[1])():
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("way", ["hold", "hold_live"])
def test_another_process_keeps_the_slot_of_its_host_only_and_frees_it_when_killed(way):
    here, elsewhere = RecogniserSlot(Settings(host="a")), RecogniserSlot(Settings(host="b/../a"))
    with subprocess.Popen([sys.executable, "-c", HOLDER, way], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        assert (here.is_held(), here.is_live()) == (True, way == "hold_live")
        with pytest.raises(SlotBusyError), here.hold(0.1):
            pass
        with elsewhere.hold(0):
            holder.kill()
    with here.hold(0):
        assert not here.is_live()


def test_two_busy_callers_take_turns_and_never_overlap():
    held, start = [], threading.Barrier(2)

    def work(name):
        start.wait()
        for _ in range(6):
            with RecogniserSlot(Settings(host="turns")).hold():
                held.append(name)
                time.sleep(0.1)
                held.append(name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "ab"))
    assert held[::2] == held[1::2]
    assert sum(one != other for one, other in pairwise(held)) > 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
def test_recognition_runs_at_low_priority_and_the_caller_keeps_its_own():
    def priority():
        return os.getpriority(os.PRIO_PROCESS, threading.get_native_id())

    before = priority()
    assert (at_low_priority(Settings(niceness=19), priority), priority()) == (19, before)
