"""What is made of a project's layout at upload, and the cause that is given when nothing can be."""

import pytest

from botfray.bundles import limits, unpacking
from botfray.bundles.bundle import open_bundle
from botfray.bundles.recipe import RECIPE, Recipe
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError
from tests.engine.bundles.archives import tar_of, zip_of
from tests.engine.languages.projects import CPP, GAME, GUARD, HEADER, OTHER_MAIN, under, write

PYTHON = {"bot.py": "import botfray\n"}
RUST = {"Cargo.toml": "", "src/main.rs": "fn main() {}"}
JAVA = "class Bot { public static void main(String[] a) {} }"
RUNNABLE = zip_of({"META-INF/MANIFEST.MF": "Main-Class: Bot\r\n", "Bot.class": b"\xca\xfe\xff"})


@pytest.fixture
def receive(tmp_path):
    def open_it(content, label="upload.zip"):
        (tmp_path / "upload").write_bytes(zip_of(content) if isinstance(content, dict) else content)
        return open_bundle(tmp_path / "upload", tmp_path / "files", label=label, game=GAME.id)

    return open_it


def names_in(bundle):
    paths = (path for path in bundle.folder.rglob("*") if path.is_file() and path.name != RECIPE)
    return {path.relative_to(bundle.folder).as_posix() for path in paths}


LEFTOVERS = {
    "Cargo": (RUST, "target/debug/"),
    "Maven": ({"pom.xml": "", "src/main/java/Bot.java": JAVA}, "target/classes/"),
    "Gradle": ({"build.gradle": "", "src/main/java/Bot.java": JAVA}, "build/classes/"),
    "IntelliJ": ({"src/Bot.java": JAVA}, "out/production/"),
    "Eclipse": ({".classpath": "", "src/Bot.java": JAVA}, "bin/"),
    "CLion": (CPP, "cmake-build-release/"),
    "CMake in place": (CPP, "CMakeFiles/"),
    "Visual Studio": (CPP | {"a.vcxproj": ""}, "x64/Debug/"),
}


@pytest.mark.parametrize("tool", LEFTOVERS)
def test_leftovers_count_against_no_limit(tool, receive, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 10)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5_000)
    files, place = LEFTOVERS[tool]
    bundle = receive(files | {f"{place}{number}.cpp": bytes(9_000) for number in range(11)})
    assert names_in(bundle) == set(files)
    assert bundle.mended[0].startswith(f"Left out {place.partition('/')[0]}")


CONFIGURED = {"build/CMakeCache.txt": ""}
NEEDED = {
    "only named like a leftover": (CPP | {"build/a": "", "target/b": "", "x64/c": ""}, {}),
    "a package of the bot": ({"pom.xml": "", "src/main/java/target/Bot.java": JAVA}, {}),
    "named in the source": (
        RUST | {"src/net.rs": 'include_bytes!("./target/net.bin")', "target/net.bin": ""},
        {"target/release/bot": ""},
    ),
    "named from a folder below": (
        RUST | {"src/net.rs": 'include_bytes!("../target/net.bin")', "target/net.bin": ""},
        {"target/release/bot": ""},
    ),
    "a folder named in the source": (
        CPP | {"net.h": 'auto place = "build/nets/";', "build/nets/1.bin": ""},
        CONFIGURED,
    ),
    "a script may load it": (
        PYTHON | CONFIGURED | {"build/libfast.so": ""},
        {"build/CMakeFiles/a": "", "build/fast.o": ""},
    ),
    "the entry": (
        RUST | {"bot.toml": 'runtime = "stdio"\nentry = "target/x/bot"', "target/x/bot": ""},
        {"target/x/.fingerprint/a": "", "target/x/deps/b": ""},
    ),
    "a jar and its libraries": (
        {"pom.xml": "", "bot.toml": 'runtime = "java"\nentry = "target/a.jar"'}
        | {"target/a.jar": RUNNABLE, "target/lib/b.jar": ""},
        {"target/classes/Bot.class": ""},
    ),
    "an archive of data": (PYTHON | {"weights.zip": zip_of(PYTHON)}, {}),
}


