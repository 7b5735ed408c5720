"""Applies an action to the board, and scores the lines and stacks that it completes."""

from botfray.games.tech import actions
from botfray.games.tech.events import LINE_SCORED, STACK_SCORED, EventRecord
from botfray.games.tech.position import Position
from botfray.games.tech.units import ARCHER, FULL_STACK, Piece


def carry_out(position: Position, seat: int, action: int) -> list[EventRecord]:
    """Changes the position by one action, and returns the records of what happened.

    The action's own record comes first, and then one for each line or stack that it scores. A pick
    is taken to have won its square.
    """
    kind, what, origin, target = actions.unpack(action)
    record = EventRecord(kind, position.round, seat)
    records = [record]
    if kind == actions.PASS:
        return records
    record.target = target
    if kind == actions.KILL:
        record.unit, record.origin = ARCHER, origin
        _remove_victim(position, record)
        return records
    if kind in actions.PLACEMENTS:
        record.unit = what
        position.players[seat].supply[what] -= 1
        position.board[target] = Piece(seat, what)
    else:
        record.count, record.origin = what, origin
        _move(position, record)
    if kind == actions.STACK:
        _score_stack(position, seat, target, records)
    else:
        _score_lines(position, seat, target, records)
    return records


def _move(position: Position, move: EventRecord) -> None:
    board = position.board
    piece = board[move.origin]
    assert piece is not None
    move.unit = piece.unit
    if move.kind == actions.CAPTURE:
        _remove_victim(position, move)
        position.players[move.seat].prisoners[move.victim] += 1
    left, below = piece.height - move.count, board[move.target]
    board[move.origin] = Piece(move.seat, piece.unit, left) if left else None
    board[move.target] = Piece(move.seat, piece.unit, move.count + (below.height if below else 0))


def _remove_victim(position: Position, attack: EventRecord) -> None:
    victim = position.board[attack.target]
    assert victim is not None
    attack.victim_seat, attack.victim = victim.seat, victim.unit
    position.board[attack.target] = None


def _score_stack(position: Position, seat: int, square: int, records: list[EventRecord]) -> None:
    player = position.players[seat]
    heights = [piece.height for piece in position.board if piece and piece.seat == seat]
    if heights.count(FULL_STACK) > player.stack_record:
        player.stack_record += 1
        record = _award(position, seat, STACK_SCORED, position.config.stack_points)
        record.target = square
        records.append(record)


def _score_lines(position: Position, seat: int, square: int, records: list[EventRecord]) -> None:
    board, mates = position.board, position.config.line_mates[seat]
    for line in position.config.grid.lines_through[square]:
        first, second, third = board[line[0]], board[line[1]], board[line[2]]
        if first is None or second is None or third is None:
            continue
        held = first.seat in mates and second.seat in mates and third.seat in mates
        if held and line not in position.players[seat].scored_lines:
            for mate in mates:
                position.players[mate].scored_lines += (line,)
            record = _award(position, seat, LINE_SCORED, position.config.line_points)
            record.line = line
            records.append(record)


def _award(position: Position, seat: int, kind: int, points: int) -> EventRecord:
    position.players[seat].points += points
    record = EventRecord(kind, position.round, seat)
    record.points = points
    return record
