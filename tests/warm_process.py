"""The process behind warm.py: import rdd once, then fork for each call that arrives on standard input."""

import atexit
import gc
import importlib
import mmap
import os
import pickle
import pkgutil
import re
import signal
import socket
import sys
import threading
from collections import Counter
from contextlib import suppress

import msgspec

import rdd.__main__
import rdd.cli.main
from rdd.syntax.file import ParsedFile

LEFT_COLD = (
    "rdd.cli.",  # importing a command's module adds it to the command tree
    "rdd.mcp.",  # few calls need its libraries, and a larger process is slower to fork
)
ALSO_WARM = (
    *("encodings.idna", "encodings.utf_8_sig", "httpcore", "importlib.resources", "symtable"),
    *("rdd.cli.ask", "rdd.cli.reviewing", "rdd.cli.scope", "rdd.cli.watcher"),  # these define no command
)


class Patterns:
    """Compiling regular expressions is much of a call. What two forks compiled, later ones inherit."""

    def __init__(self):
        re._MAXCACHE = sys.maxsize
        self.shared_memory = mmap.mmap(-1, 2**20)
        self.times_compiled = Counter()
        self.inherited = set()

    def tell_the_parent(self):
        new = [(pattern, flags) for _, pattern, flags in re._cache.keys() - self.inherited]
        with suppress(ValueError):  # too many to fit
            self.shared_memory.write(pickle.dumps(new))

    def learn_from_the_fork(self):
        if self.shared_memory[0]:  # a fork that was killed told nothing
            for pattern in pickle.loads(self.shared_memory):
                self.times_compiled[pattern] += 1
                if self.times_compiled[pattern] == 2:
                    re.compile(*pattern)
        self.shared_memory[0] = 0
        self.inherited = set(re._cache)


def import_rdd():
    for module in pkgutil.walk_packages(rdd.__path__, "rdd."):
        if not module.name.startswith(LEFT_COLD):
            with suppress(Exception):  # a call that needs a broken module will show what is wrong with it
                importlib.import_module(module.name)
    for name in ALSO_WARM:
        with suppress(Exception):
            importlib.import_module(name)


def fill_caches():
    """Only those that depend on nothing but the code."""
    assert ParsedFile("any.py", ["call()"]).references  # loads the grammar that most tests use, and its query
    records = [msgspec.Struct]
    for record in records:
        records += record.__subclasses__()
        with suppress(TypeError, NameError):  # it is never decoded
            msgspec.json.Decoder(record)  # keeps what it learns of the fields on the class


def next_call_in_a_fork(line, patterns):
    """Returns only in a fork. The warm process reports the fork's id, and later its exit code."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends pytest, and that ends this
    while True:
        patterns.learn_from_the_fork()
        gc.freeze()  # or a collection in the fork would copy every page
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
    gc.enable()
    sys.argv = argv
    sys.path.insert(0, os.path.dirname(argv[0]))


def exit_as_python_does(exit_code):
    """All but taking the modules apart, which costs more than many a call."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(exit_code)


gc.disable()  # for the imports
patterns = Patterns()
import_rdd()
fill_caches()
with socket.socket(fileno=os.dup(0)) as line:
    call = next_call_in_a_fork(line, patterns)
become_a_new_process(*call)
exit_code = rdd.__main__.main()
patterns.tell_the_parent()
exit_as_python_does(exit_code)
