import subprocess
import sys

import pytest

SERVICE = """
import signal, time
from prooflisten_workers.cluster.stopping import exit_on

class Finalised:
    def __del__(self):
        {in_finaliser}

exit_on(signal.SIGTERM)
try:
    Finalised()
    {afterwards}
    time.sleep(20)
    print("went on")
finally:
    print("cleaned up")
"""
STOP = "signal.raise_signal(signal.SIGTERM)"


def run_service(in_finaliser, afterwards):
    script = SERVICE.format(in_finaliser=in_finaliser, afterwards=afterwards)
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("places", [("pass", STOP), (STOP, "pass")], ids=["in its work", "in a finaliser"])
def test_a_stop_signal_ends_a_service_quietly_wherever_it_lands(places):
    done = run_service(*places)
    assert (done.returncode, done.stdout, done.stderr) == (0, "cleaned up\n", "")


def test_a_finalisers_own_error_is_still_reported():
    assert "ZeroDivisionError" in run_service("1 / 0", STOP).stderr
