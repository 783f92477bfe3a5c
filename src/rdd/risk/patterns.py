"""Calls, options and statements that are worth points wherever they show on a changed line.

A pattern is compiled only for a change that holds one of its cues. Its repeats must be bounded.
"""

from msgspec import Struct
from msgspec.structs import replace

from rdd.model.change import Side
from rdd.model.risk import Lens
from rdd.risk.signal import HIGH, Signal


class Pattern(Struct, frozen=True):
    name: str
    points: int
    reason: str
    cues: str  # in lower case
    regex: str  # one that ends with a bracket also covers the call's arguments
    lens: Lens = "risk"
    side: Side = "new"
    in_strings: bool = False
    endings: tuple[str, ...] = ("",)  # of the path

    def signal_at(self, index: int) -> Signal:
        return Signal(self.name, self.points, self.reason, self.lens, index + 1, self.side)


_IS = r"""["']?\]? {0,9}(?:=>|[:=]|\(|,) {0,9}["']?"""
_OFF, _ON = r"(?i:false|0|no|off|none)\b", r"(?i:true|1|yes|on)\b"
_NO_METHOD = r"(?<![\w.>:$])(?<!def )(?<!func )(?<!function )(?<!fn )"
_INPUT_CUES = "request. req. params[ $_ formvalue query() getparam"
REQUEST_INPUT = (
    r"\b(?:request|req)\.(?:args|form|GET|POST|FILES|files|cookies|query|params|body|json|data|values"
    r"|get_\w{1,9})\b|\bparams\[[:\"']|\$_(?:GET|POST|REQUEST|COOKIE|FILES)\b"
    r"|\.(?:FormValue|URL\.Query|getParameter)\("
)
_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".py", ".rb", ".php")

# Text is being joined to a value: an interpolation, a format field, or the end of the string and a `+`.
SPLICE = (
    r"""(?:\$?\{[\w$}]|#\{|\\\(|\$[A-Za-z_]|"""
    r"""%[sv]\b(?=[^\n]{0,300}["'] ?% ?[\w(])|["'] {0,2}[+.] {0,2}[A-Za-z_$])"""
)
BUILT_SQL = Pattern(
    "sql-from-strings",
    HIGH,
    "SQL is built from strings",
    "where values",
    r"(?:(?i:\bselect\b[^;\n]{1,200}?\bfrom|\bupdate \S{1,80} set|\bdelete from|\binsert into) [^;\n]{0,200}?"
    r"(?i:\bwhere|\bvalues)\b|\bWHERE\b|(?<=\.)where(?=\(\"))[^;\n]{0,200}?(?:[=<>(,]"
    r"|(?i:like)) ?(?P<quoted>'%?)?" + SPLICE,
    in_strings=True,
)
FORMATTED_SQL = replace(
    BUILT_SQL,
    regex=r"\b(?:Sprintf|String\.format)\(\s{0,40}[\"`](?i:select|update|delete|insert) [^;\n]{0,300}?"
    r"[=<>(] ?(?P<quoted>'%?%?)?%[sv]",
)

# fmt: off
VERIFICATION_OFF = Pattern(
    "verification-off", HIGH, "verification is switched off",
    "verif unauthorized check_hostname cert_none cert_reqs invalid_cert sslmode hostkey autoadd insecure "
    "no-check-cert servercertificate",
    rf"\b(?:verify|(?:ssl|tls)_?[vV]erify|verify_(?:ssl|tls|certs?|peer|signature)|check_hostname"
    rf"|rejectUnauthorized|CURLOPT_SSL_VERIFY(?:PEER|HOST))(?![(,] ?\d\d){_IS}(?:(?i:false)|0L?)\b"
    rf"""|["'](?:verify|verify_signature|verify_peer|rejectUnauthorized)["']\]? ?(?:=>|[:=]) ?(?i:false)\b"""
    rf"|\b(?:InsecureSkipVerify|danger_accept_invalid_certs|insecure_skip_verify){_IS}true\b"
    rf"|\b(?:verify_mode|cert_reqs){_IS}[\w.:]{{0,20}}(?:CERT|VERIFY)_NONE|NODE_TLS_REJECT_UNAUTHORIZED{_IS}0"
    r"|\b_create_unverified_context\(\)|\bInsecureIgnoreHostKey\(\)|\bAutoAddPolicy\(\)"
    r"|\bNoopHostnameVerifier[.(]|\bDangerousAcceptAnyServerCertificateValidator"
    r"|\bcurl [^\n|;]{0,200}--insecure|--no-check-certificate|StrictHostKeyChecking[= ]no")
