"""What an action does to the board, and what it scores."""

from botfray.games.tech import actions
from botfray.games.tech.events import LINE_SCORED, STACK_SCORED, Report
from botfray.games.tech.position import Position
from botfray.games.tech.units import ARCHER, FULL_STACK, Piece


def carry_out(position: Position, seat: int, action: int) -> list[Report]:
    """Returns the action's report, and then one for each line or stack that it scores.

    A pick is taken to have won its square.
    """
    kind, what, origin, target = actions.unpack(action)
    report = Report(kind, position.round, seat)
    reports = [report]
    if kind == actions.PASS:
        return reports
    report.target = target
    if kind == actions.KILL:
        report.unit, report.origin = ARCHER, origin
        _remove_victim(position, report)
        return reports
    if kind in actions.PLACEMENTS:
        report.unit = what
        position.players[seat].supply[what] -= 1
        position.board[target] = Piece(seat, what)
    else:
        report.count, report.origin = what, origin
        _move(position, report)
    if kind == actions.STACK:
        _score_stack(position, seat, target, reports)
    else:
        _score_lines(position, seat, target, reports)
    return reports


def _move(position: Position, move: Report) -> None:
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


def _remove_victim(position: Position, attack: Report) -> None:
    victim = position.board[attack.target]
    assert victim is not None
    attack.victim_seat, attack.victim = victim.seat, victim.unit
    position.board[attack.target] = None


def _score_stack(position: Position, seat: int, square: int, reports: list[Report]) -> None:
    player = position.players[seat]
    heights = [piece.height for piece in position.board if piece and piece.seat == seat]
    if heights.count(FULL_STACK) > player.stack_record:
        player.stack_record += 1
        report = _award(position, seat, STACK_SCORED, position.terms.stack_points)
        report.target = square
        reports.append(report)


def _score_lines(position: Position, seat: int, square: int, reports: list[Report]) -> None:
    board, mates = position.board, position.terms.line_mates[seat]
    for line in position.terms.grid.lines_through[square]:
        first, second, third = board[line[0]], board[line[1]], board[line[2]]
        if first is None or second is None or third is None:
            continue
        held = first.seat in mates and second.seat in mates and third.seat in mates
        if held and line not in position.players[seat].scored_lines:
            for mate in mates:
                position.players[mate].scored_lines += (line,)
            report = _award(position, seat, LINE_SCORED, position.terms.line_points)
            report.line = line
            reports.append(report)


def _award(position: Position, seat: int, kind: int, points: int) -> Report:
    position.players[seat].points += points
    report = Report(kind, position.round, seat)
    report.points = points
    return report
