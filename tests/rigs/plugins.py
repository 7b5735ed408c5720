"""Installs games apart from the tests' own environment, so that only chosen commands see them."""

import shutil

from botfray.starters import write_game
from tests.rigs.commands import CHECKOUT, output_of, run


class Plugins:
    """A folder of packages. Commands that are given `environment` have them installed."""

    def __init__(self, folder):
        self.folder, self.packages = folder, folder / "packages"
        self.packages.mkdir(parents=True)
        # Python reads the .pth file of an editable installation only in a site folder.
        self.at_start_up(f"import site; site.addsitedir({str(self.packages)!r})")
        self.environment = {"PYTHONPATH": str(self.packages)}

    def at_start_up(self, code):
        with (self.packages / "sitecustomize.py").open("a") as file:
            print(code, file=file)

    def fix_seeds(self, seed):
        """Gives every match of a site this seed, so that a test can know its result."""
        self.at_start_up(
            "import secrets; draw = secrets.randbelow\n"
            f"secrets.randbelow = lambda limit: {seed} if limit == 2**128 else draw(limit)"
        )
        return self

    def install(self, *arguments):
        output_of(run("uv", "pip", "install", "--no-deps", "--target", self.packages, *arguments))
        return self

    def install_ours(self, name):
        # From a copy, since building leaves files beside the source.
        return self.install(shutil.copytree(CHECKOUT / "plugins" / name, self.folder / name))

    def uninstall(self, package):
        output_of(run("uv", "pip", "uninstall", "--target", self.packages, package))

    def add_new_game(self, game_id, *edits, entry_point=None):
        """Installs what `new-game` writes, with each (old, new) replaced, and with no build."""
        project, package = self.folder / game_id, f"botfray_{game_id.replace('-', '_')}"
        write_game(project, game_id)
        module = shutil.copytree(project / package, self.packages / package) / "game.py"
        source = module.read_text()
        for old, new in edits:
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        module.write_text(source)
        record = self.packages / f"{package}-1.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: botfray-{game_id}\nVersion: 1\n")
        (record / "RECORD").write_text(f"{record.name}/METADATA,,\n")
        line = entry_point or f"{game_id} = {package}.game:GAME"
        (record / "entry_points.txt").write_text(f"[botfray.games]\n{line}\n")
        return self
