"""Find the user's toolchains and a project's installed dependencies, by reading and never by running.

A version manager's shim obeys files of the repository, which can make it start any program. And of a folder
outside the repository, only the parts that hold programs and libraries are taken. Credentials lie nearby.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from glob import escape, glob

from rdd.proofs import sandbox
from rdd.proofs.sandbox import HOME, Mount, View, is_of_the_system, is_within
from rdd.secrets.files import holds_secrets

_PROGRAMS = "python3 python node deno bun go cargo ruby php java mvn gradle perl lua cc gcc clang make cmake"
_PARTS_OF_AN_INSTALL = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "*-conda*-linux-gnu")
# What else an install needs, by a file that tells its kind.
_MORE_PARTS = {
    "pkg/tool": ("src", "pkg", "VERSION", "go.env"),
    "lib/jvm.cfg": ("conf", "release"),
    "bin/m2.conf": ("boot",),
    "bin/cmake": ("share/cmake-*",),
}
_VERSIONS_BESIDE_SHIMS = ("versions/*/bin", "installs/*/*/bin", "installs/*/*/go/bin", "tools/image/*/*/bin")
_VERSION_FILES = {
    "python": (".python-version",),
    "node": (".node-version", ".nvmrc"),
    "ruby": (".ruby-version",),
    "go": (".go-version",),
    "cargo": ("rust-toolchain.toml", "rust-toolchain"),
}
_DEPENDENCY_FOLDERS = ("node_modules", "bower_components", "__pypackages__")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
# A bundler's cache holds the project's code with the variables of `.env` filled in.
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest")
_OFFLINE = {
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "GOFLAGS": "-buildvcs=false",
    "CARGO_NET_OFFLINE": "true",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "PYTHONUNBUFFERED": "1",
}


def view_for(root: str, paths: Collection[str]) -> View:
    """For the tree that has `paths`, and that stands at `root`."""
    view = View(variables=_OFFLINE | {"PYTHONPATH": _python_path(root, paths)})
    for folder in _folders_outside_the_tree(root, paths):
        _add_if_dependencies(view, root, folder)
    for program in _programs(root):
        _add_install(view, program)
    _add_downloads(view, {os.path.basename(path) for path in paths})
    # A link within a mount is there already, and bubblewrap could not make it.
    view.links = {
        place: target
        for place, target in view.links.items()
        if not is_of_the_system(place) and not any(is_within(place, mount.place) for mount in view.mounts)
    }
    return view


def folders_of(paths: Collection[str]) -> set[str]:
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def _python_path(root: str, paths: Collection[str]) -> str:
    """The tree comes before a copy of the project that `pip install .` left among its dependencies."""
    in_source = [path for path in paths if path.startswith("src/") and path.endswith(".py")]
    if in_source and all(path.count("/") > 1 for path in in_source):
        return f"{root}/src:{root}"
    return root


def _folders_outside_the_tree(root: str, paths: Collection[str]) -> Iterator[str]:
    """Those in the checkout that lie directly in a folder of the tree. The shallowest come first."""
    folders = folders_of(paths)
    for folder in sorted(folders, key=lambda folder: (len(folder), folder)):
        place = os.path.join(root, folder).rstrip("/")
        try:
            with os.scandir(place) as entries:
                names = sorted(entry.name for entry in entries if entry.is_dir())
        except OSError:
            continue
        for path in (os.path.join(folder, name) for name in names):
            if path not in folders and path not in paths and os.path.realpath(place) == place:
                yield os.path.join(root, path)


def _add_if_dependencies(view: View, root: str, place: str) -> None:
    # A link may lead anywhere, and may be part of the change. So it is its target that must look the part.
    real = os.path.realpath(place)
    if is_within(root, real):
        return
    if any(os.path.exists(f"{real}/{mark}") for mark in _MARKS_OF_AN_ENVIRONMENT):
        _add_parts(view, real)
        programs = f"{place}/bin"
    elif os.path.basename(real) in _DEPENDENCY_FOLDERS or _is_vendor_folder(real):
        view.mounts.append(Mount(real, real, takes_writes=True))
        _cover(
            view, [f"{real}/{name}" for name in os.listdir(real) if name in _CACHES or _is_secret(real, name)]
        )
        programs = f"{place}/.bin"
    else:
        return
    if real != place:
        view.links[place] = real
    if os.path.isdir(programs) and (os.path.dirname(place) == root or programs.endswith("/bin")):
        view.path.append(programs)


def _is_vendor_folder(folder: str) -> bool:
    """As Composer, Go or Bundler fills it."""
    if os.path.basename(folder) == "vendor":
        return any(
            os.path.exists(f"{folder}/{mark}") for mark in ("autoload.php", "modules.txt", "bundle/ruby")
        )
    return folder.endswith("/vendor/bundle")


def _is_secret(folder: str, name: str) -> bool:
    return holds_secrets(name) and os.path.isfile(f"{folder}/{name}")  # a package may be called `secrets`


def _cover(view: View, paths: list[str]) -> None:
    view.covered += [path for path in paths if os.path.exists(path) and not os.path.islink(path)]


def _programs(root: str) -> Iterator[str]:
    """The real file of each toolchain's program, in the order of the user's PATH."""
    missing = _PROGRAMS.split()
    for folder in sandbox.search_path(root):
        for name in list(missing):
            found = shutil.which(name, path=folder)
            if found and (program := _behind_shim(found, root)):
                missing.remove(name)
                if not is_within(os.path.realpath(program), root):
                    yield program


def _behind_shim(program: str, root: str) -> str | None:
    folder, name = os.path.split(program)
    manager = os.path.dirname(folder)
    if name == "cargo" and os.path.exists(f"{folder}/rustup"):
        manager = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
        installed = glob(f"{escape(manager)}/toolchains/*/bin/cargo")
    elif os.path.basename(folder) == "shims" or os.path.exists(f"{folder}/volta-shim"):
        installed = [
            one for place in _VERSIONS_BESIDE_SHIMS for one in glob(f"{escape(manager)}/{place}/{name}")
        ]
    else:
        return program
    installed.sort(key=lambda path: [int(number) for number in re.findall(r"\d+", path)], reverse=True)
    for wish in _wished_versions(name.rstrip("3"), root, manager):
        if wish == "system":
            return None
        for candidate in installed:
            if re.search(rf"/v?{re.escape(wish)}(?:[.-][^/]*)?/(?:go/)?bin/[^/]+$", candidate):
                return candidate
    return next(iter(installed), None)


def _wished_versions(tool: str, root: str, manager: str) -> Iterator[str]:
    """Words that may name a version. They only choose among those that are installed."""
    if tool == "python":
        yield from filter(None, os.environ.get("PYENV_VERSION", "").split(":"))
    texts = [_read(f"{root}/{name}") for name in _VERSION_FILES.get(tool, ())]
    for shared in (f"{root}/.tool-versions", f"{root}/mise.toml", os.path.expanduser("~/.tool-versions")):
        texts += re.findall(rf"(?m)^{tool}\w*[ =](.*)", _read(shared))
    texts += [
        _read(f"{manager}/version"),
        *re.findall("default_toolchain(.*)", _read(f"{manager}/settings.toml")),
    ]
    for text in texts:
        yield from re.findall(r"\w[\w.-]*", text)


def _read(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(4096)


def _add_install(view: View, program: str) -> None:
    environment = os.path.dirname(os.path.dirname(program))
    if os.path.isfile(f"{environment}/pyvenv.cfg"):  # an activated one
        _add_parts(view, environment)
        view.path.append(os.path.dirname(program))
        return
    real = os.path.realpath(program)
    _add_program(view, real)
    if is_of_the_system(program) and is_of_the_system(real):
        view.path.append(os.path.dirname(program))
    else:
        view.path.append(os.path.dirname(real))


def _add_program(view: View, real: str) -> None:
    if is_of_the_system(real):
        return
    folder = os.path.dirname(real)
    prefix = os.path.dirname(folder)
    home = os.path.realpath(os.path.expanduser("~"))
    holds_other_things = is_within(home, prefix) or prefix == f"{home}/.local"
    if os.path.basename(folder) == "bin" and not holds_other_things:
        _add_parts(view, prefix)
    else:
        view.mounts.append(Mount(real, real))


def _add_parts(view: View, prefix: str) -> None:
    more = [
        part for mark, parts in _MORE_PARTS.items() if os.path.exists(f"{prefix}/{mark}") for part in parts
    ]
    for pattern in (*_PARTS_OF_AN_INSTALL, *more):
        for part in glob(f"{escape(prefix)}/{pattern}"):
            if os.path.islink(part):  # it may lead out of the install
                view.links[part] = os.readlink(part)
            else:
                view.mounts.append(Mount(part, part))
    # People export their keys in these, and npm keeps a registry's token beside its own code.
    _cover(view, [*glob(f"{escape(prefix)}/bin/*activate*"), f"{prefix}/lib/node_modules/npm/npmrc"])
    if os.path.isfile(f"{prefix}/pyvenv.cfg"):
        _add_interpreter(view, prefix)


def _add_interpreter(view: View, environment: str) -> None:
    """The Python that a virtual environment was made from, under each name that it is known by there."""
    names = [f"{environment}/bin/python"]
    while os.path.islink(names[-1]) and len(names) < 10:
        names.append(os.path.normpath(os.path.join(os.path.dirname(names[-1]), os.readlink(names[-1]))))
    names += [
        f"{home}/python3" for home in re.findall(r"(?m)^home *= *(/.*\S)", _read(f"{environment}/pyvenv.cfg"))
    ]
    for name in names:
        real = os.path.realpath(name)
        prefix = os.path.dirname(os.path.dirname(real))
        if not glob(f"{escape(prefix)}/lib*/*py*/os.py") or os.path.exists(f"{prefix}/pyvenv.cfg"):
            continue
        if os.path.isfile(real) and re.match(r"python|pypy", os.path.basename(real)):
            _add_program(view, real)
            alias = os.path.dirname(os.path.dirname(name))
            if alias != prefix and os.path.realpath(alias) == prefix:
                view.links[alias] = prefix
            elif name != real:
                view.links[name] = real


def _add_downloads(view: View, names: set[str]) -> None:
    """Some languages keep every project's dependencies in one place. It goes where the tool looks first."""
    home = os.path.expanduser("~")
    go_path = os.environ.get("GOPATH", "").partition(":")[0] or f"{home}/go"
    go_modules = os.environ.get("GOMODCACHE") or f"{go_path}/pkg/mod"
    cargo = os.environ.get("CARGO_HOME") or f"{home}/.cargo"
    downloads = [
        ("go.mod", go_modules, "go/pkg/mod"),
        ("Cargo.toml", f"{cargo}/registry", ".cargo/registry"),
        ("pom.xml", f"{home}/.m2/repository", ".m2/repository"),
    ]
    for manifest, folder, place in downloads:
        if manifest in names and os.path.isdir(folder):
            view.mounts.append(Mount(folder, f"{HOME}/{place}", takes_writes=True))
    _cover(view, [f"{go_modules}/cache/vcs"])  # clones, whose addresses may hold a token
