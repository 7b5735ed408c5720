"""Uploads as people really make them, and as nobody should."""

import gzip
import random
import shutil
import tarfile
import zipfile

import pytest

from botfray.bundles import limits
from botfray.bundles.bundle import open_bundle
from botfray.bundles.manifest import Manifest
from botfray.errors import BotfrayError
from tests.engine.bundles.archives import tar_of, with_field, zip_link, zip_of

CODE = b"print('hello')\n"
TOML = 'name = "mybot"\ngame = "tactigonium"\nvariants = ["full-army"]\nentry = "bot.py"\n'
CLEAN = {"bot.py": CODE, "bot.toml": TOML.encode(), "data/重み é.bin": b"\0\1"}
MANIFEST = Manifest("mybot", "tactigonium", ["full-army"], "python", "bot.py")
JUNK = dict.fromkeys(
    [".DS_Store", ".git/HEAD", "__pycache__/bot.pyc", "env/pyvenv.cfg", "env/lib/main.py"], b"x"
)


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


@pytest.fixture
def receive(tmp_path):
    def open_it(content, label="upload.zip", **hints):
        shutil.rmtree(tmp_path / "scratch", ignore_errors=True)
        (tmp_path / "upload").write_bytes(content)
        return open_bundle(
            tmp_path / "upload", tmp_path / "scratch" / "files", label=label, **hints
        )

    return open_it


def files_of(bundle):
    paths = filter(lambda path: path.is_file(), bundle.folder.rglob("*"))
    return {path.relative_to(bundle.folder).as_posix(): path.read_bytes() for path in paths}


ORDINARY = {
    "clean": (zip_of(CLEAN), ""),
    "stored": (zip_of(CLEAN, zipfile.ZIP_STORED), ""),
    "one folder deep": (zip_of(under("mybot/", CLEAN)), "out of the folder mybot"),
    "two folders deep": (zip_of(under("a/b/", CLEAN)), "out of the folder a/b"),
    "from macOS": (zip_of(under("m/", CLEAN) | {"__MACOSX/m/._bot.py": b"x"}), "__MACOSX"),
    "with junk": (zip_of(under("m/", CLEAN | JUNK)), "Left out .DS_Store, .git, __pycache__, env"),
    "backslashes": (zip_of({k.replace("/", "\\"): v for k, v in CLEAN.items()}), "backslashes"),
    "decomposed accents": (zip_of({k.replace("é", "e\u0301"): v for k, v in CLEAN.items()}), ""),
    "tar named zip": (tar_of(under("./", CLEAN)), ""),
    "from git archive": (tar_of(CLEAN, pax_headers={"comment": "0" * 40}), ""),
    "tar.gz named zip": (tar_of(CLEAN, "w:gz"), ""),
    "links in a venv": (tar_of(CLEAN | JUNK | {"env/bin/python": tarfile.SYMTYPE}), "Left out"),
}


@pytest.mark.parametrize("how", ORDINARY)
def test_ordinary_archive_gives_the_same_bot_as_a_clean_one(how, receive, tmp_path):
    content, remark = ORDINARY[how]
    receive(zip_of(CLEAN)).write_zip(tmp_path / "clean.zip")
    bundle = receive(content)
    assert (bundle.manifest, files_of(bundle)) == (MANIFEST, CLEAN)
    assert remark in " ".join(bundle.mended)
    assert bool(bundle.mended) == bool(remark)
    bundle.write_zip(tmp_path / "this.zip")
    assert (tmp_path / "this.zip").read_bytes() == (tmp_path / "clean.zip").read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        TOML.encode("utf-8-sig"),
        TOML.encode("utf-16"),
        f"```toml\n{TOML}```\n".encode(),
        TOML.encode("utf-16-be"),
        f"# café\n{TOML}".encode("cp1252"),
        TOML.replace("\n", "\r\n").encode(),
        TOML.replace("\n", "\r").encode(),
        TOML.replace('"mybot"', "\u201cmybot\u201d").encode(),
        b'Name=" MyBot "\nGAME="Tactigonium"\nVariants="Full Army"\nentry="./Bot.PY"',
    ],
)
def test_manifest_reads_the_same_however_it_was_saved(saved, receive):
    assert receive(zip_of({"bot.py": CODE, "Bot.TOML": saved})).manifest == MANIFEST


