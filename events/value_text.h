// Reads a value from its text, eight bytes at a time. Ids differ in length at random, so a loop
// over their characters would spend its time on mispredicted branches.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "events/value.h"

namespace runvow {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kLongestInline = 20;  // A sign and 19 digits.
inline constexpr size_t kTextPadding = 16;

// The first `size` of 16 readable bytes, and zeros for the rest.
inline std::array<uint64_t, 2> LoadBytes(const char* text, size_t size) {
  static constexpr std::array<int64_t, 4> kWindow = {-1, -1, 0, 0};
  std::array<uint64_t, 2> words;
  std::array<uint64_t, 2> masks;
  std::memcpy(words.data(), text, sizeof words);
  std::memcpy(masks.data(), reinterpret_cast<const char*>(kWindow.data()) + sizeof masks - size,
              sizeof masks);
  return {words[0] & masks[0], words[1] & masks[1]};
}

namespace value_text {

constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr uint64_t kHighBits = 0x80 * kEachByte;

// 1 to 8 characters, each XORed with '0', and with zeros in front.
inline uint64_t LoadDigits(const char* text, size_t size) {
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return (word ^ '0' * kEachByte) << (64 - 8 * size);
}

// The high bit of each byte that is in the range. Bytes must be below 0x80.
inline uint64_t InRange(uint64_t word, char least, char greatest) {
  return (word + (0x80 - least) * kEachByte) & ~(word + (0x7f - greatest) * kEachByte) & kHighBits;
}

inline bool IsDecimal(uint64_t word) {
  return (((word + (0x7f - 9) * kEachByte) | word) & kHighBits) == 0;
}
inline bool IsHex(uint64_t word) {
  return ((InRange(word, 0, 9) | InRange(word, 'a' ^ '0', 'f' ^ '0')) & ~word) == kHighBits;
}

// Each byte holds a digit's value, the most significant one lowest.
template <uint64_t kBase>
uint64_t Combine(uint64_t digits) {
  const uint64_t pairs = (digits * (kBase << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
  const uint64_t quads = (pairs * (kBase * kBase << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
  return (quads * (kBase * kBase * kBase * kBase << 32 | 1)) >> 32;
}

inline uint64_t Hex(uint64_t word) {
  return Combine<16>((word & 0x0f * kEachByte) + 9 * (word >> 6 & kEachByte));
}

[[gnu::always_inline]] inline Value ReadHex(const char* digits, size_t size) {
  const size_t front = size > 8 ? size - 8 : 0;
  const uint64_t high = front > 0 ? LoadDigits(digits, front) : 0;
  const uint64_t low = LoadDigits(digits + front, size - front);
  return IsHex(high) && IsHex(low) ? Value::Hex(Hex(high) << 32 | Hex(low), size) : Value();
}

// Its first digit is not 0.
[[gnu::noinline]] inline Value ReadInteger(const char* text, size_t size) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text, text + size, number);
  return error == std::errc() && end == text + size && Value::FitsInteger(number)
             ? Value::Integer(number)
             : Value();
}

}  // namespace value_text

// Value::Inline(), for text after which kTextPadding bytes are readable.
[[gnu::always_inline]] inline Value InlinePadded(const char* text, size_t size) {
  if (size - 1 < 8) {
    const uint64_t word = value_text::LoadDigits(text, size);
    if (value_text::IsDecimal(word) && (text[0] != '0' || size == 1)) [[likely]] {
      return Value::Integer(static_cast<int64_t>(value_text::Combine<10>(word)));
    }
  }
  Value number;
  if (const char lead = text[text[0] == '-' ? 1 : 0]; lead >= '1' && lead <= '9') {
    number = value_text::ReadInteger(text, size);
  } else if (size >= 3 && size <= 16 && text[0] == '0' && text[1] == 'x') {
    number = value_text::ReadHex(text + 2, size - 2);
  }
  return number.is_none() && size < 8 ? Value::ShortText(LoadBytes(text, size)[0], size) : number;
}

}  // namespace runvow