@pytest.mark.parametrize("how", NEEDED)
def test_what_a_bot_needs_is_kept(how, receive):
    kept, dropped = NEEDED[how]
    assert names_in(receive(kept | dropped)) == set(kept)


@pytest.mark.parametrize(
    "outer",
    [
        {"clever.zip": zip_of(PYTHON)},
        {"Task 3/clever (1).zip": zip_of(PYTHON), "Task 3/comments.txt": "Late."},
        {"a.tar.gz": tar_of({"b.zip": zip_of(under("clever/", PYTHON))}, "w:gz")},
    ],
)
def test_archive_is_taken_out_of_another(outer, receive):
    bundle = receive(outer)
    assert (names_in(bundle), bundle.manifest.name) == ({"bot.py"}, "clever")


def test_inner_archive_is_held_to_the_limits(receive, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PACKED_BYTES", 5_000)
    with pytest.raises(BotfrayError, match=r"'a\.tar' is too large"):
        receive({"a.tar": tar_of({"bot.py": bytes(9_000)})})


def test_jar_is_uploaded_as_it_is(receive):
    bundle = receive(RUNNABLE, "Clever.jar")
    assert (bundle.manifest.runtime, bundle.manifest.name) == ("jar", "clever")
    assert (bundle.folder / "Clever.jar").read_bytes() == RUNNABLE


def flagged(flag):
    return CPP | {"bot.toml": f"flags = ['{flag}']"}


IMPORTER = {"src/main/java/Bot.java": f"import com.google.gson.Gson;\n{JAVA}"}
REFUSED = {
    "notebook": ({"Untitled.ipynb": "{}", "README.md": ""}, "Untitled.ipynb is a notebook"),
    "notebook as entry": (
        PYTHON | {"a.ipynb": "{}", "bot.toml": 'entry = "a.ipynb"'},
        "a.ipynb is a notebook",
    ),
    "C#": ({"Program.cs": "", "a.csproj": "", "build.sh": ""}, "Program.cs is written in C#"),
    "C": ({"main.c": OTHER_MAIN, "Makefile": ""}, "main.c is written in C,"),
    "Kotlin": (
        {"src/Main.kt": "", "gradle/wrapper/gradle-wrapper.jar": RUNNABLE, "build.gradle": ""},
        "Kotlin, which has no runtime here. There are runtimes for Python, Node.js, C++, Java",
    ),
    "Ruby with a script": ({"bot.rb": "", "tools/plot.py": GUARD}, "written in Ruby"),
    "TypeScript": ({"src/bot.ts": "", "node_modules/a/index.js": ""}, "Compile it with `tsc`"),
    "for Windows": ({"bot.exe": "MZ"}, "bot.exe is a program for Windows"),
    "from Notepad": ({"bot.py.txt": ""}, "Rename it to bot.py."),
    "random.py": (PYTHON | {"random.py": ""}, "random.py hides Python's standard module random"),
    "a package": (PYTHON | {"queue/__init__.py": ""}, "queue hides Python's standard module"),
    "botfray.py": ({"botfray.py": ""}, "botfray.py hides the library botfray"),
    "Maven": (IMPORTER | {"pom.xml": ""}, "imports com.google.gson.Gson, which is in neither"),
    "Gradle": (IMPORTER | {"build.gradle": ""}, "Run `gradle installDist`"),
    "a library's jar": ({"a.jar": zip_of({"A.class": ""})}, "a.jar is not a runnable jar"),
    "a broken jar": ({"a.jar": RUNNABLE[:-9]}, "a.jar is cut off"),
    "two programs": ({"a/one.cpp": OTHER_MAIN, "b/two.cpp": OTHER_MAIN}, "'a/one.cpp' or 'b/two"),
    "two archives": ({"a.zip": zip_of(PYTHON), "b.zip": zip_of(PYTHON)}, "holds 2 archives"),
    "archives all the way": (
        {"a.zip": zip_of({"b.zip": zip_of({"c.zip": zip_of(PYTHON)})})},
        "b.zip holds yet another archive",
    ),
    "no such source": (CPP | {"bot.toml": 'sources = ["../*.cpp"]'}, "matches no source file"),
    "sources for Python": (PYTHON | {"bot.toml": 'sources = ["bot.py"]'}, "Python bots do not"),
    "flags for Java": ({"Bot.java": JAVA, "bot.toml": 'flags = "-g"'}, "Java bots do not take"),
    "native": (flagged("-march=native"), "the one machine that builds it"),
    "a folder outside": (flagged("-I../x"), "names no folder of the bot"),
    "a system folder": (flagged("-I/etc"), "names no folder of the bot"),
}


@pytest.mark.parametrize("how", REFUSED)
def test_what_cannot_work_gets_its_real_cause(how, receive):
    files, words = REFUSED[how]
    with pytest.raises(BotfrayError) as refusal:
        receive(files)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "flag",
    [
        *("-fplugin=a.so", "-wrapper", "-B.", "-specs=a", "@a", "-o", "-MF", "-include", "-I"),
        *("-Wl,-T", "-Wp,-MD", "-Wa,-a", "-Xlinker", "-fprofile-use=a", "-D", "-O2 -B.", "a.cpp"),
    ],
)
def test_flag_that_could_run_a_program_or_touch_a_file_is_refused(flag, receive):
    with pytest.raises(BotfrayError, match=r"bot\.toml: flags: .* is not allowed"):
        receive(flagged(flag))


