"""python3 bolts.py NAME runs one of the bolts below."""

import os
import signal
import subprocess
import sys
import time

from protocol import ack, emit, greet, note, read_ahead, send, tuples


def relay(setup):
    note("setup", setup)
    for each in tuples():
        note("tasks", emit(each["tuple"], anchors=[each["id"]]))
        ack(each)


def relay_late(_setup):
    """Its first tuple takes it longer than the host takes to look for expired ones."""
    for index, each in enumerate(tuples()):
        time.sleep(2.5 if index == 0 else 0)
        emit([index], anchors=[each["id"]])
        ack(each)


def show(_setup):
    for each in tuples():
        note("got", repr(each["tuple"]))
        ack(each)


def fan_out(setup):
    for each in tuples():
        note("tasks", [emit([n], anchors=[each["id"]]) for n in range(setup["conf"]["width"])])
        ack(each)


def route(setup):
    tasks = sorted(int(task) for task, name in setup["context"]["task->component"].items() if name == "picked")
    for each in tuples():
        [n] = each["tuple"]
        emit([n], stream="chosen", task=tasks[n % 2], anchors=each["id"])
        emit([n * n], stream="squares", anchors=[each["id"]], need_task_ids=False)
        ack(each)


def sum_at_tick(_setup):
    held = []
    for each in tuples():
        if each["stream"] != "__tick":
            held.append(each)
            continue
        note("tick", each)
        if held:
            emit([sum(one["tuple"][0] for one in held)], anchors=[one["id"] for one in held] + [each["id"]])
        for one in held + [each]:
            ack(one)
        held = []


def ack_first(_setup):
    for each in tuples():
        ack(each)
        time.sleep(0.02)
        emit(each["tuple"])


def forget_odd(_setup):
    for each in tuples():
        if each["tuple"][0] % 2 == 0:
            ack(each)


def fail_odd(_setup):
    for each in tuples():
        send(command="metrics", name="seen", params=2)
        send(command="metrics", name="latest", params={"n": each["tuple"][0]})
        if each["tuple"][0] % 2 == 0:
            ack(each)
        else:
            send(command="error", msg="Python ValueError raised: odd")
            send(command="sync")
            send(command="fail", id=each["id"])


def slow(_setup):
    for each in tuples():
        time.sleep(0.05)
        ack(each)


def slow_to_start(setup):
    time.sleep(3.5)
    slow(setup)


def misbehave(setup):
    """Does as `conf` says with the tuple 3, once in a run unless `always` is set."""
    conf = setup["conf"]
    marker = os.path.join(conf["folder"], "misbehaved")
    note("pids", [os.getpid()])
    for each in tuples():
        if conf.get("always") or (each["tuple"] == [3] and not os.path.exists(marker)):
            open(marker, "w").close()
            exec(conf["code"])
        ack(each)


def flood(_setup):
    for each in tuples():
        sys.stderr.write("x" * 1_000_000)
        for _ in range(10):
            emit(each["tuple"], anchors=[each["id"]])
        ack(each)


def measure_backlog(_setup):
    most = 0
    for each in tuples():
        emit(each["tuple"])
        if read_ahead() > most:
            most = read_ahead()
            note("backlog", most)
        ack(each)


def burst(_setup):
    for each in tuples():
        for _ in range(2000):
            emit(["x" * 10_000], anchors=[each["id"]], need_task_ids=False)
        note("done")
        ack(each)


def chatty(_setup):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    grandchild = subprocess.Popen(["sleep", "600"])
    note("pids", [os.getpid(), grandchild.pid])
    for each in tuples():
        print("a line of its own", each["tuple"])
        print('{"half": ', end="")
        emit(each["tuple"], anchors=[each["id"]])
        ack(each)


if sys.argv[1] == "chatty":
    print("loading the model")
globals()[sys.argv[1]](greet())
