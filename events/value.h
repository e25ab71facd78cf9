// A value of an event, in one machine word.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace runvow {

// Spreads the bits of a word. Different seeds give independent results.
inline uint64_t Mix(uint64_t word, uint64_t seed = 0x9e3779b97f4a7c15) {
  const auto product = static_cast<unsigned __int128>(word ^ 0x2d358dccaa6c78a5) * seed;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// The same for the same bytes in every process and release.
uint64_t StableHash(std::string_view bytes);

// A value's identity is its text, and each text has exactly one encoding, so equal words are equal
// values. Text that no word can hold is an index into the table of whoever holds the value.
class Value {
 public:
  enum class Kind : uint8_t {
    kNone,       // No value.
    kInteger,    // 61 bits, spelled in decimal with no leading zero or plus sign.
    kHex,        // "0x" and 1 to 14 lower-case digits.
    kShortText,  // Any other text of up to 7 bytes.
    kObject,     // An address or handle from a probe.
    kBatchText,  // An index into Batch::texts.
    kPooled,     // An index into a monitor's ValuePool.
  };

  constexpr Value() = default;

  static constexpr bool FitsInteger(int64_t number) {
    return number >= -kIntegerBound && number < kIntegerBound;
  }
  static constexpr bool FitsObject(uint64_t address) { return address >> (64 - kKindBits) == 0; }

  static constexpr Value Integer(int64_t number) {
    return {Kind::kInteger, static_cast<uint64_t>(number)};
  }
  static constexpr Value Hex(uint64_t number, size_t digits) {
    return {Kind::kHex, number << 5 | digits};
  }
  // The first byte of the text is the lowest. It must be neither an integer nor hexadecimal.
  static constexpr Value ShortText(uint64_t bytes, size_t size) {
    return {Kind::kShortText, bytes << 5 | size};
  }
  static constexpr Value Object(uint64_t address) { return {Kind::kObject, address}; }
  static constexpr Value BatchText(uint64_t index) { return {Kind::kBatchText, index}; }
  static constexpr Value Pooled(uint64_t index) { return {Kind::kPooled, index}; }

  // The encoding of `text`, or no value if it needs a table.
  static Value Inline(std::string_view text);

  constexpr Kind kind() const { return static_cast<Kind>(word_ & ((1 << kKindBits) - 1)); }
  constexpr bool is_none() const { return word_ == 0; }
  constexpr bool is_integer() const { return kind() == Kind::kInteger; }
  constexpr uint64_t word() const { return word_; }
  constexpr int64_t integer() const { return static_cast<int64_t>(word_) >> kKindBits; }
  // The address of an object, or the index of a value that is kept in a table.
  constexpr uint64_t payload() const { return word_ >> kKindBits; }

  // Appends the text of a value that needs no table.
  void AppendTo(std::string& out) const;

  friend constexpr bool operator==(Value, Value) = default;
  template <typename H>
  friend H AbslHashValue(H state, Value value) {
    return H::combine(std::move(state), value.word_);
  }

 private:
  static constexpr int kKindBits = 3;
  static constexpr int64_t kIntegerBound = int64_t{1} << (63 - kKindBits);

  constexpr Value(Kind kind, uint64_t payload)
      : word_(payload << kKindBits | static_cast<uint64_t>(kind)) {}

  uint64_t word_ = 0;
};

inline constexpr Value kTrue = Value::ShortText('t' | 'r' << 8 | 'u' << 16 | 'e' << 24, 4);
inline constexpr Value kFalse =
    Value::ShortText('f' | 'a' << 8 | 'l' << 16 | 's' << 24 | uint64_t{'e'} << 32, 5);

}  // namespace runvow