def test_patterns_that_would_take_long_to_match_are_refused(receive):
    files = {f"{'a' * 200}{number}.cpp": "" for number in range(100)}
    with pytest.raises(BotfrayError, match="too many patterns"):
        receive(CPP | files | {"bot.toml": f"sources = {['!*' + 'a' * 200 + 'b'] * 100}"})


def test_compiled_typescript_is_a_node_bot(receive):
    manifest = receive({"src/bot.ts": "", "dist/bot.js": "run({});", "dist/ai.js": ""}).manifest
    assert (manifest.runtime, manifest.entry) == ("node", "dist/bot.js")


GO = {"go.mod": "", "cmd/bot/main.go": "func main() { botfray.Run(Bot{}) }"}
TRAINING = {"pyproject.toml": "", "tune.py": GUARD + '    subprocess.run(["botfray", "play"])'}
NAMED = {"bot": "", "bot.toml": 'entry = "bot"'}
TYPESCRIPT = {"package.json": "{}", "src/bot.ts": "", "botfray/index.js": "function run(bot) {}"}
ENTRIES = {
    "a binary beside Rust": (RUST | NAMED, "stdio", "bot"),
    "a binary beside Go": (NAMED | {"main.go": "func main() {}"}, "stdio", "bot"),
    "a binary beside Make": (NAMED | under("src/", CPP) | {"Makefile": ""}, "stdio", "bot"),
    "Cargo's binary": (
        RUST | {"target/a": "", "bot.toml": 'entry = "target/a"'},
        "stdio",
        "target/a",
    ),
    "a script beside Go": ({"bot.sh": "", "main.go": "func main() {}"}, "stdio", "bot.sh"),
    "Python with no suffix": ({"a": "", "bot.toml": 'entry = "a"'}, "python", "a"),
    "com.example": (
        {"src/com/example/Bot.java": JAVA, "src/ai/Perft.java": JAVA, "a.iml": ""},
        "java",
        "src/com/example/Bot.java",
    ),
    "dist": (TYPESCRIPT | {"dist/a.js": "run({});", "build.sh": ""}, "node", "dist/a.js"),
    "CommonJS": (TYPESCRIPT | {"dist/a.js": "(0, sdk_1.run)({});"}, "node", "dist/a.js"),
    "a script and an example": (
        {"a.py": "with log:\n    run(A())", "examples/bot.py": "run(B())"},
        "python",
        "a.py",
    ),
    "C++ and its tuner": (TRAINING | under("src/", CPP), "cpp", "src/main.cpp"),
    "Go and its tuner": (TRAINING | GO, "go", "cmd/bot/main.go"),
    "Go and its trainer": (TRAINING | GO | {"tune.py": "trainer.run()"}, "go", "cmd/bot/main.go"),
    "Python and its tool": (
        TRAINING
        | {"a.py": "import botfray\nbotfray.run(A())", "Makefile": "", "a.cpp": OTHER_MAIN},
        "python",
        "a.py",
    ),
}


