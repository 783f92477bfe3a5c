"""JSON, TOML, HCL, and YAML's flow style: names and values between brackets."""

import re

from rdd.secrets.files import Format
from rdd.secrets.formats.setting import Setting, Span, unquoted

# A string that is never closed runs to the end of its line, or of the file.
_STRING = (
    r'"""(?:[^"]++|"(?!""))*+(?:""")?'
    r"|'''(?:[^']++|'(?!''))*+(?:''')?"
    r'|"(?:\$\{[^{}\n]{0,200}+\}|\\[\s\S]|[^"\\\n])*+"?'
    r"|'(?:''|[^'\n])*+'?"
)
_COMMENT = r"(?:#|//)[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_HEREDOC = r"<<[-~]?(?P<label>\w{1,40}+)\r?\n(?P<body>(?:(?![ \t]*+(?P=label)\b)[^\n]*+\n)*+)[ \t]*+\w*+"
_REFERENCE = r"\$?\{\{[^{}\n]{0,200}+\}\}|\$\{[^{}\n]{0,200}+\}"
_TOKEN = (
    rf"(?P<string>{_STRING})|(?P<comment>{_COMMENT})|{_HEREDOC}"
    rf"|(?P<word>(?:{_REFERENCE}|[^\s{{}}\[\](),:=\"'])++)|\S|\n"
)
# In YAML a plain value may hold spaces, and a colon with no space after it.
_YAML_TOKEN = (
    rf"(?P<string>{_STRING})|(?P<comment>#[^\n]*+)"
    rf"|(?P<word>(?![\s:])(?:{_REFERENCE}|[^\s{{}}\[\],:]|:(?=\S)| ++(?![\s#}}\],]))++)|\S"
)
_TOML_TABLE = r"\[\[?([^\[\]\n]{1,200}+)\]\]?"
_HCL_EXPRESSION = r"(?!true$)[a-z_.*?!&|<>+-][\w.*&|-]*+"
_NAMED_BY_LABEL = ("variable", "output")


def read(text: str, start: int, end: int, root: Setting, format: Format) -> None:
    reader = _Reader(text, root, format)
    tokens = re.compile(_YAML_TOKEN if format is Format.YAML else _TOKEN)
    while token := tokens.search(text, start, end):
        start = reader.take(token)
    reader.end_value()


class _Reader:
    def __init__(self, text: str, root: Setting, format: Format) -> None:
        self._text, self._root, self._format = text, root, format
        self._open = [root]
        self._named: Setting | None = None  # whose value is being read
        self._words: list[Span] = []  # a name if a colon follows, and otherwise values

    def take(self, token: re.Match[str]) -> int:
        """Returns where to read on."""
        sign = token[0]
        if token["comment"]:
            (self._named or self._open[-1]).comments.append(token.span())
        elif token["string"] or token["word"]:
            self._words.append(token.span())
        elif sign.startswith("<<"):
            (self._named or self._open[-1]).values.append(token.span("body"))
        elif sign in ":=":
            self._name()
        elif sign == "[" and (table := self._toml_table(token.start())):
            self._open = [Setting(table[1].rpartition(".")[2].strip("\"' "), self._root)]
            return table.end()
        elif sign in "{[(":
            self._enter()
        elif sign in "}])":
            self._leave()
        elif sign == "," or self._format is not Format.JSON:
            self.end_value()
        return token.end()

    def end_value(self) -> None:
        self._keep_words()
        self._named = None

    def _keep_words(self) -> None:
        for start, end in self._words:
            if self._format is not Format.HCL or not re.fullmatch(_HCL_EXPRESSION, self._text[start:end]):
                (self._named or Setting("", self._open[-1])).values.append(unquoted(self._text, start, end))
        self._words = []

    def _name(self) -> None:
        """In JSON a name may follow a value, where a comma was forgotten."""
        is_inside_value = self._named and (self._format is not Format.JSON or len(self._words) < 2)
        if self._words and not is_inside_value:
            name = self._text[slice(*unquoted(self._text, *self._words.pop()))]
            self.end_value()
            self._named = Setting(name, self._open[-1])

    def _toml_table(self, at: int) -> re.Match[str] | None:
        if self._format is not Format.TOML or self._named or len(self._open) > 1:
            return None
        return re.compile(_TOML_TABLE).match(self._text, at)

    def _enter(self) -> None:
        name = ""
        if self._format is Format.HCL and self._words and not self._named:
            kind, *labels = (self._text[start:end].strip('"') for start, end in self._words)
            name = labels[0] if labels and kind in _NAMED_BY_LABEL else kind
            self._words = []
        self._keep_words()
        self._open.append(self._named or Setting(name, self._open[-1]))
        self._named = None

    def _leave(self) -> None:
        self.end_value()
        if len(self._open) > 1:
            left = self._open.pop()
            if self._format is Format.HCL and left.name:  # an expression goes on: `a[0] ? "b" : "c"`
                self._named = left
