"""What units, targets and amounts are called in a sentence."""

from botfray.games.tag_raid.position.neomaterial import Load
from botfray.games.tag_raid.position.units import BEAST, CREW_SIZE, EXTRACTION_POINT, IDS_FOR_A_SEAT


def target_name(target: int, profile_name: str) -> str:
    if target == BEAST:
        return "the MegaBeast"
    if target == EXTRACTION_POINT:
        return "the Extraction Point"
    seat, place = divmod(target, IDS_FOR_A_SEAT)
    # A seat may have several Deployable Tools of one kind.
    number = f" {place - CREW_SIZE + 1}" if place > CREW_SIZE else ""
    return f"Seat {seat}'s {profile_name}{number}"


def counted(amount: int, one: str, many: str = "") -> str:
    return f"{amount} {one if amount == 1 else many or one + 's'}"


def listed(parts: list[str]) -> str:
    if len(parts) < 2:
        return parts[0] if parts else "nothing"
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def haul_name(load: Load, tools: int = 0) -> str:
    parts = [f"{load.teseum} Teseum"] if load.teseum else []
    if load.bezoar:
        parts.append(f"{load.bezoar} T-Bezoar")
    if tools:
        parts.append(counted(tools, "Tool"))
    return listed(parts)
