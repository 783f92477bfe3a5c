import gc
import os
import sys


def main() -> int:
    if sys.platform == "win32":  # or it would run a git.exe that the repository tracks
        os.putenv("NoDefaultCurrentDirectoryInExePath", "1")
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    try:
        return _run(sys.argv[1:])
    finally:
        gc.freeze()  # or Python searches them all, several times, before it exits


def _run(words: list[str]) -> int:
    if words[:1] == ["hook"] and "--json" not in words:  # runs on every agent turn: spare it the parser
        from rdd.hooks.entry import run_hook

        return run_hook(words)
    _import_msgspec_alone()
    from rdd.cli.main import run

    return run(words)


def _import_msgspec_alone() -> None:
    """It takes typing_extensions if that is installed, which doubles its cost, and needs none of it here."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


if __name__ == "__main__":
    sys.exit(main())
