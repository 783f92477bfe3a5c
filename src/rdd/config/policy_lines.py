"""Write lines of a policy, for the commands that propose one."""

import json
import re

_WIDTH = 100


def exactly(path: str) -> str:
    """The pattern for this one path from the top of the repository. A folder's ends with a slash."""
    return "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)


def setting(key: str, value: str | bool | list[str]) -> list[str]:
    """JSON's strings, booleans and lists are TOML's too."""
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
    if len(line) <= _WIDTH or not isinstance(value, list):
        return [line]
    return [f"{key} = [", *(f"    {json.dumps(item, ensure_ascii=False)}," for item in value), "]"]


def path_table(patterns: list[str], key: str, value: str | bool) -> list[str]:
    return ["[[path]]", *setting("match", patterns), *setting(key, value)]
