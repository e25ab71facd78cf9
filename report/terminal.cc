#include "report/terminal.h"

#include <fmt/core.h>

namespace runvow {

std::string Printable(std::string_view text, bool keep_newlines) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    const bool starts_c1 =
        byte == 0xc2 && at + 1 < text.size() && static_cast<uint8_t>(text[at + 1]) < 0xa0;
    if (starts_c1) {
      out += fmt::format("\\xc2\\x{:02x}", static_cast<uint8_t>(text[++at]));
    } else if ((byte < ' ' && byte != '\t' && (byte != '\n' || !keep_newlines)) || byte == 0x7f) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += text[at];
    }
  }
  return out;
}

}  // namespace runvow
