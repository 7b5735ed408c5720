"""Reads what an organiser sent, from a form, the API or a league file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from botfray import games
from botfray.documents import MAX_DOCUMENT_BYTES, validate
from botfray.errors import BotfrayError, concerning
from botfray.rules.game import Variant
from botfray.rules.setup import Pack
from botfray_arena.formats.charter import MOST_ENTRANTS, Charter
from botfray_arena.formats.rules import Format, Stage
from botfray_arena.models import DataPack


class Proposal(Charter):
    """A charter, with who is to play. For one stage, its keys may stand at the top level."""

    entrants: list[str] = Field([], max_length=MOST_ENTRANTS, description="owner/name")
    pack: str | None = Field(
        None,
        max_length=MAX_DOCUMENT_BYTES,
        description="The TOML text of your own data pack. In an edit, null keeps the present one.",
    )


@dataclass(frozen=True)
class Draft:
    charter: Charter
    entrants: list[str]
    pack: Pack | None


def read_draft(values: Mapping[str, Any], present_pack: DataPack | None = None) -> Draft:
    """Checked against the game, and with every default written out."""
    proposal = validate(Proposal, _with_stages(values), "League")
    game = games.get(proposal.game)
    variant = game.variant(proposal.variant)
    if proposal.pack is None:
        pack = game.restore_pack(present_pack.json) if present_pack else None
    else:
        text = proposal.pack.encode(errors="replace")
        with concerning("pack"):
            pack = game.parse_pack(text, "The data pack") if text else None
    stages = []
    for number, stage in enumerate(proposal.stages):
        with concerning("stages", number):
            stages.append(_with_rotations(_fitted(stage, game.id, variant), variant))
    # A short table is played with fewer seats, where the variant allows that.
    counts = [n for n in variant.side_counts if n <= max(stage.sides for stage in stages)]
    options = variant.ladder_options | proposal.options
    for sides in counts:
        with concerning("options"):
            seats = variant.seats_for(sides)
            setup = game.setup(variant.id, seats=seats, options=options, pack=pack)
    if proposal.rated:
        usual = game.setup(variant.id, seats=setup.seats, options=variant.ladder_options)
        if setup != usual:
            raise BotfrayError(
                "A rated league must use the ladder's own options and data pack.", key=("rated",)
            )
    settled = {"game": game.id, "variant": variant.id, "options": setup.options, "stages": stages}
    kept = proposal.model_dump(exclude={"entrants", "pack"})
    return Draft(Charter.model_validate(kept | settled), proposal.entrants, pack)


def stages_as_given(charter: Charter) -> list[dict[str, Any]]:
    """For an edit to start from. Default lengths are null again, so that they follow the table."""
    variant, stages = games.get(charter.game).variant(charter.variant), []
    for stage in charter.stages:
        blanks = dict.fromkeys(("best_of", "extra_matches"))
        usual = _with_rotations(stage.model_copy(update=blanks), variant)
        defaults = {key: None for key in blanks if getattr(stage, key) == getattr(usual, key)}
        stages.append(stage.model_dump(mode="json") | defaults)
    return stages


def _with_stages(values: Mapping[str, Any]) -> dict[str, Any]:
    stage = {key: value for key, value in values.items() if key in Stage.model_fields}
    rest = {key: value for key, value in values.items() if key not in stage}
    if "stages" not in values:
        if "format" not in values and rest.keys() <= Proposal.model_fields.keys():
            raise BotfrayError(f"League: give a format ({', '.join(Format)}), or a list of stages.")
        return rest | {"stages": [validate(Stage, stage, "League")] if "format" in stage else []}
    if stage:
        raise BotfrayError(f"League: with stages, {min(stage)} belongs inside each stage.")
    return rest


def _fitted(stage: Stage, game: str, variant: Variant) -> Stage:
    counts = variant.side_counts
    has = f"{game}:{variant.id} has {' or '.join(map(str, sorted(counts)))} sides"
    if stage.format != Format.HEATS:
        if 2 not in counts:
            raise BotfrayError(f"{has}, and {stage.format} is for two. Use heats.", key=("format",))
        return stage
    if max(counts) == 2:
        why = f"{has}, and heats are for three or more. Use another format."
        raise BotfrayError(why, key=("format",))
    size = stage.table_size or max(counts)
    if size not in counts:
        raise BotfrayError(f"{has}, so a table's size cannot be {size}.", key=("table_size",))
    return validate(Stage, stage.model_dump() | {"table_size": size}, "League")


def _with_rotations(stage: Stage, variant: Variant) -> Stage:
    """Writes out the default lengths of a tie, unless they vary with the size of its table."""
    if any(sides < stage.sides for sides in variant.side_counts):
        return stage
    best_of, extra = stage.series_length(stage.sides), stage.extra_length(stage.sides)
    return stage.model_copy(update={"best_of": best_of, "extra_matches": extra})
