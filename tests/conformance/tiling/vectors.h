// Reads vectors.tsv, whose rows were recorded from the vendor's open host tiling code (asc-devkit 0da921b9) on a CPU.
// A row makes a configuration and runs its calls on an arena of zeros:
//   SetX(arguments)   that setter; %xx in a string is one byte
//   Init(n), Cc(n)    GetTiling on the blob at offset n
//   Fill(v)           sets the whole arena to v
//   Copy(), New()     goes on with a copy, or with a new object
// The hex columns hold each blob's final bytes, in order of first use, without trailing fill bytes.
#ifndef TILING_VECTORS_H
#define TILING_VECTORS_H

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "test.h"

inline std::vector<std::string> Split(const std::string &text, char separator)
{
    std::vector<std::string> parts(1);
    for (char c : text) c == separator ? void(parts.emplace_back()) : parts.back().push_back(c);
    return parts;
}

inline std::string Unescape(const std::string &text)
{
    std::string bytes;
    for (size_t i = 0; i < text.size(); i += text[i] == '%' ? 3 : 1)
        bytes += text[i] == '%' ? char(std::stoi(text.substr(i + 1, 2), nullptr, 16)) : text[i];
    return bytes;
}

struct Call {
    std::string name, arguments;

    std::string Text() const { return Unescape(arguments); }
    // 0 for one that is left out.
    uint32_t Number(size_t index = 0) const
    {
        auto numbers = Split(arguments, ',');
        return index < numbers.size() ? std::stoul(numbers[index]) : 0;
    }
};

struct Row {
    int line;
    std::string soc, group, algConfig;
    uint32_t opType, reduceType;
    uint8_t dstType, srcType, commEngine;
    std::vector<Call> calls;
    std::string setterCodes, initCodes, ccCodes, initHex, ccHex;
    bool documented;
};

inline std::vector<Row> ReadRows()
{
    std::ifstream file(VECTORS);
    std::vector<Row> rows;
    std::string text;
    std::getline(file, text);
    for (int line = 2; std::getline(file, text); line++) {
        auto cells = Split(text, '\t');
        EXPECT_EQ(cells.size(), 15);
        auto word = [&](int column) { return uint32_t(std::stoul(cells[column])); };
        auto byte = [&](int column) { return uint8_t(word(column)); };
        std::vector<Call> calls;
        for (const auto &call : Split(cells[8], ' ')) {
            size_t open = call.find('(');
            calls.push_back({call.substr(0, open), call.substr(open + 1, call.size() - open - 2)});
        }
        rows.push_back({line, cells[0], Unescape(cells[1]), Unescape(cells[3]), word(2), word(4), byte(5), byte(6),
                        byte(7), calls, cells[9], cells[10], cells[11], cells[12], cells[13], cells[14] == "yes"});
    }
    EXPECT_EQ(rows.size(), 98);
    return rows;
}

#endif