DESERIALIZATION = Pattern(
    "deserialization", HIGH, "data is turned into objects that can run code",
    "pickle marshal yaml. unserialize objectinputstream xmldecoder binaryformatter dill.",
    r"\b(?:c?[pP]ickle|marshal|Marshal|dill)\.loads?\(|\bjsonpickle\.decode\(|\b(?:yaml|YAML)\.unsafe_load\("
    r"|\byaml\.load(?:_all)?\((?=[^\n]{0,200}Loader ?= ?(?:yaml\.)?(?:Unsafe)?Loader)"
    rf"|{_NO_METHOD}unserialize\((?![^\n]{{0,200}}allowed_classes)"
    r"|\bnew (?:ObjectInputStream|XMLDecoder|BinaryFormatter)\(")
PYTHON_YAML = replace(DESERIALIZATION,
    cues="yaml.load", regex=r"\byaml\.load(?:_all)?\((?![\s\S]{0,200}Loader)", endings=(".py",))
SKIPPED_TEST = Pattern(
    "test-skipped", 4, "a test is skipped", "skip xit xdescribe xtest @ignore @disabled #[ignore",
    r"@(?:pytest\.mark|unittest)\.skip\b|\b(?:it|test|describe|context|suite)\.skip\(\s{0,20}['\"`]"
    r"|(?<![\w.])x(?:it|describe|test)[( ]['\"`]|@(?:Ignore|Disabled)\b|#\[ignore\b|\[Fact\(Skip\b"
    r"|(?m:^(?:\t|    )(?:t\.Skip(?:Now|f)?|pytest\.skip)\()|pytestmark = pytest\.mark\.skip\b",
    "reliability")
FOCUSED_TEST = Pattern(
    "test-focused", 4, "only this test will run", ".only fit fdescribe fcontext",
    r"\b(?:it|test|describe|context|suite)\.only\(|(?<![\w.])f(?:it|describe|context)[( ]['\"`]",
    "reliability")

