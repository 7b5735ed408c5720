"""Prints the digest of a game's seeded matches, or why they cannot be played, for the checks."""

import sys

from botfray import registry
from botfray.contract.playouts import ContractError, digest_of_matches

game_id, variant, seats = sys.argv[1:]
game = registry.get(game_id)
setup = game.setup(variant, seats=int(seats), options=game.variant(variant).ladder_options)
try:
    print(digest_of_matches(game, setup))
except ContractError as error:
    sys.exit(str(error))
