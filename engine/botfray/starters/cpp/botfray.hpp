// Speaks to Botfray's stdio bridge. docs/languages.md describes it.
#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "botfray_state.hpp"
#include "json.hpp"

namespace botfray {

// Return this from act() to give up the match.
constexpr Action RESIGN = INT64_MIN;
// One more than the engine keeps, so that it notices the excess and says so in the log.
constexpr std::size_t MOST_MARKS_SENT = 301;

struct Turn {
    const Json& message;   // a Turn of bot.proto
    std::mt19937_64& rng;  // seeded for this seat: use only this, and your play can be repeated
    int seat;
    std::vector<Action> legal_actions = {};
    std::string note = {};  // shown beside this move in the viewer, to you alone
    std::vector<std::string> marks = {};  // as JSON
    const Json* params = nullptr;         // an object, if the bot has any

    const Json& observation() const { return message["observation"]; }
    const Json& events() const { return message["events"]; }
    double time_left() const { return message["time_left_ms"].number / 1000; }
    const std::string& describe(Action action) const { return described(action)["text"].text; }
    const Json& detail(Action action) const { return described(action)["detail"]; }
    // From 0 up to 1, and the same with every standard library.
    double random() { return (rng() >> 11) * 0x1p-53; }

    // A parameter of bot.toml, with the value that it has in this match.
    const Json& param(std::string_view name) const {
        if (params && params->has(name)) return (*params)[name];
        throw std::out_of_range("There is no parameter " + std::string(name) + ". Declare it in bot.toml.");
    }

    // The recent events, what this seat knows, and each legal action by its number.
    std::string text() const { return RulesServer::instance().call("turn_text").text; }

    // A whole state that agrees with all that this seat has seen. The rest is drawn at random.
    State sample_state() const { return State(RulesServer::instance().call("sample")); }

    // Plays `count` fresh samples to their ends with random actions, after `action` if it is given.
    Playouts playouts(std::int64_t count, std::optional<Action> action = std::nullopt) const {
        const std::string arguments = std::to_string(count) + "," + (action ? std::to_string(*action) : "null");
        return Playouts::from(RulesServer::instance().call("playouts", arguments));
    }

    // Draws on a square at this move, for you alone. `place` is its name or its number.
    void mark(std::string_view place, std::string_view label = "", std::string_view colour = "") {
        if (marks.size() >= MOST_MARKS_SENT) return;
        // The bridge cuts each text to 16 characters, which 64 bytes always hold.
        auto text = [](std::string_view whole) { return Json::quote(whole.substr(0, 64)); };
        marks.push_back("{\"place\":" + text(place) + ",\"label\":" + text(label) +
                        ",\"colour\":" + text(colour) + "}");
    }
    void mark(std::int64_t place, std::string_view label = "", std::string_view colour = "") {
        mark(std::to_string(place), label, colour);
    }

    const Json& described(Action action) const {
        for (std::size_t index = 0; index < legal_actions.size(); ++index) {
            if (legal_actions[index] == action) return message["described_actions"][index];
        }
        throw std::out_of_range("Action " + std::to_string(action) + " is not legal now.");
    }
};

struct Bot {
    virtual ~Bot() = default;
    virtual void start(const Json& /* a Start of bot.proto */) {}
    virtual Action act(Turn& turn) = 0;
    virtual void end(const Json& /* an End of bot.proto */) {}
};

// Plays the seat that this process was started for. Load your tables first: start-up has its own
// time budget. Without described actions, turns are smaller and quicker to read.
inline void run(Bot& bot, bool described_actions = true) {
    // Messages keep the real standard output, and the bot's own prints go to its log.
    std::fflush(stdout);
    std::FILE* bridge = fdopen(dup(1), "w");
    dup2(2, 1);
    auto send = [bridge](const std::string& kind, const std::string& fields) {
        std::fflush(stdout);
        std::fprintf(bridge, "{\"%s\":{%s}}\n", kind.c_str(), fields.c_str());
        std::fflush(bridge);
    };
    send("hello", described_actions ? "\"described_actions\":true" : "");

    std::mt19937_64 rng;
    int seat = 0;
    Json params;
    for (std::string line; read_line(line);) {
        const Json message = Json::parse(line.c_str());
        if (message.has("start")) {
            rng.seed(std::stoull(message["start"]["bot_seed"].text));
            seat = message["start"]["seat"].integer();
            params = message["start"].has("params") ? message["start"]["params"] : Json();
            RulesServer::instance().begin_match(line);
            bot.start(message["start"]);
        } else if (message.has("turn")) {
            Turn turn{message["turn"], rng, seat};
            turn.params = &params;
            RulesServer::instance().begin_turn(line);
            for (const Json& action : turn.message["legal_actions"]) {
                turn.legal_actions.push_back(action.integer());
            }
            const Action action = bot.act(turn);
            std::string marks;
            for (const std::string& mark : turn.marks) marks += (marks.empty() ? "" : ",") + mark;
            const std::string fields = "\"turn_id\":" + std::to_string(turn.message["id"].integer()) +
                                       ",\"note\":" + Json::quote(turn.note.substr(0, 4000)) +
                                       ",\"marks\":[" + marks + "]";
            if (action == RESIGN) send("resignation", fields);
            else send("move", fields + ",\"action\":" + std::to_string(action));
        } else if (message.has("end")) {
            bot.end(message["end"]);
        }
    }
}

}  // namespace botfray
