import pytest
from hypothesis import given
from hypothesis import strategies as st

from rdd.tasks.dependencies import allows, declared

MANIFESTS = [
    (
        "pyproject.toml",
        '[project]\nrequires-python=">=3"\ndependencies=["Py_YAML[x]>=1; os_name==\'nt\'"]',
        "py-yaml",
    ),
    ("pyproject.toml", '[project.optional-dependencies]\nweb=["a"]\n[dependency-groups]\ndev=["b"]', "a b"),
    (
        "pyproject.toml",
        '[tool.poetry.dependencies]\npython="3"\n[tool.poetry.group.x.dependencies]\na="1"',
        "a",
    ),
    ("pyproject.toml", '[build-system]\nrequires=["a"]\n[tool.setuptools]\npackages=["mine"]', "a"),
    ("Pipfile", '[dev-packages]\na="*"\n[requires]\npython_version="3"', "a"),
    (
        "requirements/dev.txt",
        "\ufeff# no\r\n-r base.txt\r\nA==1 \\\r\n --hash=x\r\n-e git+https://x/y#egg=b",
        "a b",
    ),
    ("setup.py", "setup(name='x', install_requires=['a>1'], extras_require={'web': ['b']})", "a b"),
    ("setup.cfg", "[options]\ninstall_requires =\n  a>1\n[options.extras_require]\nweb = b", "a b"),
    ("environment.yml", "channels:\n  - forge\ndependencies:\n  - a=1\n  - forge::b", "a b"),
    ("web/package.json", '{"scripts":{"x":"y"},"devDependencies":{"@s/a":"1","old":"npm:b@2"}}', "@s/a b"),
    ("composer.json", '{"require":{"v/a":"1"},"require-dev":{"v/b":"1"}}', "v/a v/b"),
    (
        "go.mod",
        "module m\ngo 1.22\nrequire x.io/a v1.0.0\nrequire (\n\tx.io/b/v2 v2.0.0\n)",
        "x.io/a x.io/b/v2",
    ),
    ("Cargo.toml", "[dependencies]\na='1'\n[target.'cfg(unix)'.dev-dependencies]\nold={package='b'}", "a b"),
    ("Gemfile", "# gem 'no'\ngem 'a', '~> 1'\ngroup :test do\n  gem \"b\"\nend", "a b"),
    ("x.gemspec", "s.add_runtime_dependency('a')", "a"),
    (
        "pom.xml",
        '<p xmlns="n"><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></p>',
        "g:a",
    ),
    (
        "build.gradle.kts",
        'testImplementation("g:a:1")\napi group: "g", name: "b"\n// api("g:no:1")',
        "g:a g:b",
    ),
    ("gradle/libs.versions.toml", '[libraries]\nx="g:a:1"\ny={module="g:b"}', "g:a g:b"),
    ("build.gradle", "/*\napi 'g:no:1'\n*/\nurl 'https://x/*'\napi 'g:a:1' // api 'g:old:1'", "g:a"),
    ("Gemfile", "=begin\ngem 'no'\n=end\ngem 'a'", "a"),
    ("build.sbt", 'libraryDependencies += "g" %% "a" % "1"', "g:a"),
    ("App.csproj", '<Project><ItemGroup><PackageReference Include="A.B" /></ItemGroup></Project>', "a.b"),
    ("pubspec.yaml", "dependencies:\n  a:\n    sdk: flutter\nflutter:\n  assets: []", "a"),
    ("mix.exs", '[{:a, "~> 1.0"}, {:ok, pid}]', "a"),
]


@pytest.mark.parametrize(("path", "text", "names"), MANIFESTS)
def test_each_manifest_gives_up_its_packages(path, text, names):
    assert sorted(name for _, name in declared(path, text.encode())) == names.split()


@given(st.sampled_from(MANIFESTS), st.integers(0, 100), st.binary(max_size=8))
def test_a_broken_manifest_is_read_or_called_unreadable(manifest, cut, noise):
    path, text, _ = manifest
    found = declared(path, text.encode()[:cut] + noise + text.encode()[cut + 3 :])
    assert found is None or all(name for _, name in found)


def test_an_allowance_as_people_write_it():
    assert (
        allows(["Py_YAML>=6"], "py-yaml") and allows(["@types/*"], "@types/node") and allows(["a@2"], "g:a")
    )
    assert not allows(["flask"], "flask-login")


def test_only_a_package_that_is_new_and_not_allowed_is_a_breach(project):
    go = "module m\nrequire x.io/old v1.0.0 // indirect\n"
    project.commit({"package.json": '{"dependencies": {"old": "1"}}', "go.mod": go})
    project.begin({"paths": ["package.json", "go.mod"], "new_dependencies": ["zod", "x.io/yaml"]})
    project.write("package.json", '{"devDependencies": {"old": "2", "zod": "3"}}')
    project.write("package-lock.json", "{}")
    project.write("go.mod", go + "require x.io/yaml v1.0.0\nrequire x.io/its-own v1.0.0 // indirect\n")
    assert project.breaches() == []
    project.write("package.json", '{"dependencies": {"express": "4",}}')
    project.write("go.mod", go + "require x.io/gin v1.0.0 // indirect\n")
    assert project.breaches() == ["x.io/gin", "package.json"]


def test_a_package_behind_an_include_or_a_link_is_found(project):
    before = {
        "requirements.txt": "flask\n-r deps/base.txt\n",
        "deps/base.txt": "click\n-r ../requirements.txt\n",
        "pyproject.toml": '[tool.setuptools.dynamic]\nreadme = {file = "README.txt"}\n',
        "Gemfile": "gem 'rake'\n",
        ".gitignore": "local.txt\n",
    }
    project.write("deps/linked.txt", "attrs\n")
    (project.path / "requirements-dev.txt").symlink_to("deps/linked.txt")
    project.commit(before)
    project.begin({"paths": ["**"]})
    project.write("requirements.txt", "-r deps/base.txt\n--requirement=deps/web.txt\n")
    project.write("deps/web.txt", "\ufeffflask\r\n")  # only moved
    project.write("README.txt", "Words are no packages.\n")
    assert project.breaches() == []

    project.write("deps/base.txt", "click\n-r more.pip\n-r local.txt\n")
    project.write("deps/more.pip", "nested\n")
    project.write("deps/local.txt", "unseen\n")
    project.write("deps/linked.txt", "attrs\nlinked\n")
    project.write("pyproject.toml", before["pyproject.toml"] + 'dependencies = {file = ["needs.in"]}\n')
    project.write("needs.in", "dynamic\n")
    project.write("Gemfile", "gem 'rake'\neval_gemfile 'extra.rb'\n")
    project.write("extra.rb", "gem 'rails'\n")
    assert sorted(project.breaches()) == ["deps/local.txt", "dynamic", "linked", "nested", "rails"]
