"""Read configuration as a tree of settings, each with the place of its value in the text.

A parser would refuse a template or a broken file, and few say where a value stands. These readers refuse
nothing: what is not plainly a name is a value.
"""

from rdd.secrets.files import Format
from rdd.secrets.formats import brackets, lines, table, xml, yaml
from rdd.secrets.formats.setting import Setting


def read(text: str, format: Format) -> Setting:
    root = Setting()
    if format is Format.YAML:
        yaml.read(text, root)
    elif format is Format.XML and text.lstrip().startswith("<"):
        xml.read(text, root)
    elif format in (Format.JSON, Format.TOML, Format.HCL):
        brackets.read(text, 0, len(text), root, format)
    elif format is Format.TABLE:
        table.read(text, root)
    elif format is Format.TEXT:
        lines.read_loosely(text, root)
    else:
        lines.read(text, root, is_shell=format is Format.ENV)
    return root
