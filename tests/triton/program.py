"""A program for whole_run_test.py. Usage: program.py settle|once|leave. It prints the blocks that it has launched."""

import json
import os
import sys

from kernels import Kernel, process

kernel = Kernel(
    name="the_kernel", fastest=128, blocks=(2, 1 << 14, 1 << 15) if sys.argv[1] == "leave" else (32, 64, 128)
)


def logged_name(specialization: object) -> str:
    with open("compilations", "a") as log:
        log.write("worker\n" if os.getpid() != program else "program\n")
    return "the_kernel"


program = os.getpid()
kernel.tuner.fn._repr = logged_name
kernel()
first_call = [launch.BLOCK for launch in kernel.launches]
session = process().session if hasattr(type(kernel.tuner).run, "firstpick") else None
foreman = session and session._workers._foreman
if sys.argv[1] == "settle":
    kernel.settle()
print(json.dumps({"first_call": first_call, "block": kernel.block, "foreman": foreman and foreman.pid}))
