#include "events/value.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "events/value_text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace runvow {
namespace {

constexpr std::string_view kDigits = "0123456789abcdef";

}  // namespace

uint64_t StableHash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Value Value::Inline(std::string_view text) {
  if (text.size() > kLongestInline) return {};
  std::array<char, kLongestInline + kTextPadding> padded{};
  std::ranges::copy(text, padded.begin());
  return InlinePadded(padded.data(), text.size());
}

void Value::AppendTo(std::string& out) const {
  const size_t size = payload() & 31;
  const uint64_t bits = payload() >> 5;
  switch (kind()) {
    case Kind::kInteger:
      absl::StrAppend(&out, integer());
      break;
    case Kind::kHex: {
      std::array<char, kLongestInline> text = {'0', 'x'};
      for (size_t i = 0; i < size; ++i) text[size + 1 - i] = kDigits[bits >> (4 * i) & 15];
      out.append(text.data(), size + 2);
      break;
    }
    case Kind::kShortText:
      for (size_t i = 0; i < size; ++i) out += static_cast<char>(bits >> (8 * i));
      break;
    case Kind::kObject:
      absl::StrAppend(&out, "0x", absl::Hex(payload()));
      break;
    default:
      break;
  }
}

}  // namespace runvow
