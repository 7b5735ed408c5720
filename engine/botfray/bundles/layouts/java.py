"""Java projects, in the layouts of Maven, Gradle and the IDEs, and runnable jars.

Maven and Gradle fetch their own plug-ins as they build, so neither can run with no network. The
JDK's compiler builds the same sources.
"""

import re
from contextlib import ExitStack

from botfray.bundles.archives import zip_members
from botfray.bundles.layouts.project import Project, first_few
from botfray.bundles.recipe import Recipe
from botfray.bundles.unpacking import reading
from botfray.errors import BotfrayError

_PACKAGE = re.compile(r"\bpackage\s+([\w.]+)\s*;")
_IMPORT = re.compile(r"(?:^|;)[ \t]*import\s+(?:static\s+)?(\w+\.[\w.]+)(?=\*?\s*;)", re.MULTILINE)
_JDK = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf.")
_TEST_LIBRARIES = ("org.junit.", "junit.", "org.testng.", "org.openjdk.jmh.")
_NOT_THE_BOT = re.compile(
    r"(?:^|/)(?:src/(?:test|testFixtures|[a-z]+Test|it|jmh)/(?:java|resources)/|\.mvn/|buildSrc/"
    r"|module-info\.java$)"
)
_TEST_FOLDER = re.compile(r"(?:^|/)tests?/")
_RESOURCES = re.compile(r"(?:.*/)?src/main/resources(?=/)|(?:src/)?resources(?=/)")
_LIBRARY = re.compile(r"(?:(?:.*/)?(?:libs?|dependency)/(?:.*/)?)?[^/]*\.jar")
_MANIFEST_BYTES = 100_000


def recipe_for(project: Project, entry: str, chosen: list[str], remarks: list[str]) -> Recipe:
    """Returns the sources less the tests, unless bot.toml has `chosen` some, and the class path."""
    everything = project.ending_in((".java",))
    sources = chosen or _without_tests(project, entry, everything)
    if not chosen and (others := sorted({*everything} - {*sources})):
        remarks.append(f"Left {first_few(others)} out of the build.")
    jars = [path for path in project.ending_in((".jar",)) if _LIBRARY.fullmatch(path)]
    if not jars and not project.ending_in((".class",)):
        _require_libraries(project, sources)
    folders = {found[0] for path in project.files if (found := _RESOURCES.match(path))}
    if entry.startswith("src/") and not entry.startswith("src/main/"):
        folders.add("src")  # IntelliJ and Eclipse put what lies among the sources on the class path
    # The runtime's own class path has lib/*.
    folders |= {f"{path.rpartition('/')[0]}/*".lstrip("/") for path in jars} - {"lib/*"}
    return Recipe(
        sources=() if sources == everything else tuple(sources),
        class_path=tuple(f"./{each}" for each in sorted(folders) if not {":", ";"} & {*each}),
    )


def _without_tests(project: Project, entry: str, sources: list[str]) -> list[str]:
    tests = {
        path
        for path in sources
        if _NOT_THE_BOT.search(path)
        or any(name.startswith(_TEST_LIBRARIES) for name in _IMPORT.findall(project.code(path)))
    }
    # What lies in a folder of tests may use them.
    folders = tuple({path[: at.end()] for path in tests if (at := _TEST_FOLDER.search(path))})
    return [
        path for path in sources if path == entry or not (path in tests or path.startswith(folders))
    ]


def _require_libraries(project: Project, sources: list[str]) -> None:
    """Raises at an import that is from neither the JDK nor the sources."""
    own = {found[1] for path in sources if (found := _PACKAGE.search(project.code(path)))}
    # Only the first two parts count, so that the compiler explains a misspelt package of the bot's.
    stems = {tuple(package.split(".")[:2]) for package in own}
    stems |= {(path.rpartition("/")[2].removesuffix(".java"),) for path in sources}
    for path in sources:
        for name in _IMPORT.findall(project.code(path)):
            parts = tuple(name.split(".", 2)[:2])
            if not (name.startswith(_JDK) or parts in stems or parts[:1] in stems):
                raise BotfrayError(
                    f"{path} imports {name.rstrip('.')[:200]}, which is in neither the JDK nor the "
                    f"bot. A build has no network, so it cannot fetch libraries. {_advice(project)}"
                )


def _advice(project: Project) -> str:
    if "pom.xml" in project:
        return (
            "Run `mvn dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=lib`, "
            "and upload the lib folder too."
        )
    if project.ending_in((".gradle", ".gradle.kts")):
        return (
            "Run `gradle installDist`, copy the libraries' jars from build/install into a folder "
            "named lib, and upload that too."
        )
    return "Put the library's jar in a folder named lib, and upload that too."


def require_runnable(project: Project, jar: str) -> None:
    """Raises unless the jar names the class to run."""
    with reading(jar), ExitStack() as cleanup:
        for member in zip_members(project.folder / jar, jar, cleanup):
            if member.name.upper() == "META-INF/MANIFEST.MF" and not member.problem:
                content = member.open()
                assert content is not None
                if b"main-class:" in cleanup.enter_context(content).read(_MANIFEST_BYTES).lower():
                    return
                break
    raise BotfrayError(
        f"{jar} is not a runnable jar: its manifest has no Main-Class. Set mainClass in your Maven "
        "or Gradle build, or upload the project's source."
    )
