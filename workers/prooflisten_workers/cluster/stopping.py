"""Ends a service cleanly on a signal, wherever in its code that finds it."""

import os
import signal
import sys
from threading import Timer
from typing import NoReturn

AGAIN_AFTER_S = 0.05


class _Stop(SystemExit):
    def __init__(self, number: int) -> None:
        super().__init__(0)
        self.number = number


def exit_on(*numbers: signal.Signals) -> None:
    """Python discards what is raised in a finaliser, so a signal that lands in one is sent again."""
    report = sys.unraisablehook

    def stop(number: int, _frame: object) -> NoReturn:
        raise _Stop(number)

    def send_again(discarded: "sys.UnraisableHookArgs") -> None:
        if isinstance(discarded.exc_value, _Stop):
            timer = Timer(AGAIN_AFTER_S, os.kill, (os.getpid(), discarded.exc_value.number))
            timer.daemon = True
            timer.start()
        else:
            report(discarded)

    sys.unraisablehook = send_again
    for number in numbers:
        signal.signal(number, stop)
