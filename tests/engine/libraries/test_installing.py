"""Resolving and installing, with the real installer and an index on loopback."""

import os
import socket

import pytest

from botfray.errors import MatchAbortedError
from botfray.libraries import installing
from botfray.libraries.installing import IndexUnreachableError, Installer, LibraryError, pins
from botfray.libraries.provided import SiteLibraries, provided_libraries

SITE = SiteLibraries.here()


@pytest.fixture
def installer(index, tmp_path):
    return Installer(tmp_path / "work", index.url, max_mb=2)


def refusal(installer, *requirements):
    with pytest.raises(LibraryError) as refused:
        installer.install(installer.resolve(requirements, SITE), installer.workspace / "target")
    assert list(installer.workspace.iterdir()) == []
    return f"{refused.value}\n{refused.value.details}"


def test_lock_holds_dependencies_and_hashes_and_no_address(index, installer):
    index.add("alpha", needs=["beta<2"])
    for version in ("1.0", "1.5", "2.0"):
        index.add("beta", version)
    lock = installer.resolve(["alpha", "absent; sys_platform == 'win32'"], SITE)
    assert pins(lock) == ["alpha==1.0", "beta==1.5"]
    assert (lock.count("--hash=sha256:"), "127.0.0.1" in lock) == (2, False)


def test_file_that_changed_after_locking_is_not_installed(index, installer, tmp_path):
    index.add("alpha")
    lock = installer.resolve(["alpha"], SITE)
    index.add("alpha", files={"more.py": ""})
    with pytest.raises(LibraryError) as refused:
        installer.install(lock, tmp_path / "target")
    assert "Hash mismatch" in refused.value.details
    assert not (tmp_path / "target").exists()


def test_no_code_of_a_package_runs_while_it_is_installed(index, installer, tmp_path):
    code = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    names = ["alpha.py", "alpha.pth", "sitecustomize.py", "compileall.py", "py_compile.py"]
    index.add("alpha", files=dict.fromkeys(names, code))
    installer.install(installer.resolve(["alpha"], SITE), tmp_path / "target")
    assert len(list(tmp_path.glob("target/__pycache__/*.pyc"))) == 4
    index.add_source("beta", code)
    assert "Only wheels are installed" in refusal(installer, "beta")
    assert not (tmp_path / "ran").exists()


def test_package_cannot_bring_a_dependency_by_its_address(index, installer):
    wheel = index.add("beta")
    index.add("alpha", needs=[f"beta @ {index.address}/files/{wheel}"])
    assert "URL" in refusal(installer, "alpha")
    assert [path for path in index.asked if "beta" in path] == []


def test_botfray_is_not_fetched_for_a_package_that_needs_it(index, installer):
    index.add("botfray", "99")
    index.add("alpha", needs=["botfray"])
    assert pins(installer.resolve(["alpha"], SITE)) == ["alpha==1.0"]
    assert [path for path in index.asked if "botfray" in path] == []


def test_versions_are_chosen_to_fit_the_sdk_whose_own_libraries_stay_out(index, installer):
    ours = provided_libraries()["protobuf"].version
    for name, version in [("protobuf", ours), ("protobuf", "4.0"), ("numpy", "1.26")]:
        index.add(name, version)
    index.add("alpha", "1.0", needs=["protobuf"])
    index.add("alpha", "2.0", needs=["protobuf<5"])
    assert pins(installer.resolve(["alpha"], SITE)) == ["alpha==1.0"]
    assert f"Botfray itself needs protobuf=={ours}." in refusal(installer, "alpha==2.0")
    assert "Botfray itself needs numpy>=2.0." in refusal(installer, "numpy<2")


def test_installers_own_settings_cannot_add_an_index(index, installer, monkeypatch):
    index.add("alpha")
    for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_DEFAULT_INDEX"):
        monkeypatch.setenv(name, f"{index.address}/other")
    installer.resolve(["alpha"], SITE)
    assert [path for path in index.asked if "other" in path] == []


def test_unknown_name_is_the_bots_fault(installer):
    assert "alpah was not found" in refusal(installer, "alpah")


def test_wheels_that_are_too_large_are_named(index, installer):
    index.add("alpha", files={"weights": os.urandom(4 << 20)})
    with pytest.raises(LibraryError, match="more than the limit of 2 MB") as refused:
        installer.resolve(["alpha"], SITE)
    assert refused.value.details == "The largest wheels: alpha (4 MB)."


@pytest.mark.parametrize(
    "files", [{"zeros": bytes(8 << 20)}, {f"empty/{number}": "" for number in range(900)}]
)
def test_small_wheel_that_unpacks_past_the_limit_is_refused(index, installer, files):
    index.gives_sizes = False
    index.add("alpha", files=files)
    assert "more than the limit of 2 MB" in refusal(installer, "alpha")


def test_damaged_wheel_is_not_taken_for_an_outage(index, installer):
    index.files["alpha-1.0-py3-none-any.whl"] = b"not a zip"
    assert "alpha" in refusal(installer, "alpha")


@pytest.mark.parametrize("status", [401, 403, 429, 503])
def test_index_that_refuses_is_an_outage_and_its_address_is_kept_back(index, tmp_path, status):
    index.add("alpha")
    installer = Installer(tmp_path, index.url.replace("//", "//site:hunter2@"))
    lock, index.status = installer.resolve(["alpha"], SITE), status
    for step in (
        lambda: installer.resolve(["alpha"], SITE),
        lambda: installer.install(lock, tmp_path),
    ):
        with pytest.raises(IndexUnreachableError) as outage:
            step()
        assert "hunter2" not in str(outage.value)
        assert "127.0.0.1" not in str(outage.value)


def test_silent_index_is_given_up_when_called_off_or_at_the_deadline(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/simple"
        with pytest.raises(MatchAbortedError, match="called off"):
            Installer(tmp_path, url, called_off=lambda: True).resolve(["alpha"], SITE)
        monkeypatch.setattr(installing, "INSTALLER_SECONDS", 0)
        with pytest.raises(MatchAbortedError, match="did not end"):
            Installer(tmp_path, url).resolve(["alpha"], SITE)
