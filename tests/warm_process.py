"""The process behind warm.py: import rdd once, then fork for each call that arrives on standard input."""

import atexit
import gc
import importlib
import os
import pickle
import pkgutil
import signal
import socket
import sys
import threading
from contextlib import suppress

import rdd.__main__
import rdd.cli.main

LEFT_COLD = (
    "rdd.cli.",  # importing a command's module adds it to the command tree
    "rdd.mcp.",  # few calls need its libraries, and a larger process is slower to fork
)


def import_rdd():
    for module in pkgutil.walk_packages(rdd.__path__, "rdd."):
        if not module.name.startswith(LEFT_COLD):
            with suppress(Exception):  # a call that needs a broken module will show what is wrong with it
                importlib.import_module(module.name)
    gc.freeze()  # or a collection in the fork would copy every page


def next_call_in_a_fork(line):
    """Returns only in a fork. The warm process reports the fork's id, and later its exit code."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends pytest, and that ends this
    while True:
        message, streams, _, _ = socket.recv_fds(line, int(sys.argv[1]), 3)
        if not message:
            os._exit(0)
        child = os.fork()
        if child == 0:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            return streams, *pickle.loads(message)
        for stream in streams:
            os.close(stream)
        with suppress(BrokenPipeError):
            line.send(b"%d" % child)
            line.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def become_a_new_process(streams, argv, cwd, env, umask):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    sys.path.insert(0, os.path.dirname(argv[0]))


def exit_as_python_does(exit_code):
    """All but taking the modules apart, which costs more than many a call."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(exit_code)


import_rdd()
with socket.socket(fileno=os.dup(0)) as line:
    call = next_call_in_a_fork(line)
become_a_new_process(*call)
exit_as_python_does(rdd.__main__.main())
