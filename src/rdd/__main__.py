import sys


def main() -> int:
    words = sys.argv[1:]
    if words[:1] == ["hook"] and "--json" not in words:  # runs on every agent turn: spare it the parser
        from rdd.hooks.entry import run_hook

        return run_hook(words)
    from rdd.cli.main import run

    return run(words)


if __name__ == "__main__":
    sys.exit(main())
