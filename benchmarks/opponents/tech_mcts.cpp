// A plain opponent for Tech's duel with the stock pack: simultaneous-move Monte Carlo tree search
// (decoupled UCT) on its own port of the rules. Its playouts favour captures and Swordsmen.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>

#include "botfray.hpp"

constexpr int ITERATIONS = 4000;
constexpr double EXPLORATION = 0.3;

enum Unit { NONE, SWORDSMAN, ARCHER, SHIELD };
enum Kind { PICK = 1, RELOCATE, DEPLOY, MOVE, CAPTURE, STACK, KILL, PASS };
enum Phase { PICKING, RELOCATION, ACTION, BONUS, OVER };

constexpr int VALUES[] = {0, 2, 3, 1};
constexpr int BEATS[] = {NONE, SHIELD, SWORDSMAN, ARCHER};
constexpr int LINES[8][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6},
                             {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}};

int pack(int kind, int what, int origin, int target) {
    return kind * 100000 + what * 10000 + origin * 100 + target;
}

struct Piece {
    int seat = -1, unit = NONE, height = 0;
};

struct Player {
    int supply[4] = {};
    int banked = 0;  // points and prisoners
    int stack_record = 0, scored_lines = 0, beaten_unit = NONE, lost_square = -1;
    bool has_bonus = false;
};

struct State {
    Piece board[9];
    Player players[2];
    int phase = PICKING, round = 1, rounds = 10, attempt = 1;
    int due = 0;  // a bit for each seat that has yet to go in this phase
    bool anyone_acted = false;

    int mover() const { return due == 3 ? (round - 1) % 2 : due / 2; }
    bool is_due(int seat) const { return phase == PICKING ? due >> seat & 1 : seat == mover(); }

    void list(int seat, std::vector<int>& found) const {
        found.clear();
        const Player& player = players[seat];
        for (int square = 0; square < 9; ++square) {
            if (board[square].unit) continue;
            if (phase == RELOCATION) {
                if (square != player.lost_square) {
                    found.push_back(pack(RELOCATE, player.beaten_unit, 0, square));
                }
                continue;
            }
            for (int unit : {SWORDSMAN, ARCHER, SHIELD}) {
                if (player.supply[unit]) {
                    found.push_back(pack(phase == PICKING ? PICK : DEPLOY, unit, 0, square));
                }
            }
        }
        if (phase < ACTION) return;
        for (int origin = 0; origin < 9; ++origin) {
            if (board[origin].seat == seat) list_from(origin, found);
        }
        if (found.empty()) found.push_back(pack(PASS, 0, 0, 0));
    }

    void list_from(int origin, std::vector<int>& found) const {
        const Piece& piece = board[origin];
        for (int target = 0; target < 9; ++target) {
            const Piece& other = board[target];
            const bool falls = other.seat == 1 - piece.seat && other.height == 1 &&
                               (other.unit == piece.unit || other.unit == BEATS[piece.unit]);
            if (piece.unit == ARCHER) {
                if (falls) found.push_back(pack(KILL, 0, origin, target));
                continue;
            }
            const int steps =
                std::max(std::abs(origin / 3 - target / 3), std::abs(origin % 3 - target % 3));
            if (steps != 1) continue;
            const bool stacks =
                other.seat == piece.seat && piece.unit == SHIELD && other.unit == SHIELD;
            for (int count = 1; count <= piece.height; ++count) {
                if (!other.unit) found.push_back(pack(MOVE, count, origin, target));
                else if (falls) found.push_back(pack(CAPTURE, count, origin, target));
                else if (stacks && count + other.height <= 3) {
                    found.push_back(pack(STACK, count, origin, target));
                }
            }
        }
    }

    // Returns how far a capture or a kill moves the score, or a little for placing a unit.
    int appeal(int action) const {
        const int kind = action / 100000, value = VALUES[board[action % 100].unit];
        if (kind <= DEPLOY) return action / 10000 % 10 == SWORDSMAN ? 2 : 1;
        return kind == CAPTURE ? 2 * value : kind == KILL ? value : 0;
    }

    // `actions` has one for each seat that is due, and 0 for the other.
    void play(std::array<int, 2> actions) {
        if (phase == PICKING) return show_picks(actions);
        const int seat = mover();
        carry_out(seat, actions[seat]);
        due &= ~(1 << seat);
        if (phase == RELOCATION) players[seat].beaten_unit = NONE;
        if (phase == BONUS) players[seat].has_bonus = false;
        if (phase == ACTION && actions[seat] / 100000 != PASS) anyone_acted = true;
        advance();
    }

