"""Ranks pairs of bots by the code that they have in common, and finds the passages that match.

Every run of `RUN` tokens is hashed, and winnowing picks some of the hashes as fingerprints. An
index of those finds the likeliest pairs, and only these are compared run by run.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import combinations
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from botfray_workers.code_matching.library import hashed_kgrams, winnow
from botfray_workers.code_matching.tokens import tokens_of

RUN = 20  # tokens, which is two or three lines
WINDOW = 5
# The starter is looked for in shorter runs, so that it is still known between two edits.
STARTER_RUN = 14
# A run with fewer kinds of token is a table or a list, which looks like any other.
FEWEST_KINDS = 5
FEWEST_MATCHED = 50
# This is added to a bot's size for ranking, since a few lines can match wholly by chance.
SIZE_SMOOTHING = 100
MOST_PAIRS = 200
MOST_PASSAGES = 40
_CANDIDATES = 3 * MOST_PAIRS
_PLACES_TRIED = 20
_JOINED_GAP = 20  # tokens

Flags = NDArray[np.bool_]
Hashes = NDArray[np.int64]


@dataclass
class Code:
    """A bot's source files, end to end. Each array but the last has an item for every token."""

    paths: list[str]
    starts: list[int]  # each file's first token
    lines: NDArray[np.int32]
    hashes: Hashes  # of the run that starts here
    is_significant: Flags  # whether that run counts
    is_own: Flags  # whether the token is neither the starter's nor common
    picked: NDArray[np.int32]  # where the runs start that winnowing picked

    @property
    def size(self) -> int:
        return int(self.is_own.sum())

    def fingerprints(self) -> Hashes:
        return np.unique(self.hashes[self.picked[self.is_significant[self.picked]]])

    def leave_out(self, tokens: Flags) -> None:
        """Stops counting these tokens, and the runs that are then mostly not the bot's own."""
        self.is_own &= ~tokens
        before = np.concatenate([[0], np.cumsum(np.pad(self.is_own, (0, RUN - 1)))])
        self.is_significant &= before[RUN:] - before[:-RUN] > RUN // 2

    def file_at(self, token: int) -> int:
        return bisect_right(self.starts, token) - 1

    def place(self, start: int, end: int) -> tuple[str, int, int]:
        """Returns the path, and the first and last line, of the bot's own tokens in a span."""
        lines = self.lines[start:end][self.is_own[start:end]]
        return self.paths[self.file_at(start)], int(lines[0]), int(lines[-1])


def starter_hashes(files: Iterable[tuple[str, str]]) -> Hashes:
    """Returns the hash of every short run in these paths and texts."""
    found = [_hashes(tokens_of(path, text)[0], STARTER_RUN) for path, text in files]
    return np.unique(_joined(found, np.int64))


def read_code(files: Iterable[tuple[str, str]], starter: Hashes) -> Code:
    """Returns the code in these paths and texts, with the starter's left out."""
    paths, starts, total = [], [], 0
    lines, hashes, telling, given, picked = [], [], [], [], []
    for path, text in files:
        tokens, token_lines = tokens_of(path, text)
        if len(tokens) < RUN:
            continue
        runs = _hashes(tokens, RUN)
        kinds = 1 + np.count_nonzero(np.diff(np.sort(sliding_window_view(tokens, RUN))), axis=1)
        known = np.flatnonzero(np.isin(_hashes(tokens, STARTER_RUN), starter))
        paths.append(path)
        starts.append(total)
        lines.append(np.array(token_lines))
        hashes.append(np.pad(runs, (0, RUN - 1)))
        telling.append(np.pad(kinds >= FEWEST_KINDS, (0, RUN - 1)))
        given.append(_covered(known, STARTER_RUN, len(tokens)))
        picked.append(total + winnow(runs, WINDOW, remove_duplicates=False)[1])
        total += len(tokens)
    code = Code(
        paths,
        starts,
        _joined(lines, np.int32),
        _joined(hashes, np.int64),
        _joined(telling, np.bool_),
        np.ones(total, np.bool_),
        _joined(picked, np.int32),
    )
    code.leave_out(_joined(given, np.bool_))
    return code


