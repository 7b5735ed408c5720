"""Converts a position to its observation and back. Every viewer gets the same observation."""

from typing import Any, Final

from botfray.games.tech.config import NOWHERE, MatchConfig
from botfray.games.tech.position import Position
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN, Piece
from botfray.v1.tech_pb2 import TechObservation

_Message: Final[Any] = TechObservation  # its enum fields take the rules' plain ints


def observe(position: Position) -> Any:
    message = _Message(
        phase=position.phase,
        round=position.round,
        rounds=position.config.rounds,
        size=position.config.grid.size,
        first_seat=position.turn_order()[0],
        queue=position.queue,
        attempt=position.attempt,
        anyone_acted=position.anyone_acted,
    )
    for seat, score in enumerate(position.seat_scores()):
        player = position.players[seat]
        seen = message.players.add(
            side=position.config.sides[seat],
            score=score,
            points=player.points,
            supply=_by_name(player.supply),
            prisoners=_by_name(player.prisoners),
            stack_record=player.stack_record,
            scored_lines=[{"squares": line} for line in player.scored_lines],
            beaten_unit=player.beaten_unit,
            has_bonus=player.has_bonus,
        )
        if player.lost_square != NOWHERE:
            seen.lost_square = player.lost_square
    for square, piece in enumerate(position.board):
        if piece is not None:
            message.pieces.add(square=square, seat=piece.seat, unit=piece.unit, height=piece.height)
    return message


def position_from(config: MatchConfig, observation: Any) -> Position:
    position = Position.empty(config)
    position.phase = observation.phase
    position.round = observation.round
    position.queue = list(observation.queue)
    position.attempt = observation.attempt
    position.anyone_acted = observation.anyone_acted
    for player, seen in zip(position.players, observation.players, strict=True):
        player.points = seen.points
        player.supply = _by_unit(seen.supply)
        player.prisoners = _by_unit(seen.prisoners)
        player.stack_record = seen.stack_record
        player.scored_lines = tuple([tuple(line.squares) for line in seen.scored_lines])
        player.beaten_unit = seen.beaten_unit
        if seen.HasField("lost_square"):
            player.lost_square = seen.lost_square
        player.has_bonus = seen.has_bonus
    for piece in observation.pieces:
        position.board[piece.square] = Piece(piece.seat, piece.unit, piece.height)
    return position


def _by_name(counts: list[int]) -> dict[str, int]:
    return {"swordsmen": counts[SWORDSMAN], "archers": counts[ARCHER], "shields": counts[SHIELD]}


def _by_unit(units: Any) -> list[int]:
    return [0, units.swordsmen, units.archers, units.shields]