    void show_picks(std::array<int, 2> picks) {
        if (due == 3 && picks[0] % 100 == picks[1] % 100) {
            const int units[] = {picks[0] / 10000 % 10, picks[1] / 10000 % 10};
            if (units[0] == units[1]) {
                if (++attempt <= 3) return;
                players[0].has_bonus = players[1].has_bonus = true;
            } else {
                const int loser = BEATS[units[0]] == units[1];
                carry_out(1 - loser, picks[1 - loser]);
                players[loser].beaten_unit = units[loser];
                players[loser].lost_square = picks[loser] % 100;
            }
        } else {
            for (int seat : {0, 1}) {
                if (picks[seat]) carry_out(seat, picks[seat]);
            }
        }
        due = 0;
        advance();
    }

    bool has_room() const {
        return std::any_of(board, board + 9, [](const Piece& piece) { return !piece.unit; });
    }

    // Goes on to the next decision.
    void advance() {
        while (!due && phase != OVER) {
            if (phase == PICKING) {
                phase = RELOCATION;
                for (int seat : {0, 1}) {
                    Player& player = players[seat];
                    if (player.beaten_unit && has_room()) due |= 1 << seat;
                    else if (player.beaten_unit) player.beaten_unit = NONE, player.has_bonus = true;
                }
            } else if (phase == RELOCATION) {
                phase = ACTION, due = 3;
            } else if (phase == ACTION) {
                phase = anyone_acted ? BONUS : OVER;
                due = players[0].has_bonus + 2 * players[1].has_bonus;
            } else if (round == rounds) {
                phase = OVER;
            } else {
                ++round, phase = PICKING, attempt = 1, anyone_acted = false;
                for (int seat : {0, 1}) {
                    const int* supply = players[seat].supply;
                    if (has_room() && supply[1] + supply[2] + supply[3]) due |= 1 << seat;
                    else players[seat].has_bonus = true;
                }
            }
        }
    }

    void carry_out(int seat, int action) {
        const int kind = action / 100000, what = action / 10000 % 10;
        const int origin = action / 100 % 100, target = action % 100;
        Player& player = players[seat];
        if (kind == PASS) return;
        if (kind == KILL) {
            board[target] = {};
            return;
        }
        if (kind <= DEPLOY) {
            --player.supply[what];
            board[target] = {seat, what, 1};
        } else {
            if (kind == CAPTURE) player.banked += VALUES[board[target].unit];
            const int below = kind == STACK ? board[target].height : 0;
            board[target] = {seat, board[origin].unit, what + below};
            if (!(board[origin].height -= what)) board[origin] = {};
        }
        if (kind == STACK) {
            int full = 0;
            for (const Piece& piece : board) full += piece.seat == seat && piece.height == 3;
            if (full > player.stack_record) ++player.stack_record, player.banked += 4;
            return;
        }
        for (int line = 0; line < 8; ++line) {
            const auto [a, b, c] = LINES[line];
            if (board[a].seat == seat && board[b].seat == seat && board[c].seat == seat &&
                !(player.scored_lines >> line & 1)) {
                player.scored_lines |= 1 << line;
                player.banked += 3;
            }
        }
    }

    // Returns how well seat 0 did, from 0 to 1. The lead tells more than the win alone would.
    double result() const {
        int lead = players[0].banked - players[1].banked, units = 0;
        for (const Piece& piece : board) {
            const int height = piece.seat ? -piece.height : piece.height;
            lead += height * VALUES[piece.unit];
            units += height;
        }
        const double edge = lead ? lead : 0.5 * std::clamp(units, -1, 1);
        return 0.5 + 0.5 * std::tanh(edge / 10);
    }
};

int index_of(const std::string& name, std::initializer_list<const char*> endings) {
    int index = 0;
    for (const char* ending : endings) {
        if (name.ends_with(ending)) return index;
        ++index;
    }
    throw std::runtime_error("Unknown name " + name);
}

int unit_of(const botfray::Json& name) {
    return index_of(name.text, {"UNSPECIFIED", "SWORDSMAN", "ARCHER", "SHIELD"});
}