@pytest.mark.parametrize("how", ENTRIES)
def test_bot_is_told_from_what_lies_beside_it(how, receive):
    files, runtime, entry = ENTRIES[how]
    manifest = receive(files).manifest
    assert (manifest.runtime, manifest.entry) == (runtime, entry)


def test_files_outside_the_bots_folder_are_named(receive):
    others = {"requirements.txt": "six", "models/a": "", "models/b": ""}
    assert receive(others | under("bot/", PYTHON | {"bot.toml": ""})).mended[1:] == [
        "Left out what is outside bot: models, requirements.txt.",
        "Did not read requirements.txt. If the bot needs those libraries, move the list into bot.",
    ]


SCRIPTS = {"bot.toml": 'entry = "dist/src/bot.js"', "dist/src/bot.js": "", "dist/ai/search.js": ""}
JARS = {"Bot.java": JAVA, "lib/a.jar": "", "lib/gson/b.jar": "", "c.jar": ""}
IGNORED = {
    "dist\n*.pt": (SCRIPTS, "net.pt"),
    "dist/*\n*.pt": (SCRIPTS, "net.pt"),
    "*.js\n*.pt": ({"bot.toml": 'entry = "a/bot.js"', "a/bot.js": "", "a/b/c.js": ""}, "a/net.pt"),
    "*.key": ({"bot.toml": 'entry = "src/bot.py"', "src/bot.py": ""}, "src/my.key"),
    "made": ({"bot.toml": 'entry = "made/a/b.sh"', "made/a/b.sh": "", "made/a/c": ""}, "made/log"),
    "bot\n*.pt": (NAMED, "net.pt"),
    "lib/": (JARS, "lib/notes.txt"),
    "*.jar": (JARS, "old/bot.jar"),
}


@pytest.mark.parametrize("rules", IGNORED)
def test_gitignore_spares_what_the_bot_needs_and_the_rest_is_named(rules, tmp_path):
    kept, dropped = IGNORED[rules]
    write(tmp_path / "bot", kept | {".gitignore": rules, dropped: ""})
    bundle = open_bundle(tmp_path / "bot", tmp_path / "files", game=GAME.id)
    assert names_in(bundle) == {*kept, ".gitignore"}
    assert f"Left out what .gitignore names: {dropped}." in bundle.mended


@pytest.mark.parametrize(
    "line", ["import os, mine.ai", "import os as o, \\\n mine", "a; import mine"]
)
def test_every_name_of_an_import_is_read(line, receive):
    assert receive({"bot.py": line, "src/mine/ai.py": ""}).manifest.recipe.launch is not None


def test_source_with_optional_bindings_is_built(receive):
    bindings = "#include <pybind11/pybind11.h>\n"
    files = {
        "search.cpp": f"#ifdef PYTHON\n{bindings}#endif\n",
        "a.cpp": f"#if A\n#endif\n{bindings}",
    }
    assert receive(CPP | files).manifest.recipe.sources == ("main.cpp", "search.cpp")


