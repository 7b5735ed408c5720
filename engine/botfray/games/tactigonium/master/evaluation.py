"""Values each card on each square, each pair of enemies, and each result of an attack.

The values are worked out once for a decision, so that the search only adds them up. They are in
points of strength. The constants were chosen by trial, in matches against earlier settings.
"""

import math
from typing import Final

from botfray.games.tactigonium.cards import (
    ATTACKER_WINS,
    BOMB,
    BOTH_FALL,
    DECOY,
    DEFENDER_WINS,
    DEFLECTED,
    GENERAL,
    REVIVABLE,
    Card,
    resolve_attack,
)
from botfray.games.tactigonium.grid import (
    CLOSING_ROUNDS,
    COLUMNS,
    HOME_ROWS,
    LAST_ROUND,
    ROWS,
    depth_of,
)
from botfray.games.tactigonium.master.beliefs import NUMBER_COUNT, unseen_counts
from botfray.games.tactigonium.master.board import EMPTY, OURS, SPACINGS, THEIRS, Board, Piece
from botfray.games.tactigonium.position import Position

# Until late in the match, a card is worth more than its number: it blocks, and a high one hunts.
BLOCKING_WORTH: Final = 0.5
HUNTING_WORTH: Final = 0.3
ENEMY_WEIGHT: Final = 0.9  # below 1, so that it avoids even trades
SECRECY: Final = 0.4
NINE_SECRECY: Final = 1.3  # a face-up 9 is prey to the General
GENERAL_SECRECY: Final = 4.5
LATER_REVIVAL: Final = 6.5  # what it expects to revive if it waits
LAST_REVIVAL_ROUND: Final = 96  # a card that returns later may not reach the middle rows
LEADER_WORTH: Final = 6.0

# By spacing: the share of an attack's gain that counts while it is only a prospect.
CHASE: Final = [0.25, 0.14, 0.1, 0.04, 0.02]
DANGER: Final = [0.3, 0.11, 0.1, 0.03, 0.0]
CHASE_IN_DOUBT: Final = 0.5  # these two scale the shares if a card is face down
DANGER_IN_DOUBT: Final = 0.7
GENERAL_BOLDNESS: Final = 0.65  # the chance that a face-down General shows itself to take a card

# By depth: the chance that a card is stranded there, however far off the closing is.
STRANDING: Final = [0.03, 0.03, 0.08]
URGENT_ROUNDS: Final = 7.0
GENERAL_STAKES: Final = [45.0, 12.0]  # by side; the enemy will see to its own General
HIDDEN_TRAP_COST: Final = 0.3  # outside the middle rows, a General can be shut in
KNOWN_TRAP_COST: Final = 2.0
# An advanced card makes room for those of its side that are outside, and keeps the enemy's out.
MAKING_ROOM: Final = 0.15
KEEPING_OUT: Final = 0.2
ADVANCES: Final = [0.0, 0.0, 0.0, 0.0, 1.0, 1.7, 0.0, 0.0, 0.0]  # by row, from its own back row
CROWD: Final = 30.0  # the strength outside at which those two count in full
CENTRE_WORTH: Final = 0.02  # for each point of strength

# The further ahead it is, the more a lost General costs and the less it likes a gamble.
DEFEAT_COST: Final = 33.0
DEFEAT_COST_PER_POINT: Final = 3.5
LEAST_DEFEAT_COST: Final = 12.0
CAUTION: Final = 0.025

SPENT_DECOY: Final = NUMBER_COUNT  # its index among a side's face-up pieces


class Result:
    """One way in which an attack can end, with the pieces that it leaves on the two squares."""

    def __init__(self, at_origin: Piece, at_target: Piece, ends_match: bool) -> None:
        self.at_origin = at_origin
        self.at_target = at_target
        self.ends_match = ends_match
        self.chance = 0.0
        self.bonus = 0.0  # what it is worth beyond the change on the board


