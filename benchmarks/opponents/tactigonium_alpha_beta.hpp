// A port of Tactigonium's classic battle, and a plain alpha-beta search on it.
//
// The search deals the enemy's face-down cards at random, searches each deal as if all cards were
// face up, and plays the action with the best total. Below the root it leaves out the Leaders, the
// cards' effects and revivals.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>
#include <vector>

namespace tactigonium {

enum Number { UNKNOWN = -1, BOMB, SCOUT = 2, BOMBARDIER, DECOY, SENTINEL = 8, GENERAL = 10 };
enum Kind { MOVE = 3, DASH, SWAP, MANEUVER, SENTRY_SWAP, ATTACK, DIAGONAL_ATTACK, REVEAL_GENERAL };

constexpr int COPIES[] = {3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1};
constexpr int CLOSING_ROUNDS[] = {60, 80, 100};
constexpr int LAST_ROUND = 120;
constexpr int WIN = 10000;  // values are in hundredths of a point of strength

inline int depth_of(int square) { return std::min(square / 5, 8 - square / 5); }

struct Card {
    signed char seat = -1, number = UNKNOWN;
    bool shield_spent = false, cannot_be_bomb = false;
};

struct State {
    Card board[45];
    int round = 1, active = 0, winner = -1;
    bool is_over = false;

    bool can_enter(int origin, int target) const {
        const int depth = depth_of(target);
        return depth > 2 || round < CLOSING_ROUNDS[depth] || origin / 5 == target / 5;
    }

    // Lists the attacks first. Returns the count.
    int list(int* found, bool only_attacks) const {
        int count = 0, attacks = 0;
        for (int origin = 0; origin < 45; ++origin) {
            const Card card = board[origin];
            if (card.seat != active || card.number == BOMB) continue;
            for (int rows : {1, 0, -1}) {
                for (int columns : {-1, 0, 1}) {
                    auto next = [&](int square) {
                        const int row = square / 5 + rows, column = square % 5 + columns;
                        const bool is_inside = row >= 0 && row < 9 && column >= 0 && column < 5;
                        return is_inside && can_enter(origin, row * 5 + column) ? row * 5 + column : -1;
                    };
                    int target = next(origin);
                    if (target < 0 || target == origin) continue;
                    const Card other = board[target];
                    const bool is_straight = !rows || !columns;
                    if (other.seat == 1 - active && is_straight) {
                        found[count] = ATTACK * 10000 + origin * 100 + target;
                        std::swap(found[count++], found[attacks++]);
                    } else if (only_attacks) {
                        continue;
                    } else if (other.seat < 0 && is_straight) {
                        while (card.number == SCOUT && next(target) >= 0 && board[next(target)].seat < 0) {
                            target = next(target);
                        }
                        found[count++] = MOVE * 10000 + origin * 100 + target;
                    } else if (other.seat == active && other.number != BOMB && origin < target &&
                               other.number != card.number && can_enter(target, origin)) {
                        found[count++] = SWAP * 10000 + origin * 100 + target;
                    }
                }
            }
        }
        return count;
    }

    void play(int action) {
        const int kind = action / 10000;
        Card &card = board[action / 100 % 100], &other = board[action % 100];
        if (kind == ATTACK || kind == DIAGONAL_ATTACK) attack(card, other);
        else if (kind != REVEAL_GENERAL) std::swap(card, other);
        active = 1 - active;
        if (active == 0 && !is_over) end_round();
    }

    void attack(Card& card, Card& other) {
        if (other.number == DECOY && !other.shield_spent) {
            other.shield_spent = true;
        } else if (other.number == BOMB ? card.number == BOMBARDIER
                   : other.number == card.number ? card.number == SENTINEL
                                                 : card.number > other.number) {
            other = card, card = {};
        } else if (other.number == BOMB || other.number == card.number) {
            if (card.number == GENERAL) is_over = true, winner = 1 - active;
            card = other = {};
        } else {
            card = {};
        }
    }

    void end_round() {
        bool has_lost_general[2] = {};
        for (int depth = 0; depth < 3; ++depth) {
            if (round != CLOSING_ROUNDS[depth]) continue;
            for (int square = 0; square < 45; ++square) {
                if (depth_of(square) != depth) continue;
                if (board[square].number == GENERAL) has_lost_general[board[square].seat] = true;
                board[square] = {};
            }
        }
        if (has_lost_general[0] != has_lost_general[1]) {
            is_over = true, winner = has_lost_general[0];
        } else if (has_lost_general[0] || round == LAST_ROUND) {
            int lead = 0;
            for (const Card& card : board) lead += card.seat < 0 ? 0 : card.seat ? -card.number : card.number;
            is_over = true, winner = lead ? lead < 0 : -1;
        }
        ++round;
    }
};

struct AlphaBeta {
    long nodes = 0;
    int worth[11][9];  // by number, and by row from the seat's own back row

