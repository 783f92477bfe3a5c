"""Which language a file is in, and what its grammar calls comments, strings and definitions."""

from msgspec import Struct


class Language(Struct, frozen=True):
    name: str
    endings: str  # suffixes, and whole file names, in lower case
    marks: str  # what starts a comment; used where no grammar reads the file
    comments: str = ""  # node kinds; with none, there is no grammar
    strings: str = ""
    definitions: str = ""

    @property
    def has_grammar(self) -> bool:
        return bool(self.comments)


_SLASHES, _BOTH_COMMENTS = "// /*", "line_comment block_comment"
_JS = (_SLASHES, "comment", "string template_string regex")
_JS_DEFINITIONS = (
    "function_declaration method_definition class_declaration function_expression arrow_function"
)
_CLASSES = "class_declaration method_declaration"
_C_STRINGS = "string_literal char_literal"

# fmt: off
LANGUAGES = (
    Language("python", ".py .pyi .pyw", "#", "comment", "string", "function_definition class_definition"),
    Language("javascript", ".js .mjs .cjs .jsx", *_JS, _JS_DEFINITIONS),
    Language("typescript", ".ts .mts .cts", *_JS, _JS_DEFINITIONS),
    Language("tsx", ".tsx", *_JS, _JS_DEFINITIONS),
    Language("go", ".go", _SLASHES, "comment", "interpreted_string_literal raw_string_literal rune_literal",
             "function_declaration method_declaration type_spec"),
    Language("java", ".java", _SLASHES, _BOTH_COMMENTS, "string_literal character_literal",
             f"{_CLASSES} constructor_declaration"),
    Language("kotlin", ".kt .kts", _SLASHES, _BOTH_COMMENTS,
             "string_literal multiline_string_literal character_literal",
             "class_declaration function_declaration"),
    Language("c", ".c", _SLASHES, "comment", _C_STRINGS, "function_definition"),
    Language("cpp", ".h .cc .cpp .cxx .hh .hpp .hxx", _SLASHES, "comment", f"{_C_STRINGS} raw_string_literal",
             "function_definition class_specifier"),
    Language("csharp", ".cs", _SLASHES, "comment documentation_comment",
             "string_literal verbatim_string_literal raw_string_literal character_literal "
             "interpolated_string_expression", f"{_CLASSES} constructor_declaration"),
    Language("rust", ".rs", _SLASHES, _BOTH_COMMENTS, f"{_C_STRINGS} raw_string_literal",
             "function_item impl_item"),
    Language("ruby", ".rb .rake .gemspec .ru gemfile rakefile", "#", "comment",
             "string heredoc_body regex string_array", "method singleton_method class module"),
    Language("php", ".php", "// /* #", "comment", "string encapsed_string heredoc nowdoc",
             f"{_CLASSES} function_definition"),
    Language("swift", ".swift", _SLASHES, "comment multiline_comment", "line_string_literal "
             "multi_line_string_literal raw_string_literal", "class_declaration function_declaration"),
    Language("bash", ".sh .bash .zsh .bats", "#", "comment", "string raw_string heredoc_body",
             "function_definition"),
    Language("scala", ".scala", _SLASHES, "comment block_comment", "string interpolated_string",
             "function_definition class_definition"),
    Language("lua", ".lua", "--", "comment", "string", "function_declaration"),
    Language("elixir", ".ex .exs", "#", "comment", "string sigil"),
    Language("solidity", ".sol", _SLASHES, "comment", "string", "function_definition contract_declaration"),
    Language("hcl", ".tf .tfvars .hcl", "# // /*", "comment", "string_lit heredoc_template"),
    Language("css", ".css", "/*", "comment", "string_value"),
    Language("html", ".html .htm", "<!--", "comment", "attribute_value raw_text text"),
    Language("yaml", ".yml .yaml", "#", "comment", "block_scalar double_quote_scalar single_quote_scalar"),
    Language("json", ".json .jsonc", _SLASHES, "comment", "string"),
    Language("dart", ".dart", _SLASHES),
    Language("sql", ".sql", "-- /*"),
    Language("xml", ".xml .csproj .plist", "<!--"),
    Language("settings", ".toml .ini .cfg .conf .properties .env .gitignore .dockerignore .gitattributes "
             ".editorconfig codeowners dockerfile containerfile makefile .mk .cmake cmakelists.txt", "#"),
    Language("script", ".pl .pm .r .jl .ps1 .nix .bzl .tcl .graphql", "#"),
    Language("braces", ".groovy .gradle .m .mm .zig .proto .scss .less .fs .mod jenkinsfile", _SLASHES),
    Language("haskell", ".hs .elm", "--"),
)
# fmt: on
UNKNOWN = Language("", "", "")
_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.endings.split()}
_INTERPRETERS = {"python": ".py", "node": ".js", "ruby": ".rb", "php": ".php", "perl": ".pl", "sh": ".sh"}


def language_of(path: str, text: str) -> Language:
    name = path.rpartition("/")[2].lower()
    known = _BY_ENDING.get(name) or _BY_ENDING.get(name[name.rfind(".") :])
    if known:
        return known
    shebang = text[:100].partition("\n")[0] if text.startswith("#!") else ""
    return next((_BY_ENDING[ending] for word, ending in _INTERPRETERS.items() if word in shebang), UNKNOWN)