@pytest.mark.parametrize(
    ("content", "label", "name", "entry"),
    [
        (CODE, "clever.py", "clever", "clever.py"),
        (zip_of({"Bot.py": CODE, "engine.py": CODE}), "Mine (1).zip", "mine", "Bot.py"),
        (zip_of({"小さい/main.py": CODE}), "download.zip", "小さい", "main.py"),
        (tar_of({"only.py": CODE}, "w:gz"), "mine.tar.gz", "mine", "only.py"),
    ],
    ids=["file", "zip", "folder", "tar"],
)
def test_bot_needs_no_manifest(content, label, name, entry, receive):
    manifest = receive(content, label, game="tactigonium").manifest
    assert manifest == Manifest(name, "tactigonium", ["classic"], "python", entry)


def test_folder_leaves_out_junk_and_what_git_ignores(tmp_path):
    ignored = {".gitignore": b"*.log\r\nruns/\r\n", "debug.log": b"x", "runs/1": b"x", ".env": b"x"}
    for name, content in (CLEAN | JUNK | ignored).items():
        (tmp_path / "mybot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mybot" / name).write_bytes(content)
    bundle = open_bundle(tmp_path / "mybot", tmp_path / "scratch")
    assert set(files_of(bundle)) == {*CLEAN, ".gitignore"}


def test_gitignore_may_have_bad_lines_and_be_in_any_folder(tmp_path):
    rules = {".gitignore": b"!\n[z-a]\nend\\\n*.log\n", "data/.gitignore": b"/old\n!keep.log\n"}
    kept = CLEAN | rules | {"old": b"x", "data/keep.log": b"x"}
    for name, content in (kept | {"data/old": b"x", "data/debug.log": b"x"}).items():
        (tmp_path / "mybot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mybot" / name).write_bytes(content)
    assert set(files_of(open_bundle(tmp_path / "mybot", tmp_path / "scratch"))) == set(kept)


def test_each_repair_of_a_manifest_is_told(receive):
    saved = 'Game = "Tactical Tech"'.encode("utf-16")
    assert receive(zip_of({"Bot.py": CODE, "bot.toml": saved}), "mine.zip").mended == [
        "Read bot.toml although it is not plain UTF-8.",
        "Took the key 'Game' to mean game.",
        "Took 'Tactical Tech' to mean tactical-tech.",
        "Took Bot.py for the file to run.",
    ]


def with_toml(text):
    return zip_of({"bot.py": CODE, "bot.toml": text})