    // A card is worth its number, less a share that grows as its row's closing nears.
    explicit AlphaBeta(int round) {
        for (int number = 0; number <= GENERAL; ++number) {
            for (int row = 0; row < 9; ++row) {
                double exposure = 0;
                for (int depth = std::min(row, 8 - row); depth < 3; ++depth) {
                    exposure += 3.0 / (std::max(0, CLOSING_ROUNDS[depth] - round) + 6);
                }
                const int stake = number == GENERAL ? 40 : number;
                worth[number][row] = 100 * (number - stake * exposure) + 10 * std::min(row, 5);
            }
        }
    }

    int evaluate(const State& state) const {
        int lead = 0;
        for (int square = 0; square < 45; ++square) {
            const Card card = state.board[square];
            if (card.seat == 0) lead += worth[card.number][square / 5];
            if (card.seat == 1) lead -= worth[card.number][8 - square / 5];
        }
        if (state.is_over && state.winner >= 0) lead += state.winner ? -WIN : WIN;
        return state.active ? -lead : lead;
    }

    // From depth 0 down, only attacks are searched.
    int search(const State& state, int depth, int alpha, int beta) {
        ++nodes;
        if (state.is_over || depth <= -2) return evaluate(state);
        if (depth <= 0 && (alpha = std::max(alpha, evaluate(state))) >= beta) return alpha;
        int actions[160];
        const int count = state.list(actions, depth <= 0);
        if (!count && depth > 0) return evaluate(state);
        for (int index = 0; index < count && alpha < beta; ++index) {
            State next = state;
            next.play(actions[index]);
            alpha = std::max(alpha, -search(next, depth - 1, -beta, -alpha));
        }
        return alpha;
    }
};

// Numbers the enemy's face-down cards from `unseen`. The General is always dealt, and strong cards
// are likelier than weak ones, since few armies leave them out.
inline State deal(State state, std::vector<int> unseen, std::mt19937_64& rng) {
    std::vector<Card*> hidden;
    for (Card& card : state.board) {
        if (card.seat >= 0 && card.number == UNKNOWN) hidden.push_back(&card);
    }
    std::ranges::shuffle(hidden, rng);
    std::vector<std::pair<int, int>> ranked;
    for (int number : unseen) ranked.push_back({number == GENERAL ? 99 : number + rng() % 5, number});
    std::ranges::sort(ranked, std::greater());
    for (Card* card : hidden) {
        auto fit = std::ranges::find_if(
            ranked, [&](auto each) { return each.second != BOMB || !card->cannot_be_bomb; });
        card->number = fit == ranked.end() ? 1 : fit->second;
        if (fit != ranked.end()) ranked.erase(fit);
    }
    return state;
}

// Searches `deals` deals one ply deeper each time, for as long as `has_time(nodes)` allows.
inline int best_action(const State& seen, const std::vector<int>& unseen, std::vector<int> actions,
                       int deals, std::mt19937_64& rng, auto has_time) {
    // A few deals can all miss the one card that would cost the match.
    auto risks_general = [&](int action) {
        const Card card = seen.board[action / 100 % 100], other = seen.board[action % 100];
        const bool attacks = action / 10000 == ATTACK || action / 10000 == DIAGONAL_ATTACK;
        return attacks && card.number == GENERAL && other.number == UNKNOWN &&
               (!other.cannot_be_bomb || std::ranges::count(unseen, GENERAL));
    };
    if (!std::ranges::all_of(actions, risks_general)) std::erase_if(actions, risks_general);
    std::ranges::shuffle(actions, rng);
    std::vector<State> worlds;
    for (int count = 0; count < deals; ++count) worlds.push_back(deal(seen, unseen, rng));
    AlphaBeta searcher(seen.round);
    int best = actions[0];
    for (int depth = 0; depth < 12; ++depth) {
        std::vector<long> totals;
        for (int action : actions) {
            long total = 0;
            for (State world : worlds) {
                if (depth && !has_time(searcher.nodes)) return best;
                world.play(action);
                // The first term prefers a gain now to the same gain later.
                total -= searcher.evaluate(world) + 20 * searcher.search(world, depth, -2 * WIN, 2 * WIN);
            }
            totals.push_back(total);
        }
        best = actions[std::ranges::max_element(totals) - totals.begin()];
    }
    return best;
}

}  // namespace tactigonium
