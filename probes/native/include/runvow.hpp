// runvow.h for C++20, where a value's type says what kind it is.
//
//   RUNVOW_EVENT("bid", this, amount, bidder_name);
//   RUNVOW_GONE(this);
#ifndef RUNVOW_HPP_
#define RUNVOW_HPP_

#include <runvow.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace runvow::probe {

// Strings and `const char*` are text, and other pointers are objects. A Boolean is the text "true"
// or "false".
template <typename Argument>
runvow_value ToValue(Argument&& value) {
  using T = std::decay_t<Argument>;
  static_assert(!std::is_same_v<T, char*>,
                "this may be text or a buffer: write runvow_text(p) or runvow_object(p)");
  if constexpr (std::is_same_v<T, runvow_value>) {
    return value;
  } else if constexpr (std::is_same_v<T, bool>) {
    return runvow_text(value ? "true" : "false");
  } else if constexpr (std::is_unsigned_v<T>) {
    return runvow_uint(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return runvow_int(static_cast<int64_t>(value));
  } else if constexpr (std::is_same_v<T, const char*>) {
    return runvow_text(value);
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return runvow_object(value);
  } else {
    static_assert(std::is_convertible_v<const T&, std::string_view>,
                  "an event's value is an integer, a pointer or text");
    const std::string_view text = value;
    return runvow_bytes(text.data(), text.size());
  }
}

template <typename... Values>
void Emit(runvow_site& site, Values&&... values) {
  const std::array<runvow_value, sizeof...(Values)> converted = {ToValue(values)...};
  runvow_emit(&site, converted.data());
}

template <typename... Values>
std::integral_constant<uint32_t, sizeof...(Values)> Arity(const Values&...);

// Findings name the test while this lives.
class TestScope {
 public:
  explicit TestScope(const std::string& name) { runvow_test_begin(name.c_str()); }
  TestScope(const TestScope&) = delete;
  TestScope& operator=(const TestScope&) = delete;
  ~TestScope() { runvow_test_end(); }
};

}  // namespace runvow::probe

// The name must be a string literal.
#define RUNVOW_EVENT(name, ...)                                                           \
  do {                                                                                    \
    static runvow_site runvow_site_ = {                                                   \
        RUNVOW_NEW_SITE, "" name,  __FILE__,                                              \
        __func__,        __LINE__, decltype(::runvow::probe::Arity(__VA_ARGS__))::value}; \
    ::runvow::probe::Emit(runvow_site_ __VA_OPT__(, ) __VA_ARGS__);                       \
  } while (false)

#define RUNVOW_GONE(value) RUNVOW_EVENT("garbage", value)

#endif  // RUNVOW_HPP_
