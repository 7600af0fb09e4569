"""Part functions, in a module that worker processes can import."""

import os
import time


def square(number, watch):
    watch.count("squared")
    return number * number


def fail(message, watch):
    raise ValueError(message)


def die_unless_marked(mark, watch):
    if not mark.exists():
        if mark.parent.exists():
            mark.touch()
        os._exit(9)
    return "survived"


def work_until_stopped(note, watch):
    if note:
        note.write_text(str(os.getpid()))
        for _ in range(3000):
            if watch.stopping:
                note.write_text("saved")
                return
            time.sleep(0.01)
