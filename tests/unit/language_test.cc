#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "language/spec.h"
#include "report/explain.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string ErrorOf(const std::string& text) {
  return std::string(Compile({{"p.qea", text}}).status().message());
}

TEST(Language, AnErrorUnderlinesItsPlaceAndHints) {
  EXPECT_EQ(ErrorOf("qea(P) {\r\n\tForall(f)\r\n\taccept skip(Open) { close(f) -> Opne }\r\n}"),
            "p.qea:3:34: error: this property has no state 'Opne'\n"
            "   accept skip(Open) { close(f) -> Opne }\n"
            "                                   ^~~~\n"
            "  hint: did you mean 'Open'?");
}

TEST(Language, Errors) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1:1: error: expected 'qea', but found the end of the file"},
      {"qea(P) { forall(x) }", "1:10: error: expected a state, but found 'forall'"},
      {"qea(P) { Forall(x, x) }", "1:20: error: 'x' is declared twice"},
      {"qea(P) { Forall(x) Where(x != y) Forall(y) }",
       "1:31: error: 'y' is not quantified before this Where"},
      {"qea(P) { skip(A) }", "1:5: error: this property names no event"},
      {"qea(P) { skip(Failure) }", "1:15: error: the state 'Failure' is built in"},
      {"qea(P) { skip(A) { a(n) -> A  a -> A } }",
       "1:31: error: 'a' has 0 values here, but 1 before"},
      {"qea(P) { skip(A) { a(n) if [ n && n ] -> A } }", "1:32: error: unexpected character"},
      {"qea(P) { skip(A) { a(n) if [ 1 < n < 3 ] -> A } }",
       "1:36: error: comparisons do not chain"},
      {"qea(P) { skip(A) { a(n) -> A do [ s.add(n) ] } }",
       "1:36: error: expected '=', but found '.'"},
      {"qea(P) { Set(s) skip(A) { a(n) -> A do [ s.push(n) ] } }",
       "1:44: error: expected a method of this collection"},
      {"qea(P) { Forall(x) skip(A) { a(x) -> A do [ x = 1 ] } }",
       "1:45: error: the quantified variable 'x' cannot be changed"},
      {"qea(P) { Forall(x) skip(A) { garbage(x) -> A } }",
       "1:30: error: a pattern cannot name the garbage event"},
      {"qea(P) { Forall(x, y) skip(A) { a(x) if [ x = y ] -> A  b(y) -> A } }",
       "1:47: error: 'y' may be read here before"},
      {"qea(P) { Creation(opne) skip(A) { open -> A } }",
       "1:19: error: this property has no event 'opne'"},
      {"qea(P) { skip(A) { a(\"x) -> A } }", "1:22: error: this string does not end on its line"},
      {"qea(P) { Never(a*) }", "1:16: error: this matches where nothing happens"},
      {"qea(P) { Forall(x) Match(a (x)) }", "1:29: error: 'x' stands where an event should"},
      {"qea(P) { Match(a(n)) }", "1:18: error: 'n' is not quantified"},
      {"qea(P) { Match(a) } qea(P) { Match(b) }", "1:25: error: 'P' is also defined at p.qea:1:5"},
      {"qea(P) { Match(a) } qea(Q) { Match(a(_)) }",
       "1:36: error: 'a' has 1 value here, but 0 at p.qea:1:16"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(ErrorOf(text), StartsWith("p.qea:" + error));
}

TEST(Language, RefusesWhatIsPastItsLimits) {
  const auto repeated = [](const std::string& part) {
    std::string text;
    for (int i = 0; i < 100000; ++i) text += part;
    return text;
  };
  for (const char* part : {"(", "-", "not ", "n + ", "abs("}) {
    EXPECT_THAT(ErrorOf("qea(P) { skip(A) { a(n) if [ " + repeated(part) + "n ] -> A } }"),
                HasSubstr("nest at most 64 deep"));
  }
  EXPECT_THAT(ErrorOf("qea(P) { Match(" + repeated("(")), HasSubstr("nest at most 64 deep"));
  EXPECT_THAT(ErrorOf("qea(P) { Match(" + repeated("a ")), HasSubstr("at most 128 events"));
  EXPECT_THAT(ErrorOf(repeated("// a comment\n")), HasSubstr("at most 1048576 bytes"));
}