def most_holders(bots: int) -> int:
    """Returns how many of so many bots may have a piece of code before it counts as common."""
    return min(max(3, bots // 2), max(10, bots // 10))


def leave_out_common(bots: Mapping[int, Code]) -> list[int]:
    """Leaves out what many bots have, such as a handout. Returns those that were mostly that."""
    held = _joined([code.fingerprints() for code in bots.values()], np.int64)
    fingerprints, holders = np.unique(held, return_counts=True)
    common = fingerprints[holders > most_holders(len(bots))]
    mostly_common = []
    for key, code in bots.items():
        before, found = code.size, np.flatnonzero(np.isin(code.hashes, common))
        code.leave_out(_covered(found, RUN, len(code.hashes)))
        if before - code.size >= max(FEWEST_MATCHED, code.size):
            mostly_common.append(key)
    return mostly_common


def ranked_pairs(bots: Mapping[int, Code]) -> list[dict[str, Any]]:
    """Returns the pairs that are most alike first, as a `SimilarityReport` stores them."""
    compared = (_compare(a, b, bots) for a, b in _candidates(bots))
    pairs = sorted(filter(None, compared), key=lambda pair: (-pair["score"], pair["versions"]))
    return pairs[:MOST_PAIRS]


def _candidates(bots: Mapping[int, Code]) -> list[tuple[int, int]]:
    held = {key: bots[key].fingerprints() for key in sorted(bots)}
    fingerprints, counts = np.unique(_joined(list(held.values()), np.int64), return_counts=True)
    repeated = set(fingerprints[counts > 1].tolist())
    holders = defaultdict(list)
    for key, own in held.items():
        for fingerprint in repeated.intersection(own.tolist()):
            holders[fingerprint].append(key)
    shared: Counter[tuple[int, int]] = Counter()
    for keys, count in Counter(map(tuple, holders.values())).items():
        for pair in combinations(keys, 2):
            shared[pair] += count
    # Winnowing keeps about two hashes in every WINDOW + 1.
    smoothing = 2 * SIZE_SMOOTHING / (WINDOW + 1)

    def likeness(pair: tuple[int, int]) -> tuple[float, tuple[int, int]]:
        return shared[pair] / (min(len(held[key]) for key in pair) + smoothing), pair

    return nlargest(_CANDIDATES, shared, key=likeness)


@dataclass
class _Passage:
    """Tokens that match: from `left` up to `left_end` in one bot, and likewise in the other."""

    left: int
    left_end: int
    right: int
    right_end: int


def _compare(first: int, second: int, bots: Mapping[int, Code]) -> dict[str, Any] | None:
    left, right = bots[first], bots[second]
    passages = _passages(left, right)
    in_left, in_right = np.zeros_like(left.is_own), np.zeros_like(right.is_own)
    for each in passages:
        in_left[each.left : each.left_end] = in_right[each.right : each.right_end] = True
    counts = int((in_left & left.is_own).sum()), int((in_right & right.is_own).sum())
    if min(counts) < FEWEST_MATCHED:
        return None
    passages = sorted(_join_near(passages, left, right), key=lambda p: p.left - p.left_end)
    return {
        "versions": [first, second],
        "score": round(min(counts) / (min(left.size, right.size) + SIZE_SMOOTHING), 4),
        "shares": [round(counts[0] / left.size, 4), round(counts[1] / right.size, 4)],
        "lines": [_count_lines(left, in_left), _count_lines(right, in_right)],
        "passage_count": len(passages),
        "passages": [
            [left.place(each.left, each.left_end), right.place(each.right, each.right_end)]
            for each in passages[:MOST_PASSAGES]
        ],
    }


def _passages(left: Code, right: Code) -> list[_Passage]:
    """Gives each run of one bot at most one partner in the other, in passages as long as can be."""
    ours, theirs = _shared_runs(left, right), _shared_runs(right, left)
    places = defaultdict(list)
    for place, run in theirs.items():
        places[run].append(place)

    def reach(start: int, place: int) -> int:
        runs = 0
        while start + runs in ours and ours[start + runs] == theirs.get(place + runs):
            runs += 1
        return runs

    found, done = [], 0
    for start, run in ours.items():
        if start < done:
            continue
        runs, place = max((reach(start, at), -at) for at in places[run][:_PLACES_TRIED])
        if runs:
            place, length, done = -place, runs + RUN - 1, start + runs
            found.append(_Passage(start, start + length, place, place + length))
            for taken in range(place, place + runs):
                del theirs[taken]
    return found


def _shared_runs(code: Code, other: Code) -> dict[int, int]:
    """Returns the hash of each run that the other bot has too, by where it starts."""
    starts = np.flatnonzero(
        code.is_significant & np.isin(code.hashes, other.hashes[other.is_significant])
    )
    return dict(zip(starts.tolist(), code.hashes[starts].tolist(), strict=True))


def _join_near(passages: list[_Passage], left: Code, right: Code) -> list[_Passage]:
    """Joins the passages that only a small edit parts, so that they are read as one."""
    joined = passages[:1]
    for each in passages[1:]:
        last = joined[-1]
        if (
            each.left - last.left_end <= _JOINED_GAP
            and -RUN < each.right - last.right_end <= _JOINED_GAP
            and left.file_at(each.left) == left.file_at(last.left)
            and right.file_at(each.right) == right.file_at(last.right)
        ):
            joined[-1] = _Passage(last.left, each.left_end, last.right, each.right_end)
        else:
            joined.append(each)
    return joined


def _count_lines(code: Code, matched: Flags) -> int:
    tokens = np.flatnonzero(matched & code.is_own)
    files = np.searchsorted(code.starts, tokens, side="right")
    return len(np.unique(files << 32 | code.lines[tokens]))


def _hashes(tokens: tuple[int, ...], length: int) -> Hashes:
    return np.asarray(hashed_kgrams(tokens, length), np.int64)


def _covered(starts: NDArray[np.intp], length: int, total: int) -> Flags:
    """Returns which of `total` tokens are in the runs of this length that start at `starts`."""
    covered = np.zeros(total + length, np.bool_)
    for offset in range(length):
        covered[starts + offset] = True
    return covered[:total]


def _joined(parts: Sequence[NDArray[Any]], kind: type[np.generic]) -> NDArray[Any]:
    return np.concatenate([np.empty(0, kind), *parts], dtype=kind)
