"""The build of a Rust bot, from the standard library and its vendored crates alone.

Usage: `python -m botfray.builds.cargo ENTRY PRODUCT`, in the bot's folder. It is the same on an
author's machine as on a server: no crate comes from a cache, and the project's own choice of
toolchain, linker and processor is passed over.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

_PASSED_OVER = (".cargo", "rust-toolchain", "rust-toolchain.toml", "target")
# Cargo wants these at hand even when it builds no test.
_DEV_DEPENDENCIES = re.compile(
    rb"^ *\[(?:target\.[^\n]*\.)?dev[-_]dependencies\b.*?(?=^ *\[|\Z)", re.MULTILINE | re.DOTALL
)
_LOCKED_GIT_SOURCE = re.compile(r'^source = "git\+([^"#]*)', re.MULTILINE)
_MISSING_CRATE = re.compile(
    r"no matching package|failed to (?:get|load source|select)|offline mode"
)
_ADVICE = (
    "A build has no network, so it cannot fetch crates. Run `cargo vendor` in your project, and "
    "upload its vendor folder and Cargo.lock too."
)


def build(entry: Path, product: Path, scratch: Path) -> int:
    """Builds the program whose `main` is in `entry`, and returns an exit status."""
    flags: list[str] = []
    if sys.platform == "linux" and not Path("/proc/self").exists():
        # The linker that comes with Rust finds itself through /proc, which most containers lack.
        flags = ["-Clink-arg=-fuse-ld=bfd"]
    package = next((each for each in entry.parents if (each / "Cargo.toml").is_file()), None)
    if package is None:
        command = ["rustc", "--edition=2021", "-O", "--crate-name=bot", *flags]
        print(f"$ rustc --edition=2021 -O {entry.as_posix()}", flush=True)
        return subprocess.call([*command, entry.absolute(), "-o", product], cwd=scratch)

    copy = scratch / "bot"
    _mirror(copy)
    (scratch / "home").mkdir()
    (scratch / "home/config.toml").write_text(_vendoring(), encoding="utf-8")
    environment = os.environ | {
        "CARGO_HOME": str(scratch / "home"),
        "CARGO_TARGET_DIR": str(scratch / "target"),
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "CARGO_NET_OFFLINE": "true",
        "CARGO_PROFILE_RELEASE_DEBUG": "false",
        "CARGO_PROFILE_RELEASE_INCREMENTAL": "false",
    }

    def cargo(*arguments: str) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run(
            ["cargo", *arguments],
            cwd=copy / package,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        print(done.stderr.replace(str(copy), "."), end="")
        if done.returncode and _MISSING_CRATE.search(done.stderr):
            print(_ADVICE)
        return done

    listing = cargo("metadata", "--no-deps", "--format-version=1")
    if listing.returncode:
        return 1
    programs = {
        Path(os.path.normpath(target["src_path"])): target["name"]
        for each in json.loads(listing.stdout)["packages"]
        for target in each["targets"]
        if "bin" in target["kind"]
    }
    if (name := programs.get(copy / entry)) is None:
        print(f"Cargo.toml makes no program of {entry.as_posix()}. Set `entry` in bot.toml.")
        return 1
    print(f"$ cargo build --release --offline --bin {name}", flush=True)
    # The compiler's memory counts against the build's, so no more than two run at once.
    if cargo("build", "--release", "--ignore-rust-version", "--jobs=2", f"--bin={name}").returncode:
        return 1
    shutil.move(scratch / "target/release" / f"{name}{product.suffix}", product)
    return 0


def _mirror(copy: Path) -> None:
    """Makes a copy of the project in which Cargo may write Cargo.lock.

    Other files are linked where that can be done, since they may be large.
    """

    def place(source: str, target: str) -> None:
        original = Path(source)
        if original.name in ("Cargo.toml", "Cargo.lock"):
            Path(target).write_bytes(_DEV_DEPENDENCIES.sub(b"", original.read_bytes()))
        elif os.name == "nt":
            shutil.copyfile(source, target)
        else:
            Path(target).symlink_to(original.absolute())

    def passed_over(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if "Cargo.toml" in names and name in _PASSED_OVER]

    shutil.copytree(Path(), copy, ignore=passed_over, copy_function=place)
    for folder, _, _ in os.walk(copy):
        Path(folder).chmod(0o755)


def _vendoring() -> str:
    """Returns the configuration that makes Cargo take every crate from the vendor folder."""
    crate = next(Path().rglob(".cargo-checksum.json"), None)
    if crate is None:
        return ""
    vendor = crate.parent.parent.absolute()
    lines = ["[source.vendored]", f"directory = {json.dumps(str(vendor), ensure_ascii=False)}"]
    lines += ["[source.crates-io]", 'replace-with = "vendored"']
    locks = "".join(path.read_text("utf-8", "replace") for path in vendor.parent.glob("Cargo.lock"))
    for number, source in enumerate(sorted(set(_LOCKED_GIT_SOURCE.findall(locks)))):
        keys = {"git": source.partition("?")[0], **dict(parse_qsl(urlsplit(source).query))}
        lines += [f"[source.git-{number}]", 'replace-with = "vendored"']
        lines += [f"{json.dumps(key)} = {json.dumps(value)}" for key, value in keys.items()]
    return "\n".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="botfray-") as folder:
        sys.exit(build(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), Path(folder).resolve()))
