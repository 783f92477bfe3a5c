import gc
import sys


def main() -> int:
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    try:
        return _run(sys.argv[1:])
    finally:
        gc.freeze()  # or Python searches them all, several times, before it exits


def _run(words: list[str]) -> int:
    if words[:1] == ["hook"] and "--json" not in words:  # runs on every agent turn: spare it the parser
        from rdd.hooks.entry import run_hook

        return run_hook(words)
    from rdd.cli.main import run

    return run(words)


if __name__ == "__main__":
    sys.exit(main())
