"""What is read from requirements.txt and pyproject.toml, and what is refused."""

import pytest

from botfray.errors import BotfrayError
from botfray.libraries.provided import SiteLibraries
from botfray.libraries.requirements import MAX_REQUIREMENTS, needs_installing, read_requirements


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, name="requirements.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_requirements(tmp_path)

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pip_freeze_from_windows_gives_only_what_a_worker_needs(read, encoding):
    frozen = [
        "botfray @ https://bots.example.org/client/botfray-0.1.0-py3-none-any.whl#sha256=00ff",
        "grpcio==1.60.0",
        "More_Itertools==10.5.0",
        "numpy==2.1.3",
        "protobuf==4.25.1",
        "pywin32==308",
    ]
    found = read("\r\n".join(frozen) + "\r\n", encoding=encoding)
    assert found.lines == ["more-itertools==10.5.0", "numpy==2.1.3"]
    assert found.remarks == [
        "Passed over botfray, grpcio, protobuf in the requirements: a bot always gets the site's "
        "own.",
        "Passed over pywin32 in the requirements: the site runs Linux.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "botfray",
        "Botfray[rl]>=0.1",
        "botfray_pebbles==0.1.0",
        "botfray @ file:///C:/Users/me/Downloads/client.whl",
        "https://bots.example.org/client/botfray-0.1.0-py3-none-any.whl",
        "-e git+https://example.org/me/fork.git@0a1b#egg=botfray",
        "-e file:///home/me/botfray",
        "# Editable install with no version control (botfray==0.1.0)\n-e c:\\users\\me\\checkout",
        "random",
    ],
)
def test_botfray_and_standard_modules_are_never_asked_of_an_index(read, text):
    found = read(text)
    assert (found.lines, len(found.remarks)) == ([], 1)


def test_comments_continuations_markers_and_hashes_are_read_as_pip_does(read):
    text = """# for the search
        numba >= 0.60, < 1  # fast

        six==1.17.0 \\
            --hash=sha256:00 \\
            --hash=sha256:11
        rich[jupyter] ; sys_platform == 'win32'
        zope.interface
        backports.zstd
        jaraco.zip.tools \\"""
    found = read(text, name="Requirements.txt.txt")
    assert found.lines == [
        "backports-zstd",
        "jaraco-zip-tools",
        "numba<1,>=0.60",
        'rich[jupyter]; sys_platform == "win32"',
        "six==1.17.0",
        "zope-interface",
    ]
    assert found.remarks == [
        "Passed over the hashes in Requirements.txt.txt: the site records its own."
    ]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("--index-url https://example.org/simple", "has an option"),
        ("--extra-index-url=https://example.org/botfray", "has an option"),
        ("-f wheels", "has an option"),
        ("-r more.txt", "has an option"),
        ("--no-binary :all:", "has an option"),
        ("six --config-settings=a=b", "has an option"),
        ("-e .", "is a URL or a path"),
        (".", "is a URL or a path"),
        ("vendor/six", "is a URL or a path"),
        ("C:\\wheels\\six", "is a URL or a path"),
        ("six-1.0-py3-none-any.whl", "is a URL or a path"),
        ("six-1.0.tar.gz", "is a URL or a path"),
        ("git+https://example.org/six.git", "is a URL or a path"),
        ("six @ https://example.org/six.whl", "is a URL or a path"),
        ("six @ file:///croot/six_1/work", "pip list --format=freeze"),
        ("six=1.0", "is not a requirement"),
        ("pip install six", "is not a requirement"),
        ("six===${HOME}", "is not a requirement"),
        ("six; os_name ~= 'a'", "is not a requirement"),
        ("six" * 200, "longer than the limit of 500"),
        ("numpy==1.26.4", "clashes with Botfray, which needs numpy>=2.0"),
    ],
)
def test_refusal_names_the_line_and_the_reason(read, line, reason):
    with pytest.raises(BotfrayError) as refusal:
        read(f"# mine\nnumba\n{line}\n")
    assert str(refusal.value).startswith(f"requirements.txt, line 3: {line[:200]!r} ")
    assert reason in str(refusal.value)


def test_long_list_is_refused_at_the_first_line_past_the_limit(read):
    with pytest.raises(BotfrayError, match=f"line {MAX_REQUIREMENTS + 1}: there are more than"):
        read("".join(f"name{number}\n" for number in range(90_000)))


def test_project_dependencies_join_the_list_and_optional_ones_do_not(read):
    read("six")
    project = """
        [project]
        dependencies = ["numba>=0.60", "six", "botfray"]
        optional-dependencies.training = ["torch"]
        [dependency-groups]
        dev = ["pytest"]
        [tool.uv.sources]
        botfray = { url = "https://bots.example.org/client.whl" }
    """
    assert read(project, "pyproject.toml").lines == ["numba>=0.60", "six"]


@pytest.mark.parametrize(
    ("project", "error"),
    [
        ('[project]\ndependencies = [\n"a",\n"b @ https://example.org/b",\n]', "line 4: .* a URL"),
        ('[project]\ndependencies = ["My_Lib"]\n[tool.uv.sources]\nmy-lib.path = ".."', "line 2"),
        ('[project]\ndependencies = "numba"', "must be a list"),
        ("[project", "is not valid TOML"),
    ],
)
def test_project_is_refused_with_its_cause(read, project, error):
    with pytest.raises(BotfrayError, match=f"^pyproject.toml.*{error}"):
        read(project, "pyproject.toml")


def test_poetrys_own_table_is_not_ignored_in_silence(read):
    found = read('[tool.poetry.dependencies]\npython = "^3.11"\nsix = "^1"', "pyproject.toml")
    assert "Did not read tool.poetry.dependencies" in found.remarks[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\ndynamic = ["dependencies"]'),
        ("setup.py", 'setup(install_requires=["six"])'),
        ("setup.cfg", "[options]\ninstall_requires = six"),
    ],
)
def test_list_that_only_a_build_could_read_gets_a_remark_if_there_is_no_other(read, name, text):
    (remark,) = read(text, name).remarks
    assert remark.startswith("Did not read")
    assert name in remark
    assert read("six").remarks == []


def test_only_what_the_site_lacks_needs_an_index():
    site = SiteLibraries.here()
    numpy = site.provided["numpy"]
    assert not needs_installing(["numpy", f"numpy=={numpy}", "six; sys_platform == 'win32'"], site)
    assert needs_installing([f"numpy!={numpy}"], site)
    assert needs_installing(["django"], site)
