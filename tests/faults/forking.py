"""Stands in for the `polyevent` command. Each call is a fork of one server, which has imported the libraries already.

The variable FAULT of a call says, in JSON, what goes wrong in which `stage`:
  before: [name, n]   SIGKILL just before the nth rename onto that output, or onto a file in it
  room: bytes         no file can grow past this size
  die: true           with `room`, the process is killed in that write instead of getting an error
  group: true         the caller's process group, with DVC in it, is killed too
"""

import json
import os
import resource
import signal
import socket
import sys


def call():
    fault = json.loads(os.environ.get("FAULT", "{}"))
    fault = fault if sys.argv[1:] == ["stage", fault.get("stage")] else {}
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["FORKING_SERVER"])
        server.sendall(json.dumps([sys.argv[1:], os.path.realpath("."), fault]).encode() + b"\n")
        output = server.makefile("rb").read()
    sys.stderr.buffer.write(output[:-1])
    sys.stderr.flush()
    if fault.get("group"):
        os.killpg(0, signal.SIGKILL)
    sys.exit(output[-1])


def inject(fault):
    if "room" in fault:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (fault["room"], fault["room"]))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault.get("die") else signal.SIG_IGN)
    name, left = fault.get("before", (None, 0))

    def count(event, args):
        nonlocal left
        if event == "os.rename" and ".partial" not in (target := os.path.relpath(args[1])):
            left -= target == name or target.startswith(f"{name}/")
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

    if name:
        sys.addaudithook(count)


def answer(connection):
    from polyevent.cli import main

    words, folder, fault = json.loads(connection.makefile().readline())
    os.chdir(folder)
    for stream in (1, 2):
        os.dup2(connection.fileno(), stream)
    inject(fault)
    return main(words)


def preload():
    import gc
    import importlib

    import faiss_apart

    faiss_apart.guard()
    faiss_apart.stand_in()
    from polyevent.stages import modules_of

    for module in (
        "polyevent.encoders.pretrained",
        *modules_of("encoder").values(),
        *modules_of("wei2017").values(),
    ):
        importlib.import_module(module)
    for module in ("torch._dynamo", "transformers.models.xlm_roberta.modeling_xlm_roberta"):
        importlib.import_module(module)
    importlib.import_module("polyevent.stages.harness.gate").Gate("first")
    importlib.import_module("polyevent.detectors.fast.distillation").MIN_UPDATES = 20  # accuracy is not at stake
    gc.collect()
    gc.freeze()


def serve():
    import traceback

    with socket.create_server(os.environ["FORKING_SERVER"], family=socket.AF_UNIX) as server:
        preload()
        sys.dont_write_bytecode = True  # or a cached module would be the write that fails
        print("ready", flush=True)
        while True:
            with server.accept()[0] as connection:
                if not (child := os.fork()):
                    try:
                        os._exit(answer(connection))
                    finally:
                        traceback.print_exc()
                        os._exit(70)
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                connection.sendall(bytes([status if status >= 0 else 128 - status]))


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["serve"] else call()
