"""`botfray check`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.referee.players import Player
    from botfray.rules.game import Game


def check(
    path: Annotated[Path, typer.Argument(help="A folder, an archive or one source file.")],
    game: Annotated[str, typer.Option(help="For a bot with no bot.toml.")] = "",
    name: Annotated[str, typer.Option(help="Instead of the name in bot.toml.")] = "",
) -> None:
    """Say what a server would say to this upload: its checks, its build and its trials."""
    import tempfile

    from botfray import games
    from botfray.bundles.building import build
    from botfray.bundles.bundle import open_bundle
    from botfray.bundles.hosts import TrustingHost, sandbox_host
    from botfray.bundles.permissions import open_to_all
    from botfray.referee.limits import Limits

    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-")))
        bundle = open_bundle(path, scratch / "files", name=name, game=game)
        manifest, program = bundle.manifest, bundle.program
        bundle.write_zip(scratch / "upload.zip")
        program.runtime.require()
        for line in bundle.mended:
            print(line)
        print(
            f"{manifest.name}: a {manifest.runtime} bot for {manifest.game}, in {manifest.entry}."
        )
        try:
            host, remark = sandbox_host(program.runtime), " It ran in the sandbox."
        except BotfrayError as error:
            host, remark = TrustingHost(), ""
            print(
                "It runs with no sandbox here, so it can reach more than on a server. "
                + str(error).replace(", and restart the worker", "")
            )
        # As on a worker. In the sandbox the bot may run as another user.
        open_to_all(bundle.folder)
        result = build(program, scratch / "built", host)
        print(result.log, end="", flush=True)
        if result.problem:
            raise BotfrayError(f"A server would reject {manifest.name}. {result.problem}")
        rules = games.get(manifest.game)
        built = scratch / "built" if program.runtime.has_product else None
        player = host.seat(manifest.name, program, built, Limits.default_for(rules))
        failed = [each for each in manifest.variants if not _passes_trial(player, rules, each)]
    if failed:
        raise BotfrayError(f"A server would reject {manifest.name} in {', '.join(failed)}.")
    print(f"A server would accept {manifest.name}.{remark}")


def _passes_trial(player: "Player", game: "Game", variant_name: str) -> bool:
    from botfray.referee.limits import Limits
    from botfray.referee.match import play_match
    from botfray.referee.players import house_player
    from botfray.rules.chance import fresh_seed
    from botfray.rules.game import RANDOM_BOT

    variant = game.variant(variant_name)
    seats = variant.seats_for(variant.side_counts[0])
    setup = game.setup(variant.id, seats=seats, options=variant.ladder_options)
    opponent = house_player(RANDOM_BOT.name, RANDOM_BOT)
    players = [opponent if side else player for side in setup.sides]
    result = play_match(setup, players, fresh_seed(), Limits.default_for(game))
    for fault in result.faults:
        if players[fault.seat] is player:
            print(f"{game.id}:{variant.id}: Failed its trial. {fault.detail}", flush=True)
            print(result.journals[fault.seat].tail())
            return False
    print(
        f"{game.id}:{variant.id}: Passed its trial, with {result.seat_decisions[0]} decisions "
        f"in {result.charged[0]:.2f} s.",
        flush=True,
    )
    return True
