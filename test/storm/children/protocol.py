"""A child's end of the multilang protocol. Like Storm's own, it waits for the task ids of each emit."""

import json
import os
import sys
from collections import deque

_ahead = deque()
_early = deque()


def send(**message):
    sys.stdout.write(json.dumps(message) + "\nend\n")
    sys.stdout.flush()


def _read():
    lines = []
    for line in sys.stdin:
        if line == "end\n":
            return json.loads("".join(lines))
        lines.append(line)
    sys.exit(0)


def receive():
    while isinstance(message := _ahead.popleft() if _ahead else _read(), list):
        if "--keep-early-answers" not in sys.argv:
            sys.exit("an answer to no emit")
        _early.append(message)
    return message


def read_ahead():
    return len(_ahead)


def greet():
    setup = _read()
    open(os.path.join(setup["pidDir"], str(os.getpid())), "w").close()
    send(pid=os.getpid())
    return setup


def emit(values, **rest):
    send(command="emit", tuple=values, **rest)
    if "task" in rest or rest.get("need_task_ids") is False:
        return None
    if _early:
        return _early.popleft()
    while not isinstance(message := _read(), list):
        _ahead.append(message)
    return message


def note(event, value=None):
    send(command="log", msg=event + " " + json.dumps(value))


def ack(tuple_):
    send(command="ack", id=tuple_["id"])


def tuples():
    while True:
        message = receive()
        if message["stream"] == "__heartbeat":
            send(command="sync")
        else:
            yield message
