"""A bot's recipe: what its layout and its bot.toml add to the commands of its runtime.

It is worked out once, at upload, and stored among the bot's files. So a version is always built and
run in the same way, whatever a later release would make of its layout.
"""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from botfray.bundles.params import Param

RECIPE = ".botfray-recipe.json"


class Launch(BaseModel):
    """How to start a Python bot that cannot be run as a plain script."""

    model_config = ConfigDict(frozen=True)

    package_folder: str = ""  # of the outermost package that holds the entry, if one does
    package_name: str = ""
    function: str = ""  # to call once the entry is imported, as [project.scripts] names one


class Recipe(BaseModel):
    """How one bot is built and started. Its paths are relative to the bot's folder."""

    model_config = ConfigDict(frozen=True)

    sources: tuple[str, ...] = ()  # if there are none, every source file is built
    flags: tuple[str, ...] = ()
    class_path: tuple[str, ...] = ()
    launch: Launch | None = None
    params: dict[str, Param] = {}

    @staticmethod
    def stored_in(folder: Path) -> "Recipe":
        """Returns the recipe among a bot's files. Versions from before recipes have none."""
        path = folder / RECIPE
        try:
            return Recipe.model_validate_json(path.read_bytes()) if path.is_file() else Recipe()
        except ValidationError:  # such a version may have a file of its own by this name
            return Recipe()

    def store_in(self, folder: Path) -> None:
        """Writes the recipe, unless it is that of a plain layout."""
        if self != Recipe():
            (folder / RECIPE).write_bytes(self.model_dump_json(exclude_defaults=True).encode())