class Evaluation:
    """The values of one position for one seat, and the `board` that holds its pieces.

    `beliefs` gives the chance of each number for each of the enemy's face-down cards, by square.
    """

    def __init__(self, position: Position, seat: int, beliefs: dict[int, list[float]]) -> None:
        self._position = position
        self._seat = seat
        rounds_left = LAST_ROUND - position.round
        # What is not strength counts for less and less as the end nears.
        self._long_term = min(1.0, rounds_left / 60)
        self._short_term = min(1.0, rounds_left / 6)
        self.leader_worth = LEADER_WORTH * min(1.0, rounds_left / 30)
        self._values = [
            number + self._long_term * (BLOCKING_WORTH + HUNTING_WORTH * max(0, number - 6) ** 2)
            for number in range(NUMBER_COUNT)
        ]
        self._urgencies = [
            (URGENT_ROUNDS / (max(0, closing - position.round) + URGENT_ROUNDS)) ** 2
            for closing in CLOSING_ROUNDS
        ]
        self._survivals = [1.0] * ROWS  # by depth
        for depth in range(HOME_ROWS - 1, -1, -1):
            stays = (1 - STRANDING[depth]) * (1 - self._urgencies[depth])
            self._survivals[depth] = self._survivals[depth + 1] * stays

        self._pieces: list[list[Piece]] = [[], []]  # by side; the face-up ones first, by number
        self.board = Board()
        self._outside = [0.0, 0.0]  # each side's strength outside the middle rows
        lead = self._set_board(beliefs)
        self._defeat_cost = max(LEAST_DEFEAT_COST, DEFEAT_COST + DEFEAT_COST_PER_POINT * lead)
        self._caution = CAUTION * lead / math.sqrt(100 + lead * lead)
        # By the defender's number or SPENT_DECOY, and then by the attacker's number.
        self._gains = [
            [self._gain(attacker, defender) for attacker in range(NUMBER_COUNT)]
            for defender in range(SPENT_DECOY + 1)
        ]
        self._boldness = self._boldness_against_face_down_cards()
        self._results: dict[int, list[Result]] = {}
        for side in (OURS, THEIRS):
            for piece in self._pieces[side]:
                piece.worths = self._worths(piece)
        for own in self._pieces[OURS]:
            for enemy in self._pieces[THEIRS]:
                self._relate(own, enemy)

    def face_up(self, side: int, number: int) -> Piece:
        return self._pieces[side][number]

    def results(self, attacker: Piece, defender: Piece) -> list[Result]:
        """Returns the ways in which an attack can end.

        The chances of an enemy's attack add up to less than 1 where, with some of the numbers that
        it may have, it would not attack.
        """
        key = int((attacker.index * 64 + defender.index) * 2 + attacker.side)
        found = self._results.get(key)
        if found is None:
            found = self._results[key] = self._list_results(attacker, defender)
        return found

    # The pieces.

    def _set_board(self, beliefs: dict[int, list[float]]) -> float:
        """Makes the pieces and puts them on the board. Returns our expected lead in strength."""
        for side in (OURS, THEIRS):
            for number in range(NUMBER_COUNT):
                self._add_piece(side, [(number, 1.0)])
            self._add_piece(side, [(DECOY, 1.0)]).shield_spent = True
        lead = 0.0
        for card in self._position.squares:
            if card is None:
                continue
            piece = self._piece_for(card, beliefs)
            self.board.put(card.square, piece)
            strength = _strength(piece)
            if depth_of(card.square) < HOME_ROWS:
                self._outside[piece.side] += strength
                strength *= 1 - 0.7 * self._position.round / CLOSING_ROUNDS[-1]
            lead += strength if piece.side == OURS else -strength
        return lead

    def _add_piece(self, side: int, odds: list[tuple[int, float]]) -> Piece:
        piece = Piece(side, len(self._pieces[side]), odds)
        self._pieces[side].append(piece)
        return piece

    def _piece_for(self, card: Card, beliefs: dict[int, list[float]]) -> Piece:
        side = OURS if card.seat == self._seat else THEIRS
        if card.revealed:
            return self.face_up(side, SPENT_DECOY if card.shield_spent else card.number)
        if side == THEIRS:
            chances = enumerate(beliefs[card.square])
            piece = self._add_piece(side, [(each, chance) for each, chance in chances if chance])
        else:
            for twin in self._pieces[OURS]:
                if twin.is_face_down and twin.number == card.number:
                    return twin
            piece = self._add_piece(side, [(card.number, 1.0)])
            piece.secrecy = self._secrecy(card.number)
        piece.is_face_down = True
        return piece

    def _secrecy(self, number: int) -> float:
        """Returns what our card loses by turning face up. A revival can make that negative."""
        if number != GENERAL:
            return self._long_term * (NINE_SECRECY if number == 9 else SECRECY)
        position = self._position
        fallen = [card.number for card in position.infirmary if card.seat == self._seat]
        best = max([0, *[each for each in fallen if each in REVIVABLE]])
        now = best * self._survivals[HOME_ROWS - 1]
        patience = _share((LAST_REVIVAL_ROUND - position.round) / 20)
        return self._long_term * GENERAL_SECRECY + patience * max(now, LATER_REVIVAL) - now

    def _value(self, piece: Piece) -> float:
        total = 0.0
        for number, chance in piece.odds:
            total += chance * self._values[number]
        return total

    def _worths(self, piece: Piece) -> list[float]:
        """Returns what a piece is worth on each square, whatever stands near it."""
        side = int(piece.side)
        sign = 1.0 if side == OURS else -1.0
        value = self._value(piece) * (1.0 if side == OURS else ENEMY_WEIGHT)
        general = dict(piece.odds).get(GENERAL, 0.0)
        trap = HIDDEN_TRAP_COST if piece.is_face_down else KNOWN_TRAP_COST
        centre = CENTRE_WORTH * self._short_term * _strength(piece)
        advance = MAKING_ROOM * _share(self._outside[side] / CROWD)
        advance += KEEPING_OUT * _share(self._outside[1 - side] / CROWD)
        advance *= 1 + 2 * math.sqrt(self._urgencies[-1])
        worths: list[float] = []
        for row in range(ROWS):
            depth = min(row, ROWS - 1 - row)
            worth = piece.secrecy + value * self._survivals[depth]
            worth += advance * ADVANCES[row if side == self._seat else ROWS - 1 - row]
            if depth < HOME_ROWS and general:
                stranding = GENERAL_STAKES[side] * sum(self._urgencies[depth:])
                worth -= general * (stranding + trap * (1.6 - 0.3 * depth))
            inner = worth + centre if depth >= HOME_ROWS else worth
            worths += [sign * worth] + [sign * inner] * (COLUMNS - 2) + [sign * worth]
        return worths

    # Attacks.

    def _gain(self, attacker: int, defender: int) -> float:
        """Returns what the attacker's side gains. `defender` is a number or SPENT_DECOY."""
        number = DECOY if defender == SPENT_DECOY else defender
        result = resolve_attack(attacker, number, defender == SPENT_DECOY)
        if attacker == GENERAL and result == BOTH_FALL:
            return -self._defeat_cost
        taken = self._values[number] if result in (ATTACKER_WINS, BOTH_FALL) else 0.0
        return taken - (self._values[attacker] if result in (DEFENDER_WINS, BOTH_FALL) else 0.0)

    def _gains_against(self, defender: Piece, number: int) -> list[float]:
        return self._gains[SPENT_DECOY if defender.shield_spent else number]

    def _boldness_against_face_down_cards(self) -> list[float]:
        """Returns, by number, the chance that an enemy would attack one of our face-down cards.

        It does not know which card that is, and partly believes in those that we left out.
        """
        own = self._position.armies[self._seat].values()
        hidden = [card.number for card in own if not card.revealed]
        weights = [
            hidden.count(number) + (0.2 if number == BOMB else 0.5) * left_out
            for number, left_out in enumerate(unseen_counts(self._position, self._seat))
        ]
        found = [0.0]
        for attacker in range(BOMB + 1, GENERAL):
            gain = sum(
                [weight * self._gains[each][attacker] for each, weight in enumerate(weights)]
            )
            found.append(_share(0.7 + gain / max(1.0, sum(weights)) / 2))
        return [*found, float(GENERAL not in hidden)]

    def _chance_of_attack(self, enemy: Piece, number: int, own: Piece) -> float:
        """Returns the chance that an enemy with this number would attack our piece."""
        if own.is_face_down:
            chance = self._boldness[number]
        else:
            chance = float(number != BOMB and self._gains_against(own, own.number)[number] > 0)
        return chance * GENERAL_BOLDNESS if number == GENERAL and enemy.is_face_down else chance

    def _relate(self, own: Piece, enemy: Piece) -> None:
        """Appends what each of two pieces thinks of the other."""
        gain = threat = blunder = 0.0
        against_own = self._gains_against(own, own.number)
        for number, chance in enemy.odds:
            gain += chance * self._gains_against(enemy, number)[own.number]
            loss = chance * self._chance_of_attack(enemy, number, own) * against_own[number]
            if loss > 0:
                threat += loss
            else:
                blunder -= loss
        gain = gain - own.secrecy if own.can_move else -self._defeat_cost
        own.appetites.append(gain)
        enemy.appetites.append(threat - blunder)
        chase = self._short_term * max(0.0, gain) * (CHASE_IN_DOUBT if enemy.is_face_down else 1.0)
        danger = self._short_term * threat
        if own.is_face_down or enemy.is_face_down:
            danger *= DANGER_IN_DOUBT
        tensions = [chase * CHASE[each] - danger * DANGER[each] for each in range(SPACINGS)]
        own.tensions += tensions
        enemy.tensions += tensions

    def _list_results(self, attacker: Piece, defender: Piece) -> list[Result]:
        is_ours = attacker.side == OURS
        enemy = defender if is_ours else attacker
        found: list[Result] = []
        mean = mean_square = 0.0
        for number, likelihood in enemy.odds:
            chance = likelihood
            if not is_ours:
                chance *= self._chance_of_attack(enemy, number, defender)
            if not chance:
                continue
            attacking = int(attacker.number) if is_ours else number
            defending = number if is_ours else int(defender.number)
            result = _merged(found, self._result(attacker, attacking, defender, defending))
            # The board valued the enemy at its average, and not as the card that it proves to be.
            bonus = ENEMY_WEIGHT * (self._values[number] - self._value(enemy))
            if result.ends_match:
                bonus += -self._defeat_cost if is_ours else self._defeat_cost
            else:
                gain = self._gains_against(defender, defending)[attacking]
                mean += chance * gain
                mean_square += chance * gain * gain
            result.chance += chance
            result.bonus += chance * bonus
        gamble = self._caution * (mean_square - mean * mean) if is_ours else 0.0
        for result in found:
            result.bonus = result.bonus / result.chance - gamble
        return found

    def _result(self, attacker: Piece, attacking: int, defender: Piece, defending: int) -> Result:
        result = resolve_attack(attacking, defending, defender.shield_spent)
        shown = self.face_up(attacker.side, attacking) if attacker.is_face_down else attacker
        if result == ATTACKER_WINS:
            return Result(EMPTY, shown, False)
        if result == DEFLECTED:
            return Result(shown, self.face_up(defender.side, SPENT_DECOY), False)
        if result == BOTH_FALL:
            return Result(EMPTY, EMPTY, attacking == GENERAL)
        winner = self.face_up(defender.side, defending) if defender.is_face_down else defender
        return Result(EMPTY, winner, False)


def _merged(found: list[Result], result: Result) -> Result:
    """Returns the result in the list that leaves the same pieces, and adds it if there is none."""
    for each in found:
        if each.at_origin is result.at_origin and each.at_target is result.at_target:
            return each
    found.append(result)
    return result


def _strength(piece: Piece) -> float:
    total = 0.0
    for number, chance in piece.odds:
        total += number * chance
    return total


def _share(amount: float) -> float:
    return min(1.0, max(0.0, amount))
