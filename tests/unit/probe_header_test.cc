#include <gtest/gtest.h>

#include <runvow.hpp>

namespace runvow::probe {
namespace {

TEST(ProbeHeader, TheTypeDecidesTheKind) {
  enum class Mode : uint8_t { kRead = 4 };
  const int object = 0;
  const std::string text("a\0b", 3);
  EXPECT_EQ(ToValue(-1).kind, RUNVOW_INTEGER);
  EXPECT_EQ(ToValue(Mode::kRead).bits, 4);
  EXPECT_EQ(ToValue(uint64_t{INT64_MAX}).kind, RUNVOW_INTEGER);
  EXPECT_EQ(ToValue(UINT64_MAX).kind, RUNVOW_LARGE);
  EXPECT_EQ(ToValue(&object).kind, RUNVOW_OBJECT);
  EXPECT_EQ(ToValue(&object).bits, reinterpret_cast<uintptr_t>(&object));
  for (const auto& [value, size] : {std::pair(ToValue("read"), 4),
                                    {ToValue(text), 3},
                                    {ToValue(text.c_str()), 1},
                                    {ToValue(false), 5}}) {
    EXPECT_EQ(value.kind, RUNVOW_TEXT);
    EXPECT_EQ(value.size, size);
  }
}

}  // namespace
}  // namespace runvow::probe
