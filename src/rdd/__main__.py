import atexit
import gc
import os
import sys


def main() -> int:
    if sys.platform == "win32":  # or it would run a git.exe that the repository tracks
        os.putenv("NoDefaultCurrentDirectoryInExePath", "1")
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    exit_code: int | None = None

    def spare_python_its_teardown() -> None:
        if exit_code is not None:
            for stream in (sys.stdout, sys.stderr):
                if stream and not stream.closed:
                    stream.flush()
            os._exit(exit_code)

    atexit.register(spare_python_its_teardown)  # first, so that it runs last
    exit_code = _run(sys.argv[1:])
    return exit_code


def _run(words: list[str]) -> int:
    if words[:1] == ["hook"] and "--json" not in words:  # runs on every agent turn: spare it the parser
        from rdd.hooks.entry import run_hook

        return run_hook(words)
    _import_without("msgspec", "typing_extensions")
    _import_without("shutil", "bz2", "lzma")
    from rdd.cli.main import run

    return run(words)


def _import_without(module: str, *extras: str) -> None:
    """It takes those if they are installed, which doubles its cost, and needs none of them here."""
    hidden = [name for name in extras if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        __import__(module)
    finally:
        for name in hidden:
            del sys.modules[name]


if __name__ == "__main__":
    sys.exit(main())
