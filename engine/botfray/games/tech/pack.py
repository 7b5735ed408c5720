"""The model that Tech's data pack is validated against."""

from typing import Annotated

from pydantic import Field

from botfray.rules.packs import PackModel

Points = Annotated[int, Field(strict=True, ge=0, le=100)]
BoardSize = Annotated[int, Field(strict=True, ge=3, le=7)]


class UnitNumbers(PackModel):
    value: Points
    supply: Annotated[int, Field(strict=True, ge=1, le=50)]


class BoardSizes(PackModel):
    teams: BoardSize
    duel: BoardSize


class TechPack(PackModel):
    line_points: Points
    stack_points: Points
    archer_range: Annotated[int, Field(strict=True, ge=1, le=6)]
    board_size: BoardSizes
    swordsman: UnitNumbers
    archer: UnitNumbers
    shield: UnitNumbers
