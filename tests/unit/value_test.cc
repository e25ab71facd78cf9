#include "events/value.h"

#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "events/batch.h"
#include "events/value_text.h"
#include "events/vocabulary.h"

namespace runvow {
namespace {

Value::Kind ExpectedKind(const std::string& text) {
  static const std::regex kInteger("0|-?[1-9][0-9]{0,18}");
  static const std::regex kHex("0x[0-9a-f]{1,14}");
  if (std::regex_match(text, kInteger) && std::abs(std::stold(text) + 0.5L) < 0x1p60L) {
    return Value::Kind::kInteger;
  }
  if (std::regex_match(text, kHex)) return Value::Kind::kHex;
  return text.size() < 8 ? Value::Kind::kShortText : Value::Kind::kBatchText;
}

TEST(Value, EachTextHasOneEncodingThatSpellsItAgain) {
  std::mt19937 random(1);
  const std::vector<std::string> alphabets = {
      "0123456789", "0123456789abcdef", "019-afgx/:`F \xb0\xff", {'0', '\0'}};
  for (int round = 0; round < 30000; ++round) {
    const std::string& alphabet = alphabets[random() % alphabets.size()];
    std::string text = std::vector<std::string>{"", "", "-", "0x"}[random() % 4];
    for (size_t size = random() % 21; size > 0; --size) {
      text += alphabet[random() % alphabet.size()];
    }
    Batch batch;
    const Value value = batch.EncodeText(text);
    std::string spelled;
    batch.AppendSpelling(value, spelled);
    ASSERT_EQ(spelled, text);
    ASSERT_EQ(value.kind(), ExpectedKind(text)) << text;
    ASSERT_EQ(InlinePadded((text + std::string(kTextPadding, '7')).data(), text.size()),
              Value::Inline(text))
        << text;
  }
}

TEST(Value, AnIntegerEqualsItsText) {
  for (const int64_t number : {int64_t{0}, int64_t{-1}, (int64_t{1} << 60) - 1, int64_t{1} << 60,
                               -(int64_t{1} << 60), INT64_MIN, INT64_MAX}) {
    Batch batch;
    EXPECT_EQ(batch.Fingerprint(batch.EncodeInteger(number)),
              batch.Fingerprint(batch.EncodeText(std::to_string(number))));
  }
  EXPECT_EQ(Value::Inline("true"), kTrue);
  EXPECT_EQ(Value::Inline("false"), kFalse);
}

TEST(Vocabulary, IgnoresCaseUnlessItTellsEventsApart) {
  Vocabulary vocabulary;
  for (const char* name : {"send", "ack", "Ack"}) vocabulary.Add({name, 1});
  EXPECT_EQ(vocabulary.Find("SEND")->name, "send");
  EXPECT_EQ(vocabulary.Find("Ack")->name, "Ack");
  EXPECT_EQ(vocabulary.Find("ACK"), nullptr);
  EXPECT_EQ(vocabulary.Suggest("sent"), "send");
  EXPECT_EQ(vocabulary.Suggest("sned"), "send");
  EXPECT_EQ(vocabulary.Suggest("login"), "");
}

}  // namespace
}  // namespace runvow
