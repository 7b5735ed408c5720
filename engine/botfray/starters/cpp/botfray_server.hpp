// Starts the rules server as a child of the bot, and calls it through pipes.
#pragma once

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
#include <signal.h>
#include <unistd.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "json.hpp"

namespace botfray {

// The rules refused a call, or could not be reached.
struct RulesError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Reads a line of any length. Returns false at the end.
inline bool read_line(std::string& line, std::FILE* from = stdin) {
    line.clear();
    for (char part[4096]; std::fgets(part, sizeof part, from);) {
        line += part;
        if (line.back() == '\n') return true;
    }
    return false;
}

class RulesServer {
public:
    // It is never destroyed, since a bot's global states are freed through it as the program ends.
    static RulesServer& instance() {
        static RulesServer* const server = new RulesServer;
        return *server;
    }

    // These keep the bridge's lines until a call needs them, so a bot that makes none pays nothing.
    void begin_match(std::string line) {
        start_ = std::move(line);
        turn_.clear();
    }
    void begin_turn(std::string line) { turn_ = std::move(line); }

    // `arguments` are JSON values with commas between them.
    Json call(const char* name, const std::string& arguments = "") {
        if (!calls_) launch();
        for (std::string* unsent : {&start_, &turn_}) {
            const std::string line = std::exchange(*unsent, "");
            if (!line.empty()) request("message", line.substr(0, line.find('\n')));
        }
        return request(name, arguments);
    }

private:
    std::FILE* calls_ = nullptr;
    std::FILE* answers_ = nullptr;
    std::string start_, turn_;

    Json request(const char* name, const std::string& arguments) {
        std::fprintf(calls_, "[\"%s\"%s%s]\n", name, arguments.empty() ? "" : ",", arguments.c_str());
        std::string line;
        if (std::fflush(calls_) != 0 || !read_line(line, answers_)) {
            throw RulesError("The rules server has stopped. The bot's log may say why.");
        }
        Json answer = Json::parse(line.c_str());
        if (answer.has("error")) throw RulesError(answer["error"].text);
        return std::move(answer)["result"];
    }

    void launch() {
        const char* python = std::getenv("BOTFRAY_PYTHON");
        if (!python) throw RulesError("BOTFRAY_PYTHON is not set. Start the bot with a current Botfray.");
        int calls[2], answers[2];
        if (!open_pipe(calls) || !open_pipe(answers) || !spawn(python, calls[0], answers[1])) {
            throw RulesError("The rules server could not be started with " + std::string(python) + ".");
        }
        ::close(calls[0]);
        ::close(answers[1]);
        calls_ = fdopen(calls[1], "wb");
        answers_ = fdopen(answers[0], "rb");
    }

    // No child inherits a pipe's ends, so the server sees its input close when the bot exits.
#ifdef _WIN32
    static bool open_pipe(int ends[2]) { return _pipe(ends, 1 << 16, _O_BINARY | _O_NOINHERIT) == 0; }

    static bool spawn(const char*, int input, int output) {
        // A child gets this process's standard streams, so they are swapped for a moment.
        std::fflush(stdout);
        const int own_input = _dup(0), own_output = _dup(1);
        _dup2(input, 0);
        _dup2(output, 1);
        // The wide form also holds the letters that the code page lacks.
        const wchar_t* path = _wgetenv(L"BOTFRAY_PYTHON");
        const std::wstring quoted = L'"' + std::wstring(path) + L'"';
        const auto child = _wspawnl(_P_NOWAIT, path, quoted.c_str(), L"-P", L"-m", L"botfray.sdk.rules_server", nullptr);
        _dup2(own_input, 0);
        _dup2(own_output, 1);
        _close(own_input);
        _close(own_output);
        return child != -1;
    }
#else
    static bool open_pipe(int ends[2]) {
        return ::pipe(ends) == 0 && ::fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
               ::fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
    }

    static bool spawn(const char* python, int input, int output) {
        // A write to a server that has stopped then gives an error, and does not kill the bot.
        ::signal(SIGPIPE, SIG_IGN);
        const pid_t child = ::fork();
        if (child != 0) return child > 0;
        ::dup2(input, 0);
        ::dup2(output, 1);
        ::execl(python, python, "-P", "-m", "botfray.sdk.rules_server", static_cast<char*>(nullptr));
        std::perror(python);
        ::_exit(127);
    }
#endif
};

}  // namespace botfray
