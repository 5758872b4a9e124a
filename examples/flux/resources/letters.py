"""Emits the letters of each word. It speaks the multilang protocol itself, so it needs no library."""

import json
import os
import sys


def send(**message):
    print(json.dumps(message), "end", sep="\n", flush=True)


messages = (json.loads(line) for line in sys.stdin if line != "end\n")
next(messages)
send(pid=os.getpid())

for message in messages:
    if message["stream"] == "__heartbeat":
        send(command="sync")
        continue
    for letter in message["tuple"][0]:
        send(command="emit", tuple=[letter], anchors=[message["id"]], need_task_ids=False)
    send(command="ack", id=message["id"])