REFUSED = {
    "parent path": (zip_of(CLEAN | {"../../out": b"x"}), "'../../out' has a path that leaves"),
    "backslash parent": (zip_of(CLEAN | {"a\\..\\..\\out": b"x"}), "leaves"),
    "absolute path": (tar_of(CLEAN | {"/out": b"x"}), "'/out' has a path that leaves"),
    "drive letter": (zip_of(CLEAN | {"C:\\out": b"x"}), "leaves"),
    "zip link": (zip_of(CLEAN | {zip_link("link"): b"x"}), "'link' is a link"),
    "tar link": (tar_of(CLEAN | {"link": tarfile.SYMTYPE}), "'link' is a link"),
    "hard link": (tar_of(CLEAN | {"link": tarfile.LNKTYPE}), "'link' is a link"),
    "device": (tar_of(CLEAN | {"tty": tarfile.CHRTYPE}), "'tty' is a link or a device"),
    "twice": (zip_of([("bot.py", CODE)] * 2), "'bot.py' has the same name"),
    "twice by case": (zip_of(CLEAN | {"BOT.py": CODE}), "'BOT.py' has the same name"),
    "file as folder": (zip_of(CLEAN | {"bot.py/x": b"x"}), "'bot.py/x' has the same name"),
    "folder as file": (zip_of(CLEAN | {"data": b"x"}), "'data' has the same name"),
    "escape in name": (zip_of(CLEAN | {"a\x1b[2J": b"x"}), "not readable text"),
    "too deep": (zip_of(CLEAN | {"a/" * 30 + "b": b"x"}), "folders deep"),
    "encrypted": (with_field(zip_of({"bot.py": CODE}), 8, b"\1\0"), "'bot.py' is encrypted"),
    "bzip2 member": (zip_of(CLEAN, zipfile.ZIP_BZIP2), "'bot.py' is not packed with Deflate"),
    "claims a gigabyte": (with_field(zip_of(CLEAN), 24, b"\0\0\0\x40"), "past its limits"),
    "claims too little": (with_field(zip_of({"bot.py": bytes(9**6)}), 24, b"\1\0\0\0"), "damaged"),
    "too many files": (zip_of({f"{n}.py": b"" for n in range(5001)}), "'5000.py' takes the upload"),
    "cut-off zip": (zip_of(CLEAN)[:-30], "cut off"),
    "cut-off tar": (tar_of(CLEAN)[:1024], "cut off"),
    "cut-off tar.gz": (tar_of(CLEAN, "w:gz")[:-20], "cut off"),
    "long tar name": (tar_of({"1" * 500_000: b""}), "too large"),
    "many tar names": (tar_of({f"{n:x>14000}": b"" for n in range(2500)}, "w:gz"), "too large"),
    "shared tar headers": (tar_of(CLEAN, pax_headers={f"{n}": "x" for n in range(99)}), "large"),
    "empty": (zip_of({}), "holds no files"),
    "7z": (b"7z\xbc\xaf\x27\x1c", "is a 7z archive"),
    "two entries": (
        zip_of({"bot.py": CODE, "main.py": CODE, "bot.toml": 'game="tactigonium"'}),
        "could be 'bot.py' or 'main.py'",
    ),
    "unknown key": (with_toml('gmae = "tech"'), "bot.toml: gmae: unknown key"),
    "unknown game": (with_toml('game = "chess"'), "bot.toml: Unknown game 'chess'"),
    "unknown variant": (with_toml(TOML.replace("full-army", "blitz")), "variant 'blitz'"),
    "unknown runtime": (with_toml(TOML + 'runtime = "cobol"'), "Unknown runtime 'cobol'"),
    "broken TOML": (with_toml("game = tech"), "line 1"),
    "entry outside": (with_toml(TOML.replace("bot.py", "../../upload")), "there is no file"),
}


@pytest.mark.parametrize("how", REFUSED)
def test_bad_upload_is_refused_with_its_cause(how, receive, tmp_path):
    content, words = REFUSED[how]
    with pytest.raises(BotfrayError) as refusal:
        receive(content)
    assert words in str(refusal.value)
    assert {path.name for path in tmp_path.iterdir()} <= {"upload", "scratch"}
    assert {path.name for path in tmp_path.glob("scratch/*")} <= {"files"}


def test_gzip_bomb_stops_at_the_limit(receive, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(BotfrayError, match="unpacks to too much"):
        receive(gzip.compress(bytes(2**23)))


def test_file_over_the_packed_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.zip").open("wb") as file:
        file.truncate(limits.MAX_PACKED_BYTES + 1)
    with pytest.raises(BotfrayError, match=r"too large.*128 MB packed"):
        open_bundle(tmp_path / "huge.zip", tmp_path / "scratch")


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz", "manifest"])
def test_any_damage_gives_a_bot_or_our_own_error(kind, receive):
    clean = {"zip": zip_of(CLEAN), "tar": tar_of(CLEAN)[:4608], "tar.gz": tar_of(CLEAN, "w:gz")}
    rng, refused = random.Random(kind), 0
    for _ in range(250):
        damaged = bytearray(clean.get(kind, TOML.encode()))
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            receive(bytes(damaged) if kind in clean else with_toml(bytes(damaged)))
        except BotfrayError:
            refused += 1
    assert refused > 50