IN_TESTS = (SKIPPED_TEST, FOCUSED_TEST)
IN_MANIFESTS = (
    Pattern("install-script", HIGH, "a script runs on every install", 'install" prepare prepublish -cmd',
            r'"(?:(?:pre|post)?install|prepare|prepublish|(?:pre|post)-(?:install|update)-cmd)" ?: ?["\[]',
            in_strings=True, endings=("package.json", "composer.json")),
    Pattern("dependency-source", HIGH, "a dependency comes from outside the usual registry",
            "git index-url find-links trusted-host => .tgz .whl .tar.gz",
            r'(?<!"url": ")(?<!"repository": ")\b(?:git\+(?:https?|ssh)://|github:\w)|\bgit ?[=:] ?["\']'
            r"|--(?:extra-index-url|index-url|find-links|trusted-host)|=> \w{1,40}\.\w{2,9}/"
            r"|https?://\S{1,200}\.(?:tgz|whl|tar\.gz)", in_strings=True),
)
IN_CODE = (
    VERIFICATION_OFF,
    DESERIALIZATION,
    PYTHON_YAML,
    BUILT_SQL,
    FORMATTED_SQL,
    Pattern("process", HIGH, "a process is started",
            "subprocess system popen exec spawn command process passthru proc_open open3",
            r"\bsubprocess\.(?:run|call|check_call|check_output|Popen|get(?:status)?output)\(|\bPopen\("
            r"|\bos\.(?:system|popen|exec[lv]p?e?|spawn[lv]p?e?|StartProcess)\(|\bcreate_subprocess_\w{4,5}\("
            r"|\b(?:exec|spawn|execFile)Sync\("
            r"|\b(?:child_process|childProcess|cp)\W{1,3}(?:exec|spawn|fork)\w{0,4}\("
            r"|\b(?:exec\.Command(?:Context)?|syscall\.Exec|Command::new|ProcessBuilder|Process\.(?:Start"
            r"|spawn))\("
            r"|\bgetRuntime\(\)\.exec\(|\b(?:Open3\.\w{1,12}|IO\.popen|ProcessStartInfo|new Process|NSTask)\("
            rf"|{_NO_METHOD}(?:system|popen|shell_exec|passthru|proc_open|exec[lv]p?e?|execFile"
            rf"|posix_spawnp?)\("),
    Pattern("process", HIGH, "a process is started", "shell spawn",
            rf"\bshell{_IS}(?:True|true)\b|{_NO_METHOD}spawn\(", endings=_SCRIPTS),
    Pattern("process", HIGH, "a process is started", "` %x system",
            r"(?:= |(?m:^) {0,40})(?:`|%x[({]|system [\"'])", endings=(".rb", ".rake"), in_strings=True),
    Pattern("code-execution", HIGH, "text is run as code", "eval exec function runin __import__",
            rf"{_NO_METHOD}(?:eval|exec|__import__)\(|\bnew Function\(|\bvm\.runIn\w{{1,20}}\("
            r"|\b(?:instance|class|module)_eval[( ][\"'<]", endings=_SCRIPTS),
    Pattern("code-execution", HIGH, "text is run as code", "curl wget eval",
            r"\b(?:curl|wget) [^\n|]{1,300}\| ?(?:sudo )?(?:ba|z)?sh\b|(?m:^) {0,40}eval [\"$]",
            in_strings=True),
    Pattern("raw-html", HIGH, "markup is written without escaping",
            "html mark_safe markup( document.write safe raw autoescape",
            r"\.(?:inner|outer)HTML ?\+?=(?!=| ?(?:''|\"\"))|\bdangerouslySetInnerHTML\b"
            r"|\b(?:mark_safe|Markup|document\.write|insertAdjacentHTML|template\.HTML|Html\.Raw)\("
            rf"|\.html_safe\b|\bbypassSecurityTrustHtml\(|\bautoescape{_IS}{_OFF}"),
    Pattern("raw-html", HIGH, "markup is written without escaping", "html safe raw autoescape",
            rf"\bv-html=|\{{@html |\| ?(?:safe|raw) ?\}}\}}|<%= ?raw\b|\bautoescape {_OFF}", in_strings=True),
    Pattern("raw-html", HIGH, "markup is written without escaping", "html",
            r"\.(?:inner|outer)HTML ?\+?=(?!=| ?(?:''|\"\"))", in_strings=True, endings=(".html", ".htm")),
    Pattern("security-option", HIGH, "a protection is switched off",
            "secure httponly http_only samesite csrf forgery origin privilege hostnetwork hostpid nonroot "
            "runasuser integration isolation websecurity entities noent 777 666 permitall allowan 0.0.0.0/0 "
            "public-read docker.sock encrypted",
            rf"(?i:(?:\b|_)(?:secure|http_?only|runAsNonRoot|contextIsolation|webSecurity|encrypted))"
            rf"{_IS}(?i:false)\b"
            rf"|(?i:same_?site){_IS}(?i:none)|\b(?:privileged|allowPrivilegeEscalation|host(?:Network|PID)"
            rf"|nodeIntegration|resolve_entities|CORS_ALLOW_ALL_ORIGINS){_IS}{_ON}|\brunAsUser: 0\b"
            rf"|(?i:allow\w{{0,3}}[-_]?origins?){_IS}\[?[\"']?\*"
            rf"|\bchmod\b[^\n]{{0,80}}\b(?:0o?)?(?:777|666)\b"
            r"|\b(?:csrf_exempt|skip_forgery_protection|permitAll|AllowAny|AllowAnonymous|LIBXML_NOENT)\b"
            r"|0\.0\.0\.0/0|\bpublic-read\b|docker\.sock", in_strings=True),
    Pattern("security-option", HIGH, "a protection is switched off", "debug allowed_hosts",
            r"(?m:^)DEBUG = True|\.run\([^\n]{0,80}debug=True|ALLOWED_HOSTS = \[[\"']\*[\"']",
            endings=(".py",)),
    # An option that is not listed above, but whose name says that it lets something dangerous through.
    Pattern("security-option", HIGH, "a protection is switched off",
            "allow unsafe dangerous skip disable bypass",
            r"(?i)\b(?:allow_?(?:proto(?!col)|unsafe|insecure|dangerous|untrusted|unsigned|unauth|invalid_?cert"
            r"|pickle|eval|scripts|privilege)|dangerously_?|unsafe_?allow|(?:skip|disable|bypass)_?(?:auth(?!or)"
            rf"|csrf|xsrf|(?:web)?security|sandbox|(?:tls|ssl)_?verif|host_?check|escap|saniti))"
            rf"\w{{0,40}}{_IS}true\b"),
    Pattern("money-moved", HIGH, "money is charged or moved", "stripe braintree paypal balance charge",
            r"\b(?i:stripe|braintree|paypal)(?:\.|::|->)\w{1,30}(?:\.|::|->)(?i:create|capture)\w{0,9}\("
            r"|(?i:balance)\W{0,2} ?[+-]=(?! ?\d)|\bcharge(?:_\w{1,20}|[A-Z]\w{1,20})?(?!\(\d)\("),
    Pattern("secret-logged", HIGH, "a secret is written to a log", "passw secret apikey api_key",
            r"(?i)\b(?:print\w{0,2}|(?:log|logger|logging|console)\.\w{1,9})\([^\n]{0,200}?[.,{+] ?"
            r"(?:password|secret|api_?key) ?[,)}]"),
    Pattern("security-option", HIGH, "a protection is switched off", "*",
            r"""(?:\borigins?|"(?:Action|Principal)") ?[:=] ?\[?["']\*["']""", in_strings=True),
    Pattern("input-as-address", HIGH, "a client chooses the file or the address", _INPUT_CUES,
            r"\b(?:open|fopen|readFile\w{0,4}|send_?[fF]ile|redirect\w{0,3}|fetch|urlopen|requests\.\w{3,6})"
            rf"\([^\n,()]{{0,40}}?(?:{REQUEST_INPUT})"),
    Pattern("constant-time-removed", HIGH, "a constant-time comparison was removed or changed",
            "compare_digest constant timingsafe hash_equals secure_compare isequal fixedtime hmac.equal "
            "ct_eq memcmp",
            r"(?i)\b(?:compare_digest|constant_?time_?(?:compare|eq\w{0,4})|timingSafeEqual|hash_equals|ct_eq"
            r"|secure_compare|MessageDigest\.isEqual|FixedTimeEquals|hmac\.Equal|(?:CRYPTO|sodium)_memcmp)\(",
            side="old"),
    Pattern("weak-crypto", HIGH, "a weak hash, cipher or protocol is used",
            "md5 sha1 sha-1 ecb des rc4 sslv tlsv tls1",
            r"\b(?:hashlib\.(?:md5|sha1)|(?:md5|sha1|des|rc4)\.(?:New|Sum)\w{0,6}"
            r"|MD5\.Create)\((?![^\n]{0,200}usedfor)"
            r"|\b(?:createHash|getInstance)\([\"'](?i:md5|sha-?1|des|rc4|aes/ecb)|\bMODE_ECB\b"
            r"|\b(?:PROTOCOL_(?:SSLv[23]|TLSv1)|VersionTLS1[01])\b"),
    Pattern("destructive-sql", HIGH, "stored data can be lost", "drop truncate delete remove",
            r"(?i:\bdrop (?:table|column|database|schema|constraint)\b|\btruncate table\b"
            r"|\balter table \S{1,80}\s{1,20}drop\b"
            r"|\bdelete from (?:[\w.\"`]{1,80}+|[\w.]{1,80}+(?<!\.)) ?(?:;|[\"'`]|\Z)"
            r"(?!\s{0,40}\+?\s{0,40}[\"'`]? ?where))|\bTRUNCATE \w"
            r"|\b(?:drop_(?:table|column|all)|remove_columns?|(?:drop|Drop)(?:Table|Column|Database|IfExists)"
            r"|migrations\.(?:RemoveField|DeleteModel))\b", "resilience", in_strings=True),
    Pattern("mass-delete", HIGH, "files or records are deleted in bulk",
            "rmtree removeall remove_dir_all rm_r rimraf rmsync rm( delete destroy_all flushall flushdb",
            r"\b(?:rmtree|os\.RemoveAll|remove_dir_all|FileUtils\.rm_rf?|rimraf|deleteRecursively|deleteMany"
            r"|delete_many|flushall|flushdb)\(|\brm(?:Sync)?\([^\n]{0,200}recursive|\.all\(\)\.delete\(\)"
            r"|\.(?:delete|destroy)_all\b", "resilience"),
    Pattern("mass-delete", HIGH, "files or records are deleted in bulk", "-rf -fr",
            r"\brm -(?:rf|fr) [\"']?[$/~*]", "resilience", in_strings=True),
    Pattern("unsafe-memory", HIGH, "memory is used without the usual checks",
            "unsafe strcpy strcat sprintf gets(",
            rf"\bunsafe \{{|\bunsafe\.Pointer\(|{_NO_METHOD}(?:strcpy|strcat|sprintf|gets)\(",
            endings=(".rs", ".go", ".c", ".h", ".cc", ".cpp", ".cs")),
    Pattern("command-from-strings", HIGH, "a command line is built from strings", "cmd command",
            r"""(?i:cmd|command)(?:_?[lL]ine)? ?:?= ?(?:(?:\w{1,9}\.)?(?:[sS]printf|format)\(|f["']|`"""
            r"""|(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+') ?[+%.] ?[\w$(])"""),
    Pattern("request-input", 5, "it reads what a client sent", _INPUT_CUES, REQUEST_INPUT),
    Pattern("error-swallowed", 2, "an error is swallowed", "except catch rescue",
            r"\bexcept(?: Exception| BaseException)?:\s{1,80}pass\b"
            r"|\bcatch ?(?:\([^()\n]{0,80}\))? ?\{\s{0,80}\}"
            r"|\brescue nil\b", "resilience"),
)
# fmt: on

