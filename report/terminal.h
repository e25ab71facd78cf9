// Text on a terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace runvow {

// Writes control characters as \xNN, so that a program's text cannot steer the terminal or forge
// lines.
std::string Printable(std::string_view text, bool keep_newlines = false);

// A failure shows in the file's error flag.
inline void WriteText(std::FILE* file, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), file);
}

}  // namespace runvow
