// A bot to start from. It plays any game: it likes to attack, dislikes passing, and is otherwise
// random. Your game's page on the site gives the rules and the observation's fields.
//
// Print what you like, and read it with: botfray play ... --logs
#include "botfray.hpp"

double value(const botfray::Json& detail) {
    if (!detail.has("kind")) return 1;
    const std::string& kind = detail["kind"].text;
    for (const char* word : {"ATTACK", "CAPTURE", "KILL", "SHOOT"}) {
        if (kind.find(word) != std::string::npos) return 2;
    }
    return kind == "KIND_PASS" || kind.starts_with("KIND_END_") ? 0.5 : 1;
}

struct MyBot : botfray::Bot {
    // Returns one of turn.legal_actions.
    botfray::Action act(botfray::Turn& turn) override {
        botfray::Action best = 0;
        double best_appeal = -1;
        for (botfray::Action action : turn.legal_actions) {
            double appeal = value(turn.detail(action)) + turn.random();
            if (appeal > best_appeal) {
                best = action;
                best_appeal = appeal;
            }
        }
        turn.note = "I chose: " + turn.describe(best);
        return best;
    }
};

int main() {
    MyBot bot;
    botfray::run(bot);
}