def test_cmake_definitions_have_relative_paths_and_stay_in_their_folder(receive):
    lists = {
        "CMakeLists.txt": 'add_compile_definitions(A="${CMAKE_SOURCE_DIR}/data" B="/tmp")\n'
        "add_subdirectory(tests)\nadd_subdirectory(src)",
        "src/CMakeLists.txt": "add_executable(bot main.cpp search.cpp)\n"
        'add_definitions(-DC="${CMAKE_CURRENT_SOURCE_DIR}/book")',
        "tests/CMakeLists.txt": "add_compile_definitions(TESTING)\ninclude_directories(mocks)",
    }
    recipe = receive(lists | under("src/", CPP) | {"tests/mocks/a.h": ""}).manifest.recipe
    assert recipe.flags == ('-DA="./data"', '-DB="/tmp"', '-DC="./src/book"')


def test_notebook_alone_is_named_as_one(receive):
    with pytest.raises(BotfrayError, match=r"bot\.ipynb is a notebook"):
        receive(b"{}", "bot.ipynb")


def test_missing_game_is_asked_for_without_a_flag_that_a_page_lacks(tmp_path):
    write(tmp_path / "bot", PYTHON)
    with pytest.raises(BotfrayError, match="No game is named") as refusal:
        open_bundle(tmp_path / "bot", tmp_path / "files")
    assert "--" not in str(refusal.value)


def test_harmless_module_name_gets_only_a_remark(receive):
    assert receive(PYTHON | {"statistics.py": "", "random/seeds.txt": ""}).mended == [
        "statistics.py has the name of the module statistics. If an import fails, rename it."
    ]


def test_uploaded_recipe_is_not_believed(receive):
    bundle = receive(CPP | {RECIPE: '{"flags": ["-fplugin=a.so"]}'})
    assert Recipe.stored_in(bundle.folder) == Recipe()


def test_file_among_tools_is_built_if_the_bot_includes_its_header(receive):
    tools = {"tools/perft.cpp": OTHER_MAIN, "tools/plot.cpp": "", "tools/log.cpp": ""}
    bundle = receive(CPP | tools | {"search.hpp": '#include "tools/log.h"', "tools/log.h": HEADER})
    assert bundle.manifest.recipe.sources == ("main.cpp", "search.cpp", "tools/log.cpp")
    assert "Left tools/perft.cpp, tools/plot.cpp out of the build" in bundle.mended[0]


@pytest.mark.parametrize(
    "lists",
    [
        "add_executable(a main.cpp ${FROM_ELSEWHERE})",
        "add_executable(a main.cpp)\nif(UNIX)\ntarget_sources(a PRIVATE search.cpp)\nendif()",
        "aux_source_directory(. ALL)\nadd_executable(a main.cpp ${ALL})",
        "add_subdirectory(.)",
        "set(A x)\n" + "set(A ${A} ${A})\n" * 80,
        ")) add_executable( list(APPEND) file(GLOB) set(",
    ],
    ids=["variable", "condition", "directory", "loop", "doubling", "broken"],
)
def test_cmake_that_cannot_be_followed_loses_no_source(lists, receive):
    assert receive(CPP | {"CMakeLists.txt": lists}).manifest.recipe == Recipe()


@pytest.mark.parametrize("name", ["aux.py", "data/CON", "12:30", "what?", "end."])
def test_name_that_windows_cannot_store_is_refused_there(name, receive, monkeypatch):
    monkeypatch.setattr(unpacking, "_IS_WINDOWS", True)
    with pytest.raises(BotfrayError, match="has a name that Windows cannot store"):
        receive(PYTHON | {name: ""})


def test_commands_are_shown_without_placeholders():
    shown = {name: each.example(each.run) for name, each in runtimes().items()}
    assert (shown["python"], shown["cpp"]) == ("python bot.py", "built/bot")
    assert shown["java"].endswith("-cp built:.:lib/* Bot")
    assert not any("{" in each.example(each.build + each.run) for each in runtimes().values())
