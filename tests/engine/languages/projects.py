"""Ordinary projects, as their tools write them. Each function fills a new folder with a bot."""

import json
import subprocess

from botfray import games
from botfray.starters import starter_files
from tests.engine.bundles.archives import zip_of

GAME = games.get("tactigonium")
TOML = {"bot.toml": f'game = "{GAME.id}"\n'}
PROJECTS = {}


def project(runtime, entry):
    """Registers a layout, with the runtime and the entry that it must be found to have."""

    def register(make):
        PROJECTS[make.__name__] = (make, runtime, entry)
        return make

    return register


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(folder, *command):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def starter(language):
    files = starter_files(GAME, language, "mybot")
    del files["bot.toml"]
    return files


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def zipped(folder):
    """Returns a zip of all that is in a folder, named as by GitHub's "Download ZIP"."""
    top = f"{folder.name}-main/"
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    members = {top + path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return zip_of({top: b""} | members)


# A small bot, since the starter takes three times as long to compile. It needs `pick`.
CPP_MAIN = r"""
#include <cstdio>
#include <cstring>
#include <cstdlib>
#include "search.hpp"
static char line[1 << 20];
int main() {
    std::puts("{\"hello\":{}}");
    while (std::fflush(stdout), std::fgets(line, sizeof line, stdin)) {
        if (std::strncmp(line, "{\"turn\":{\"id\":", 14)) continue;
        std::printf("{\"move\":{\"turn_id\":%d,\"action\":%ld}}\n", std::atoi(line + 14),
                    pick(std::strstr(line, "\"legal_actions\":[") + 17));
    }
}
"""
HEADER = "#pragma once\nlong pick(const char* actions);\n"
SEARCH = '#include <cstdlib>\n#include "search.hpp"\nlong pick(const char* a) { return atol(a); }\n'
CPP = {"main.cpp": CPP_MAIN, "search.cpp": SEARCH, "search.hpp": HEADER}
OTHER_MAIN = "int main() { return 0; }\n"
GTEST = "#include <gtest/gtest.h>\nTEST(Rules, Count) { EXPECT_EQ(1, 1); }\n"


@project("cpp", "bot.cpp")
def cpp_with_tests_and_tools(folder):
    others = {
        "tests/rules_test.cpp": OTHER_MAIN,
        "tests/search_test.cpp": GTEST,
        "tests/fixtures.cpp": '#include "only_with_gtest.h"\n',
        "tools/perft.cpp": OTHER_MAIN,
        "tune.cpp": OTHER_MAIN,
    }
    write(folder, starter("cpp") | others | TOML)


@project("cpp", "src/main.cpp")
def cpp_with_a_makefile_and_headers_in_a_folder(folder):
    debugging = "#ifdef DEBUG_SEARCH\nint main() {}\n#endif\n"
    files = {
        "src/main.cpp": "#include <mybot/tables.hpp>\n#include <time.h>\n" + CPP_MAIN,
        "src/ai/search.cpp": SEARCH + debugging,
        "include/search.hpp": HEADER,
        "include/mybot/tables.hpp": "// Tables.\n",
        "include/util/time.h": "#error This is not the system's time.h.\n",
        "Makefile": "bot: src/main.cpp src/ai/search.cpp\n\tc++ -Iinclude -o $@ $^\n",
        "bot": b"\xcf\xfa\xed\xfe built on a Mac",
        "scripts/plot.py": 'if __name__ == "__main__":\n    pass\n',
    }
    write(folder, files | TOML)


@project("cpp", "src/main.cpp")
def cmake_with_a_library_and_googletest(folder):
    lists = """
        cmake_minimum_required(VERSION 4.1)
        project(mybot LANGUAGES CXX)
        add_subdirectory(engine)
        add_executable(${PROJECT_NAME} src/main.cpp)  # the bot (not the tuner)
        target_link_libraries(${PROJECT_NAME} PRIVATE engine)
        target_compile_definitions(mybot PRIVATE DEPTH=3 NAME="my bot")
        if(WIN32)
          target_compile_definitions(mybot PRIVATE ON_WINDOWS)
        endif()
        include(FetchContent)
        FetchContent_Declare(googletest URL https://example.org/googletest.zip)
        FetchContent_MakeAvailable(googletest)
        add_executable(tests tests/rules.cpp)
    """
    engine = """
        file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/src/*.cpp)
        add_library(engine STATIC ${SOURCES})
        target_include_directories(engine PUBLIC include)
    """
    checks = "static_assert(DEPTH == 3 && sizeof NAME == 7);\n#ifdef ON_WINDOWS\n#error\n#endif\n"
    files = {
        "CMakeLists.txt": lists,
        "engine/CMakeLists.txt": engine,
        "engine/src/ai/search.cpp": SEARCH,
        "engine/include/search.hpp": HEADER,
        "src/main.cpp": checks + CPP_MAIN,
        "src/search_first_try.cpp": SEARCH,
        "tests/rules.cpp": GTEST,
    }
    write(folder, files | TOML)


CLION = "cmake_minimum_required(VERSION 3.16)\nproject(mybot CXX)\n" + (
    "set(CMAKE_CXX_STANDARD 20)\nadd_executable(mybot main.cpp\n search.cpp\n search.hpp)\n"
)


@project("cpp", "main.cpp")
def clion(folder):
    write(folder, CPP | TOML | {"CMakeLists.txt": CLION, ".idea/workspace.xml": "<project/>"})
    run(folder, "cmake", "-B", "cmake-build-debug")
    write(folder, {"cmake-build-debug/_deps/googletest-src/src/gtest-all.cc": "#error"})


@project("cpp", "mybot/mybot.cpp")
def visual_studio(folder):
    files = {
        "mybot.sln": "Microsoft Visual Studio Solution File, Format Version 12.00\r\n",
        "mybot/mybot.vcxproj": "<Project/>",
        "mybot/mybot.cpp": CPP_MAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        "mybot/search.cpp": SEARCH.encode("utf-16"),
        "mybot/search.hpp": HEADER.encode("utf-16"),
        "mybot/x64/Debug/mybot.obj": b"\0",
        "mybot/x64/Debug/mybot.tlog/CL.read.1.tlog": b"\0",
        "UnitTest1/UnitTest1.cpp": '#include "CppUnitTest.h"\n',
        "x64/Debug/mybot.exe": b"MZ",
        ".vs/mybot/v17/Browse.VC.db": b"\0",
    }
    write(folder, files | TOML)


@project("cpp", "main.cpp")
def cpp_that_includes_its_sources(folder):
    write(folder, CPP | TOML | {"main.cpp": CPP_MAIN + '#include "search.cpp"\n'})


@project("cpp", "main.cpp")
def cpp_with_chosen_sources_and_flags(folder):
    chosen = 'sources = ["*.cpp", "!slow.cpp"]\nflags = ["-O3", "-DDEPTH=4", "-std=c++17"]\n'
    files = {
        "main.cpp": "static_assert(DEPTH == 4 && __cplusplus == 201703L);" + CPP_MAIN,
        "slow.cpp": SEARCH,
        "first/search.cpp": SEARCH,
        "bot.toml": TOML["bot.toml"] + chosen,
    }
    write(folder, CPP | files)


JUNIT = "import org.junit.jupiter.api.Test;\nclass RulesTest { @Test void counts() {} }\n"


def java(prefix, package="", before=""):
    """The starter below `prefix`, with its Bot in a package, and `before` at the top of main."""
    files = starter("java")
    bot = files.pop("Bot.java").replace("new Bot().run();", before + "new Bot().run();")
    path = f"{package.replace('.', '/')}/Bot.java".lstrip("/")
    return under(prefix, files | {path: f"package {package};\n{bot}" if package else bot})


def jar_of(folder, jar, files, *options):
    sources = folder.with_name("for-the-jar")
    write(sources, files)
    run(sources, "javac", "-J-XX:TieredStopAtLevel=1", "-d", "classes", *files)
    (folder / jar).parent.mkdir(parents=True, exist_ok=True)
    run(sources, "jar", "-c", "-f", folder / jar, *options, "-C", "classes", ".")


@project("java", "src/main/java/com/example/Bot.java")
def maven(folder):
    reading = 'Bot.class.getResourceAsStream("/book.txt").read();'
    files = {
        "pom.xml": "<project><artifactId>mybot</artifactId></project>",
        "mvnw": "#!/bin/sh\n",
        ".mvn/wrapper/MavenWrapperDownloader.java": "import org.apache.maven.Cli;",
        "src/main/resources/book.txt": "e4",
        "src/test/java/com/example/RulesTest.java": JUNIT,
        "src/test/java/com/example/Positions.java": "class Positions extends RulesTest {}",
        "target/classes/com/example/Bot.class": b"\xca\xfe\xba\xbe",
        "target/generated-sources/annotations/Old.java": "not Java",
    }
    write(folder, java("src/main/java/", "com.example", reading) | files | TOML)


@project("java", "app/src/main/java/org/example/Bot.java")
def gradle_with_a_library(folder):
    files = {
        "settings.gradle.kts": 'include("app")\n',
        "gradlew": "#!/bin/sh\n",
        "gradlew.bat": "@rem\r\n",
        "gradle/wrapper/gradle-wrapper.jar": zip_of({"org/gradle/Wrapper.class": b""}),
        ".gradle/8.5/fileHashes/fileHashes.lock": b"\0",
        ".gitignore": ".gradle\nbuild\n*.jar\n",
        "app/build.gradle.kts": "dependencies { implementation(libs.guava) }\n",
        "app/build/classes/java/main/org/example/Bot.class": b"\xca\xfe\xba\xbe",
        "app/src/main/java/module-info.java": "module mybot { requires dice; }",
        "app/src/test/java/org/example/RulesTest.java": JUNIT,
    }
    write(folder, java("app/src/main/java/", "org.example", "new dice.Die();") | files | TOML)
    jar_of(folder, "app/libs/dice.jar", {"dice/Die.java": "package dice; public class Die {}"})


@project("java", "src/Bot.java")
def intellij(folder):
    files = {
        "mybot.iml": "<module/>",
        "src/Main.java": "public class Main { public static void main(String[] args) {} }",
        "test/RulesTest.java": JUNIT,
        "out/production/mybot/Bot.class": b"\xca\xfe\xba\xbe",
        "out/book.txt": "e4",
    }
    reading = 'new java.io.FileReader("out/" + "book.txt");'
    write(folder, java("src/", before=reading) | files | TOML)


@project("jar", "mybot-1.0.jar")
def runnable_jar(folder):
    write(folder, TOML)
    jar_of(folder, "mybot-1.0.jar", starter("java"), "-e", "Bot")


@project("jar", "build/libs/mybot-all.jar")
def kotlin_project_that_names_its_jar(folder):
    files = {
        "bot.toml": TOML["bot.toml"] + 'entry = "build/libs/mybot-all.jar"\n',
        "build.gradle.kts": 'plugins { kotlin("jvm") }\n',
        ".gitignore": "build/\n",
        "src/main/kotlin/Main.kt": "fun main() {}\n",
        "build/classes/kotlin/main/MainKt.class": b"\xca\xfe\xba\xbe",
    }
    write(folder, files)
    jar_of(folder, "build/libs/mybot-all.jar", starter("java"), "-e", "Bot")


RUST_MAIN = r"""
fn after<'a>(line: &'a str, mark: &str) -> &'a str {
    line.split(mark).nth(1).unwrap().split([',', ']']).next().unwrap()
}
fn main() {
    println!(r#"{{"hello":{{}}}}"#);
    for line in std::io::stdin().lines().flatten().filter(|line| line.starts_with(r#"{"turn""#)) {
        let (id, action) = (after(&line, r#""id":"#), after(&line, r#""legal_actions":["#));
        println!(r#"{{"move":{{"turn_id":{id},"action":{action}}}}}"#);
    }
}
"""


LOCKED_CRITERION = f"""dependencies = ["criterion"]

[[package]]
name = "criterion"
version = "0.5.1"
source = "registry+https://github.com/rust-lang/crates.io-index"
checksum = "{"1" * 64}"
"""


def append(path, text):
    path.write_text(path.read_text() + text)


@project("rust", "src/main.rs")
def cargo_new_after_a_build(folder):
    run(folder, "cargo", "init", "--vcs=git", "--name=my-bot")
    run(folder, "cargo", "build", "--offline")
    append(folder / "Cargo.toml", '\n[dev-dependencies]\ncriterion = "0.5"\n')
    files = {
        "src/bin/perft.rs": "fn main() {}\n",
        "Cargo.lock": (folder / "Cargo.lock").read_text() + LOCKED_CRITERION,
        "tests/rules.rs": "#[test]\nfn counts() {}\n",
        "rust-toolchain.toml": '[toolchain]\nchannel = "1.70.0"\n',
        ".cargo/config.toml": '[build]\ntarget = "x86_64-pc-windows-msvc"\n',
    }
    write(folder, {"src/main.rs": RUST_MAIN} | files | TOML)


@project("rust", "src/main.rs")
def cargo_with_a_vendored_crate(folder):
    run(folder, "cargo", "init", "--vcs=none", "--name=mybot")
    append(folder / "Cargo.toml", 'dice = "1"\n')
    checksums = {"files": {".vscode/settings.json": "0" * 64}, "package": "1" * 64}
    crate = {
        "Cargo.toml": '[package]\nname = "dice"\nversion = "1.0.2"\n',
        "build.rs": 'fn main() { println!("cargo:rustc-env=SIDES=6"); }\n',
        "src/lib.rs": 'pub const SIDES: &str = env!("SIDES");\n',
        ".vscode/settings.json": "{}",
        ".cargo-checksum.json": json.dumps(checksums),
    }
    files = {"src/main.rs": "const _: &str = dice::SIDES;" + RUST_MAIN, ".gitignore": "/vendor\n"}
    write(folder, files | under("vendor/dice/", crate) | TOML)


@project("rust", "crates/player/src/main.rs")
def cargo_workspace(folder):
    write(folder, TOML | {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n'})
    run(folder, "cargo", "new", "--vcs=none", "--lib", "crates/rules")
    run(folder, "cargo", "new", "--vcs=none", "crates/tuner")
    run(folder, "cargo", "new", "--vcs=none", "crates/player")
    append(folder / "crates/player/Cargo.toml", 'rules = { path = "../rules" }\n')
    write(folder, {"crates/player/src/main.rs": "pub use rules;" + RUST_MAIN})


@project("rust", "clever.rs")
def one_rust_file(folder):
    write(folder, TOML | {"clever.rs": RUST_MAIN})


def go(module):
    files = starter("go")
    del files["go.mod"]
    return files | {"main.go": files["main.go"].replace('"bot/botfray"', f'"{module}/botfray"')}


@project("go", "main.go")
def go_mod_init_with_a_later_go_and_testify(folder):
    run(folder, "go", "mod", "init", "example.org/mybot")
    run(folder, "go", "mod", "edit", "-go=1.99.2", "-require=github.com/stretchr/testify@v1.9.0")
    test = 'package main\nimport _ "github.com/stretchr/testify/assert"\n'
    write(folder, go("example.org/mybot") | TOML | {"main_test.go": test})


@project("go", "cmd/mybot/main.go")
def go_with_commands_and_a_vendored_module(folder):
    files = go("example.org/mybot")
    library = under("botfray/", {"go.mod": "module example.org/botfray\ngo 1.22\n"})
    library |= {name: text for name, text in files.items() if name != "main.go"}
    write(folder.with_name("elsewhere"), library)
    run(folder, "go", "mod", "init", "example.org/mybot")
    append(folder / "go.mod", "require example.org/botfray v1.0.0\n")
    append(folder / "go.mod", "replace example.org/botfray => ../elsewhere/botfray\n")
    commands = {
        "cmd/mybot/main.go": files["main.go"].replace("mybot/botfray", "botfray"),
        "cmd/perft/main.go": "package main\n\nfunc main() {}\n",
    }
    write(folder, commands | TOML | {".gitignore": "vendor/\n"})
    run(folder, "go", "mod", "vendor")


PLAYER = """
from botfray import Bot, run
{imports}
class Mine(Bot):
    def act(self, turn):
        return pick(turn.legal_actions)
def main():
    run(Mine())
"""
GUARD = 'if __name__ == "__main__":\n    main()\n'
PICK = "def pick(actions):\n    return actions[0]\n"
PYPROJECT = '[project]\nname = "mybot"\nversion = "0.1.0"\ndependencies = []\n'


@project("python", "src/mybot/__init__.py")
def uv_init_package(folder):
    files = {
        "pyproject.toml": PYPROJECT + '\n[project.scripts]\nmybot = "mybot:main"\n',
        ".python-version": "3.13\n",
        ".venv/pyvenv.cfg": "",
        "src/mybot/__init__.py": PLAYER.format(imports="from .random import pick"),
        "src/mybot/random.py": "import random\nrandom.seed(1)\n" + PICK,
        "src/mybot/first_try.py": PLAYER.format(imports=PICK) + GUARD,
        "tests/test_search.py": "import pytest\n" + GUARD,
    }
    write(folder, files | TOML)


@project("python", "player.py")
def uv_init_with_its_greeting(folder):
    files = {
        "pyproject.toml": PYPROJECT,
        "main.py": 'def main():\n    print("Hello from mybot!")\n\n\n' + GUARD,
        "player.py": PLAYER.format(imports=PICK) + GUARD,
    }
    write(folder, files | TOML)


@project("python", "mybot/__main__.py")
def python_package_with_a_main_module(folder):
    files = {
        "setup.py": "from setuptools import setup\nsetup()\n",
        "mybot/__init__.py": "",
        "mybot/__main__.py": "from mybot.ai.player import main\nmain()\n",
        "mybot/types.py": PICK,
        "mybot/ai/player.py": PLAYER.format(imports="from ..types import pick"),
    }
    write(folder, files | under("build/lib/", files) | TOML)


@project("python", "bot.py")
def python_folder_that_is_a_package(folder):
    files = {
        "__init__.py": "",
        "bot.py": PLAYER.format(imports="from .search import pick") + GUARD,
        "search.py": "from clever.choice import pick\n",
        "choice.py": PICK,
    }
    write(folder, files | TOML)


@project("python", "main.py")
def python_script_beside_the_src_layout(folder):
    files = {
        "main.py": PLAYER.format(imports="from mybot.search import pick") + GUARD,
        "src/mybot/__init__.py": "",
        "src/mybot/search.py": PICK,
    }
    write(folder, files | TOML)


@project("python", "bot.py")
def python_that_loads_what_cargo_built(folder):
    imports = 'open(os.path.join("target", "release", "libfast.so"))\n' + PICK
    files = {
        "bot.py": PLAYER.format(imports=f"import os\n{imports}") + GUARD,
        "Cargo.toml": '[package]\nname = "fast"\n',
        "src/lib.rs": "",
        "target/release/libfast.so": b"\x7fELF",
        "target/release/.fingerprint/fast/lib": b"\0",
        "target/release/deps/libfast.rlib": b"\0",
    }
    write(folder, files | TOML)


@project("python", "bot.py")
def repository_with_the_bot_in_a_folder(folder):
    bot = {"bot.py": PLAYER.format(imports='open("book.txt")\n' + PICK) + GUARD, "book.txt": "e4"}
    others = {"README.md": "# Ours", "report/plot.py": GUARD, ".github/workflows/ci.yml": ""}
    write(folder, others | under("bot/", bot | TOML))


@project("node", "bot.js")
def npm_install(folder):
    write(folder, starter("node") | TOML | {"node_modules/dice/index.js": "run();\n"})
    (folder / "node_modules/.bin").mkdir()
    (folder / "node_modules/.bin/dice").symlink_to("../dice/index.js")
