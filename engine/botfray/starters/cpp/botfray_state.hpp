// States to search on. docs/rules-in-any-language.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "botfray_server.hpp"

namespace botfray {

using Action = std::int64_t;

// A viewer is a seat, or one of these.
constexpr int SPECTATOR = -1, EVERYTHING = -2;

// How a match ended, by seat. The best rank is 1.
struct Outcome {
    std::vector<int> ranks, scores;
    std::string reason;
};

// The results of a batch of playouts. `points` and `scores` are means, by seat.
struct Playouts {
    std::int64_t count, decisions;
    std::vector<double> points, scores;

    static Playouts from(const Json& result) {
        return {result["count"].integer(), result["decisions"].integer(),
                result["points"].numbers<double>(), result["scores"].numbers<double>()};
    }
};

// A whole match in progress, which the rules server holds. Its destructor frees it.
class State {
public:
    explicit State(Json status) : number_(status["state"].integer()), status_(std::move(status)) {}
    State(State&& other) noexcept { swap(other); }
    State& operator=(State other) noexcept {
        swap(other);
        return *this;
    }
    ~State() {
        try {
            free();
        } catch (const RulesError&) {
            // The server has stopped, and its states have gone with it.
        }
    }

    // The seats that are due. There are none when the match is over.
    std::vector<int> to_act() const { return status()["to_act"].numbers<int>(); }

    // Empty for a seat that is not due.
    std::vector<Action> legal_actions(int seat) const {
        const Json& by_seat = status()["legal_actions"];
        if (static_cast<std::size_t>(seat) >= by_seat.size()) return {};
        return by_seat[seat].numbers<Action>();
    }

    std::optional<Outcome> outcome() const {
        if (!status().has("outcome")) return std::nullopt;
        const Json& ended = status()["outcome"];
        return Outcome{ended["ranks"].numbers<int>(), ended["scores"].numbers<int>(), ended["reason"].text};
    }

    // Plays the action, and then all forced ones. An illegal one throws and changes nothing.
    void apply(int seat, Action action) { status_ = call("apply", {seat, action}); }

    State clone() const { return State(call("clone")); }
    Json observe(int viewer) const { return call("observe", {viewer}); }
    std::string text(int viewer) const { return call("text", {viewer}).text; }
    std::string describe(int seat, Action action) const { return call("describe", {seat, action}).text; }
    Json detail(int seat, Action action) const { return call("detail", {seat, action}); }

    // Plays `count` clones to their ends with random actions.
    Playouts playouts(std::int64_t count) const {
        const std::string arguments = std::to_string(count) + ",null," + std::to_string(number_);
        return Playouts::from(RulesServer::instance().call("playouts", arguments));
    }

    void free() {
        if (!status_) return;
        status_.reset();
        call("free");
    }

private:
    std::int64_t number_ = 0;
    std::optional<Json> status_;  // empty once it is freed

    void swap(State& other) noexcept {
        std::swap(number_, other.number_);
        std::swap(status_, other.status_);
    }

    const Json& status() const {
        if (!status_) throw RulesError("This state has been freed.");
        return *status_;
    }

    Json call(const char* name, std::initializer_list<std::int64_t> numbers = {}) const {
        std::string arguments = std::to_string(number_);
        for (std::int64_t number : numbers) arguments.append(",").append(std::to_string(number));
        return RulesServer::instance().call(name, arguments);
    }
};

}  // namespace botfray