State state_from(const botfray::Json& seen) {
    State state;
    state.phase = index_of(seen["phase"].text, {"PICK", "RELOCATION", "ACTION", "BONUS"});
    state.round = seen["round"].integer();
    state.rounds = seen["rounds"].integer();
    state.attempt = seen["attempt"].integer();
    state.anyone_acted = seen["anyone_acted"].integer();
    for (const auto& seat : seen["queue"]) state.due |= 1 << seat.integer();
    for (const auto& piece : seen["pieces"]) {
        state.board[piece["square"].integer()] = {
            int(piece["seat"].integer()), unit_of(piece["unit"]), int(piece["height"].integer())};
    }
    for (int seat : {0, 1}) {
        const auto& given = seen["players"][seat];
        Player& player = state.players[seat];
        player.banked = given["points"].integer();
        int unit = SWORDSMAN;
        for (const char* name : {"swordsmen", "archers", "shields"}) {
            player.supply[unit] = given["supply"][name].integer();
            player.banked += VALUES[unit++] * given["prisoners"][name].integer();
        }
        player.stack_record = given["stack_record"].integer();
        player.beaten_unit = unit_of(given["beaten_unit"]);
        if (given.has("lost_square")) player.lost_square = given["lost_square"].integer();
        player.has_bonus = given["has_bonus"].integer();
        for (const auto& scored : given["scored_lines"]) {
            const auto& squares = scored["squares"];
            for (int line = 0; line < 8; ++line) {
                if (LINES[line][0] == squares[0].integer() && LINES[line][1] == squares[1].integer()) {
                    player.scored_lines |= 1 << line;
                }
            }
        }
    }
    return state;
}

struct Arm {
    int action, visits = 0;
    double total = 0;
};

struct Node {
    int visits = 0;
    std::vector<Arm> arms[2];  // by seat
    std::map<std::array<int, 2>, std::unique_ptr<Node>> children;
};

struct MctsBot : botfray::Bot {
    std::vector<int> listed;

    double play_out(State& state, std::mt19937_64& rng) {
        while (state.phase != OVER) {
            std::array<int, 2> actions = {};
            for (int seat : {0, 1}) {
                if (!state.is_due(seat)) continue;
                state.list(seat, listed);
                actions[seat] = listed[rng() % listed.size()];
                if (rng() % 10 == 0) continue;
                int most = 0;
                for (int action : listed) {
                    const int gain = 8 * state.appeal(action) + rng() % 12;
                    if (gain > most) most = gain, actions[seat] = action;
                }
            }
            state.play(actions);
        }
        return state.result();
    }

    // The noise breaks ties, or both seats would try their picks in step.
    static Arm& select(std::vector<Arm>& arms, int visits, std::mt19937_64& rng) {
        const double log_visits = std::log(visits + 1);
        Arm* best = nullptr;
        double best_bound = -1;
        for (Arm& arm : arms) {
            double bound = 1e-6 * (rng() % 1000);
            if (!arm.visits) bound += 100;
            else bound += arm.total / arm.visits + EXPLORATION * std::sqrt(log_visits / arm.visits);
            if (bound > best_bound) best = &arm, best_bound = bound;
        }
        return *best;
    }

    double descend(Node& node, State& state, std::mt19937_64& rng) {
        if (state.phase == OVER) return state.result();
        Arm* chosen[2] = {};
        std::array<int, 2> actions = {};
        for (int seat : {0, 1}) {
            if (!state.is_due(seat)) continue;
            if (node.arms[seat].empty()) {
                state.list(seat, listed);
                for (int action : listed) node.arms[seat].push_back({action});
            }
            chosen[seat] = &select(node.arms[seat], node.visits, rng);
            actions[seat] = chosen[seat]->action;
        }
        state.play(actions);
        auto& child = node.children[actions];
        const double result = child ? descend(*child, state, rng) : play_out(state, rng);
        if (!child) child = std::make_unique<Node>();
        ++node.visits;
        for (int seat : {0, 1}) {
            if (chosen[seat]) ++chosen[seat]->visits, chosen[seat]->total += seat ? 1 - result : result;
        }
        return result;
    }

    botfray::Action act(botfray::Turn& turn) override {
        const State start = state_from(turn.observation());
        start.list(turn.seat, listed);
        if (!std::ranges::is_permutation(listed, turn.legal_actions)) {
            throw std::runtime_error("The port's actions are not the referee's.");
        }
        Node root;
        for (int iteration = 0; iteration < ITERATIONS; ++iteration) {
            State state = start;
            descend(root, state, turn.rng);
        }
        return std::ranges::max(root.arms[turn.seat], {}, &Arm::visits).action;
    }
};

int main() {
    MctsBot bot;
    botfray::run(bot, false);
}