_SHELL_CALL = (
    rf"(?:\bos\.(?:system|popen)|\bsubprocess\.(?:get(?:status)?output"
    rf"|\w{{3,12}}(?=\([\s\S]{{0,300}}shell ?= ?True))"
    rf"|\b(?:execSync|create_subprocess_shell)|\b(?:child_process|cp)\.exec|\bgetRuntime\(\)\.exec"
    rf"|{_NO_METHOD}(?:system|popen|shell_exec|passthru|exec))\(|\bCommand(?:Context)?\([^\n]{{0,40}}\"-c\","
)
BUILT_COMMAND = Pattern(
    "shell-from-strings",
    HIGH,
    "a shell command is built from strings",
    'system popen shell exec output passthru "-c"',
    rf"""(?:{_SHELL_CALL})\s{{0,40}}(?:fmt\.Sprintf\(|f["'][^\n]{{0,200}}?\{{\w|`[^`]{{0,200}}?\$\{{"""
    r"""|"[^"\n]{0,200}?#\{|(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+')\s{0,40}(?:[+%] ?[\w(]|\. ?\$"""
    r"""|\.format\())""",
)
BUILT_PHP_COMMAND = replace(
    BUILT_COMMAND,
    regex=rf"""(?:{_SHELL_CALL})\s{{0,40}}(?:"[^"\n]{{0,200}}?\$\w|\$_(?:GET|POST|REQUEST))""",
    endings=(".php",),
)
