// A plain opponent for Tactigonium's classic variant. It fields the strongest army, and spends its
// clock on the search in tactigonium_alpha_beta.hpp.
#include "tactigonium_alpha_beta.hpp"

#include <ctime>

#include "botfray.hpp"

using namespace tactigonium;

constexpr int DEALS = 12;
constexpr int REVIVE = 11;
constexpr double RESERVE = 0.3;  // seconds

struct AlphaBetaBot : botfray::Bot {
    std::vector<int> army;
    double increment = 0;

    void start(const botfray::Json& start) override {
        increment = start["limits"]["increment_ms"].number / 1000;
        army.clear();
    }

    botfray::Action place(botfray::Turn& turn) {
        if (army.empty()) {
            // Cards are placed from the back row forward, so the weakest five stay behind.
            army = {10, 9, 9, 8, 8, 7, 7, 6, 6, 5, 5, 4, 4, 3, 3};
            std::shuffle(army.begin(), army.begin() + 10, turn.rng);
            std::shuffle(army.begin() + 10, army.end(), turn.rng);
        }
        const int number = army.back();
        army.pop_back();
        return *std::ranges::find(turn.legal_actions, number, [](auto each) { return each / 100 % 100; });
    }

    botfray::Action act(botfray::Turn& turn) override {
        const auto& seen = turn.observation();
        const std::string& phase = seen["phase"].text;
        if (phase == "PHASE_LEADER") return turn.legal_actions[0];
        if (phase == "PHASE_PLACEMENT") return place(turn);
        if (phase == "PHASE_REVIVAL") {
            return std::ranges::max(turn.legal_actions, {}, [](auto each) {
                return each / 10000 == REVIVE ? each / 100 % 100 * 10 + depth_of(each % 100) : 0;
            });
        }
        State state;
        state.round = seen["round"].integer();
        state.active = turn.seat;
        std::vector<int> left(COPIES, COPIES + 11), unseen, actions;
        for (const auto& given : seen["cards"]) {
            Card& card = state.board[given["square"].integer()];
            card.seat = given["seat"].integer();
            card.number = given["must_be_bomb"].integer() ? 0 : given["number"].integer();
            card.shield_spent = given["shield_spent"].integer();
            card.cannot_be_bomb = given["cannot_be_bomb"].integer();
            if (card.seat != turn.seat && card.number != UNKNOWN) --left[card.number];
        }
        int best_fallen = 0;
        for (const auto& fallen : seen["infirmary"]) {
            const int number = fallen["number"].integer();
            if (fallen["seat"].integer() != turn.seat) --left[number];
            else if (number <= SENTINEL) best_fallen = std::max(best_fallen, number);
        }
        for (int number = 0; number <= GENERAL; ++number) unseen.insert(unseen.end(), left[number], number);
        for (int action : turn.legal_actions) {
            // The search knows nothing of revivals, so a rule of thumb turns the General up.
            if (action / 10000 == REVEAL_GENERAL && depth_of(action / 100 % 100) > 2 &&
                best_fallen >= (state.round < 80 ? SENTINEL : SCOUT)) {
                return action;
            }
            actions.push_back(action);
        }
        const double spare = turn.time_left() - RESERVE;
        const double seconds = std::min(spare / 4, increment + spare / (LAST_ROUND + 5 - state.round));
        const std::clock_t deadline = std::clock() + seconds * CLOCKS_PER_SEC;
        return best_action(state, unseen, actions, DEALS, turn.rng,
                           [&](long) { return std::clock() < deadline; });
    }
};

int main() {
    AlphaBetaBot bot;
    botfray::run(bot, false);
}