TEST(Language, Warnings) {
  EXPECT_THAT(
      MustCompile(
          "qea(P) { Forall(x, y) accept skip(A) { a(x, amount) if [ amuont > 1 ] -> A } skip(B) }")
          .warnings,
      ElementsAre(HasSubstr("the state 'B' cannot be reached"), HasSubstr("'P' cannot fail"),
                  HasSubstr("no pattern binds 'y'"), HasSubstr("did you mean 'amount'?")));
  EXPECT_THAT(
      MustCompile("qea(P) { Forall(x) skip(A) { a(x, n) if [ n > 1 ] -> Failure  a(x, n) -> A  "
                  "b(xx) -> A } }")
          .warnings,
      ElementsAre(HasSubstr("this failure never counts"), HasSubstr("no slice of 'P' can accept"),
                  HasSubstr("'xx' is not quantified")));
  EXPECT_THAT(MustCompile(std::string("\xef\xbb\xbf/* A file. */ ") + kOpenClose).warnings,
              ElementsAre());
}

TEST(Language, ExplainsShardingAndCost) {
  const std::string text = Explain(MustCompile(R"(qea(U) { Forall(c, i)
    accept skip(Start) { create(c, i) -> Valid }
    accept skip(Valid) { update(c) -> Stale }
    accept skip(Stale) { use(i) -> Failure } })")
                                       .plans[0]);
  EXPECT_THAT(text, HasSubstr("Sharding: by i. Every shard gets update.\n"));
  EXPECT_THAT(text, HasSubstr("update(c): visits the slices with its c that are in Valid\n"));
  EXPECT_THAT(Explain(MustCompile("qea(P) { Exists(x) Match(a(x)) }").plans[0]),
              HasSubstr("one shard holds it"));
  EXPECT_THAT(Draw(MustCompile(R"(qea(P) { accept next(A) { a("r") -> A } })").plans[0]),
              HasSubstr(R"x("A" -> "A" [label="a(\"r\")"];)x"));
}

std::string RandomRegex(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 4 == 0) return {static_cast<char>('a' + random() % 3)};
  const std::string left = RandomRegex(random, depth - 1);
  switch (random() % 4) {
    case 0:
      return fmt::format("({} | {})", left, RandomRegex(random, depth - 1));
    case 1:
      return fmt::format("({}){}", left, "*+?"[random() % 3]);
    default:
      return fmt::format("{} {}", left, RandomRegex(random, depth - 1));
  }
}

TEST(Language, RegularExpressionsAgreeWithTheStandardLibrary) {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    const std::string regex = RandomRegex(random, 3);
    const std::regex oracle(std::regex_replace(regex, std::regex(" "), ""));
    const std::string events = std::regex_replace(regex, std::regex("[abc]"), "$&(x)");
    std::string word;
    std::string trace;
    for (size_t size = 1 + random() % 6; word.size() < size;) {
      const char letter = regex[random() % regex.size()];
      if (letter < 'a' || letter > 'c') continue;
      word += letter;
      trace += fmt::format("{},1\n", letter);
    }
    SCOPED_TRACE(fmt::format("{} on {}", regex, word));
    EXPECT_EQ(Check("qea(P) { Forall(x) Match(" + events + ") }", trace).findings.empty(),
              std::regex_match(word, oracle));
    if (std::regex_match("", oracle)) continue;
    size_t end = 1;
    while (end <= word.size() && !std::regex_search(word.substr(0, end), oracle)) ++end;
    const Outcome never = Check("qea(P) { Forall(x) Never(" + events + ") }", trace);
    EXPECT_EQ(never.findings.empty() ? word.size() + 1 : never.findings[0].event, end);
  }
}

TEST(Language, ARegularExpressionTakesTheFastPath) {
  const Spec spec = MustCompile("qea(P) { Forall(f) Match((open(f) write(f)* close(f))*) }");
  EXPECT_EQ(spec.plans[0].property.states.size(), kInitial + 2);
  EXPECT_EQ(spec.plans[0].keyed_width, 0);
}

}  // namespace
}  // namespace runvow::testing
