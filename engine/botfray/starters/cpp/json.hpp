// As much JSON as the stdio bridge writes: no spaces, and \u only for control characters.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace botfray {

struct Json {
    double number = 0;              // true is 1
    std::string text;               // enums are their names
    std::vector<Json> items;        // of a list, or the values of an object
    std::vector<std::string> keys;  // of an object

    std::int64_t integer() const { return static_cast<std::int64_t>(number); }
    bool flag() const { return number != 0; }
    std::size_t size() const { return items.size(); }
    auto begin() const { return items.begin(); }
    auto end() const { return items.end(); }
    bool has(std::string_view key) const { return find(key) < keys.size(); }

    const Json& operator[](std::size_t index) const& { return items.at(index); }
    const Json& operator[](std::string_view key) const& { return items[required(key)]; }
    // A temporary gives its part away, so that a loop over state.observe(0)["cards"] is safe.
    Json operator[](std::size_t index) && { return std::move(items.at(index)); }
    Json operator[](std::string_view key) && { return std::move(items[required(key)]); }

    template <typename Number>
    std::vector<Number> numbers() const {
        std::vector<Number> list;
        for (const Json& item : items) list.push_back(static_cast<Number>(item.number));
        return list;
    }

    static Json parse(const char* source) { return read(source); }

    static std::string quote(std::string_view text) {
        std::string quoted = "\"";
        for (unsigned char letter : text) {
            char escape[8];
            if (letter >= ' ' && letter != '"' && letter != '\\') quoted += letter;
            else quoted.append(escape, std::snprintf(escape, sizeof escape, "\\u%04x", letter));
        }
        return quoted + '"';
    }

private:
    std::size_t find(std::string_view key) const {
        std::size_t index = 0;
        while (index < keys.size() && keys[index] != key) ++index;
        return index;
    }

    std::size_t required(std::string_view key) const {
        const std::size_t index = find(key);
        if (index == keys.size()) throw std::out_of_range("There is no field " + std::string(key));
        return index;
    }

    static Json read(const char*& at) {
        Json value;
        if (*at == '{' || *at == '[') {
            const bool is_object = *at++ == '{';
            while (*at != '}' && *at != ']') {
                if (is_object) {
                    value.keys.push_back(read_text(at));
                    ++at;  // the colon
                }
                value.items.push_back(read(at));
                if (*at == ',') ++at;
            }
            ++at;
        } else if (*at == '"') {
            value.text = read_text(at);
        } else if (*at == 't' || *at == 'f' || *at == 'n') {
            value.number = *at == 't';
            at += *at == 'f' ? 5 : 4;
        } else {
            char* after;
            value.number = std::strtod(at, &after);
            if (after == at) throw std::runtime_error("That line is not from the stdio bridge.");
            at = after;
        }
        return value;
    }

    static std::string read_text(const char*& at) {
        std::string text;
        for (++at; *at && *at != '"'; ++at) {
            if (*at != '\\') {
                text += *at;
            } else if (*++at == 'u') {
                text += static_cast<char>(std::stoi(std::string(at + 1, 4), nullptr, 16));
                at += 4;
            } else {
                const std::size_t index = std::string_view("bfnrt").find(*at);
                text += index == std::string_view::npos ? *at : "\b\f\n\r\t"[index];
            }
        }
        if (*at) ++at;
        return text;
    }
};

}  // namespace botfray
