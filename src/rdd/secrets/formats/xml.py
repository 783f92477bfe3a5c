"""XML. An attribute is a setting under its element."""

import re

from rdd.secrets.formats.setting import Setting

_TOKEN = (
    r"<!--(?P<comment>(?:[^-]++|-(?!->))*+)(?:-->)?"
    r"|<!\[CDATA\[(?P<data>(?:[^\]]++|\](?!\]>))*+)(?:\]\]>)?"
    r"|<(?P<tag>[/?!]?[\w:.-]++)(?P<attributes>(?:\"[^\"<]*+\"|'[^'<]*+'|[^<>\"'])*+)>"
    r"|(?P<text>\S[^<]*+)"
)
_ATTRIBUTE = r"(?<![\w:.-])([\w:.-]++)\s*+=\s*+(\"[^\"]*+\"|'[^']*+')"


def read(text: str, root: Setting) -> None:
    inside = [root]
    key = ""  # a property list names each value in the element before it
    for token in re.finditer(_TOKEN, text):
        element, tag = inside[-1], token["tag"]
        if token["comment"] is not None:
            root.comments.append(token.span("comment"))
        elif token["data"] is not None:
            element.values.append(token.span("data"))
        elif token["text"] and element.name == "key" and element.parent and _is_dictionary(element.parent):
            key = token["text"].strip()
        elif token["text"]:
            element.values.append((token.start(), token.start() + len(token[0].rstrip())))
        elif tag.startswith("/"):
            del inside[max(len(inside) - 1, 1) :]
        elif not tag.startswith(("?", "!")):
            element = Setting(key if key and tag != "dict" else tag, element)
            key = ""
            for attribute in re.compile(_ATTRIBUTE).finditer(text, *token.span("attributes")):
                Setting(attribute[1], element).values.append((attribute.start(2) + 1, attribute.end(2) - 1))
            if not token[0].endswith("/>"):
                inside.append(element)


def _is_dictionary(element: Setting) -> bool:
    return element.name == "dict"
