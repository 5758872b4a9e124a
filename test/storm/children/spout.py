"""Emits the rows in `conf`, or numbers up to its `count`, and replays what fails."""

import os
import sys
import time

from protocol import emit, greet, note, receive, send

conf = greet()["conf"]
rows = eval(conf["rows"]) if "rows" in conf else [[n] for n in range(conf["count"])]
FIRST_ID = 2**63 - 1000
waiting = list(range(len(rows)))

while True:
    message = receive()
    command = message["command"]
    if command == "next":
        if waiting:
            index = waiting.pop(0)
            if "delay" in conf:
                note("next")
                time.sleep(conf["delay"])
            emit(rows[index], id=FIRST_ID + index)
        elif "diesOnce" in conf and not os.path.exists(conf["diesOnce"]):
            open(conf["diesOnce"], "w").close()
            sys.exit("out of luck")
    elif command in ("ack", "fail"):
        index = message["id"] - FIRST_ID
        time.sleep(conf.get("delay", 0))
        note(command, index)
        if command == "fail":
            emit(rows[index], id=message["id"])
    else:
        note(command)
    send(command="sync")
