"""Uploads in every language, built and tried in the sandbox of a real site."""

import json
import re

import httpx
import pytest

from botfray import games
from botfray.starters import LANGUAGES, write_starter
from tests.engine.bundles.archives import zip_of
from tests.engine.languages import projects
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.manual import example
from tests.rigs.stack import NO_LADDERS

pytestmark = pytest.mark.xdist_group("languages")

ABSENT = """
[cobol]
title = "COBOL"
entries = ["bot.cob"]
programs = ["no-such-compiler"]
install = "Install it with `apt install gnucobol`."
run = ["no-such-compiler", "{entry}"]
"""


@pytest.fixture(scope="module")
def site(make_stack, tmp_path_factory):
    table = tmp_path_factory.mktemp("operator") / "runtimes.toml"
    table.write_text(example("configuration.md", "toml") + ABSENT)
    settings = {"BOTFRAY_RUNTIMES": str(table)} | NO_LADDERS
    with make_stack(environment=settings) as stack:
        stack.alice = stack.token("alice", "--staff")
        yield stack
    assert "Traceback" not in stack.output


def submit(site, folder, *flags):
    return site.botfray(site.alice, "submit", folder, "--wait", *flags)


def accepted(site, folder, *flags):
    version = json.loads(output_of(submit(site, folder, "--json", *flags)))
    assert {entry["status"] for entry in version["entries"]} == {"active"}
    return version


def trial_log(site, version):
    return site.get(f"matches/{version['entries'][0]['trial']}/logs", site.alice)["items"][0]


# A build of Go is slow in a sandbox. Its starter plays the other games in test_projects.py.
STARTERS = [
    pytest.param(language, game, id=f"{language}-{game.id}")
    for language in LANGUAGES
    for game in games.every()[: 1 if language == "go" else None]
]


@pytest.mark.parametrize(("language", "game"), STARTERS)
def test_starter_is_built_and_plays_without_a_fault(site, tmp_path, language, game):
    folder = tmp_path / f"{language}-{game.id}"
    write_starter(folder, game, language)
    version = accepted(site, folder)
    assert (version["runtime"], version["build"]) == (language, "succeeded")
    assert version["build_log"]
    assert "warning" not in version["build_log"]
    trial = site.get(f"matches/{version['entries'][0]['trial']}")
    assert trial["faults"] == []
    assert trial["reason"] not in ("forfeit", "resignation")
    assert trial_log(site, version)["log"] == ""


def test_worker_builds_a_download_of_a_project_by_its_recipe(site, tmp_path):
    projects.cmake_with_a_library_and_googletest(tmp_path / "mybot")
    upload = zip_of({"mybot.zip": projects.zipped(tmp_path / "mybot")})
    (tmp_path / "download.zip").write_bytes(upload)
    version = accepted(site, tmp_path / "download.zip")
    assert "-DDEPTH=3" in version["build_log"]
    assert "rules.cpp" not in version["build_log"]


def test_failed_build_rejects_every_entry_and_only_the_owner_sees_why(site, tmp_path):
    (tmp_path / "bot.cpp").write_text("int main() { return my_secret_weapon; }\n")
    (tmp_path / "bot.toml").write_text('game = "tactigonium"\nvariants = "classic, full-army"')
    failed = submit(site, tmp_path, "--name", "broken")
    assert failed.returncode == 1
    assert "my_secret_weapon" in failed.stdout
    assert "alice/broken@1 failed its build" in failed.stderr
    assert {each["status"] for each in site.get("matches", bot="alice/broken")["items"]} == {
        "cancelled"
    }
    bot = next(each for each in site.get("bots")["items"] if each["name"] == "alice/broken")
    public = site.get(f"bots/{bot['id']}/versions")["items"][0]
    assert [entry["status"] for entry in public["entries"]] == ["rejected", "rejected"]
    assert "my_secret_weapon" not in json.dumps(public) + httpx.get(bot["url"]).text


def test_operators_runtime_is_built_in_the_sandbox_and_its_product_is_stored(site, tmp_path):
    (tmp_path / "bot.c").write_text(
        f'#if __has_include("{site.data}/up.lock")\n#error The build sees the host.\n#endif\n'
        "#include <stdlib.h>\n"
        'int main(void) { return system("sh play.sh"); }\n'
    )
    (tmp_path / "play.sh").write_text(example("languages.md", "sh"))
    (tmp_path / "bot.toml").write_text('runtime = "c"')
    assert (site.data / "up.lock").exists()
    stored = set(site.data.glob("files/bundles/*/*.zip"))
    version = accepted(site, tmp_path, "--game", "tactigonium", "--name", "plain-c")
    assert version["build_log"].startswith("$ cc -O2")
    # The upload and its product are both in storage, which is all that another worker has.
    assert len(set(site.data.glob("files/bundles/*/*.zip")) - stored) == 2


def test_script_saved_on_windows_with_no_exec_bit_plays(site, tmp_path):
    script = tmp_path / "bot.sh"
    script.write_text(example("languages.md", "sh"), encoding="utf-8-sig", newline="\r\n")
    done = submit(site, script, "--game", "tactigonium", "--name", "script")
    assert "On the ladder" in output_of(done)
    assert "Saved bot.sh as plain UTF-8 with Unix line endings" in done.stderr


def test_python_bot_has_numpy_the_rules_its_weights_and_modules_of_any_name(site, tmp_path):
    before = """
        import arena, engine, games.mine, numpy, botfray
        weights = numpy.fromfile("weights.bin", numpy.uint8)
        print(arena.NAME, engine.NAME, games.mine.NAME, weights.sum(), botfray.games.IDS[0])
    """
    write_bot(tmp_path, bot_source("turn.sample_state(); os.write(1, b'\\0\\xff{')", before))
    (tmp_path / "games").mkdir()
    for name in ("arena", "engine", "games/mine"):
        (tmp_path / f"{name}.py").write_text(f"NAME = {name!r}")
    (tmp_path / "weights.bin").write_bytes(bytes([13, 10, 200]))
    (tmp_path / "unused.py").write_text("print 'from long ago'")
    version = accepted(site, tmp_path, "--game", "tactigonium", "--name", "learner")
    assert trial_log(site, version)["log"].startswith(f"arena engine games/mine 223 {games.IDS[0]}")
    assert "unused.py" in version["build_log"]


def test_missing_compiler_is_named_with_how_to_get_it(site, tmp_path):
    (tmp_path / "bot.cob").write_text("STOP RUN.")
    (tmp_path / "bot.toml").write_text('name = "old"\ngame = "tactigonium"\nruntime = "cobol"')
    advice = "need `no-such-compiler`, which is not installed. Install it with `apt install"
    waiting = submit(site, tmp_path)
    assert (waiting.returncode, advice in waiting.stderr) == (1, True)
    assert site.get("matches", bot="alice/old")["items"][0]["status"] == "queued"
    runtimes = {each["id"]: each for each in site.get("runtimes")["items"]}
    assert [name for name, each in runtimes.items() if each["problem"]] == ["cobol"]
    page = httpx.get(f"{site.url}/runtimes/").text
    for text in (advice, "numpy", runtimes["node"]["version"], runtimes["java"]["version"]):
        assert text
        assert text in page
    assert "python bot.py" in page
    assert not re.search(r"\{\w+\}", page)
