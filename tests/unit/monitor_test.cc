// What the random cases of model_test.cc do not reach.
#include "monitor/monitor.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "ingest/trace/reader.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

// "true", "false", or the error.
std::string Evaluate(const std::string& guard, const std::string& a, const std::string& b = "0") {
  const Outcome outcome = Check(
      "qea(P) { accept skip(A) { e(a, b) if [ " + guard + " ] -> Failure } }", "e," + a + "," + b);
  if (outcome.findings.empty()) return "false";
  return outcome.findings[0].kind == Finding::Kind::kError ? outcome.findings[0].message : "true";
}

TEST(Expression, ComparesIdentityOrNumbers) {
  EXPECT_EQ(Evaluate("a = b", "007", "7"), "false");
  EXPECT_EQ(Evaluate("a = b + 0", "007", "7"), "true");
  EXPECT_EQ(Evaluate("a = 7", "7.0"), "true");
  EXPECT_EQ(Evaluate("a = \"7\"", "7.0"), "false");
  EXPECT_EQ(Evaluate("a < b", "9", "10"), "true");
  EXPECT_EQ(Evaluate("a < b", "9223372036854775806", "9223372036854775807"), "true");
  EXPECT_EQ(Evaluate("a = \"some long text\" and not b", "some long text", "false"), "true");
  EXPECT_EQ(Evaluate("(a, (b, 1)) = (b, (a, 1))", "some long text", "some long text"), "true");
}

TEST(Expression, CalculatesAsCppDoes) {
  EXPECT_EQ(Evaluate("a / b = -3 and a % b = -1", "-7", "2"), "true");
  EXPECT_EQ(Evaluate("(a * 1.0) / b = 3.5", "7", "2"), "true");
  EXPECT_EQ(Evaluate("1 + 2 * 3 - abs(a) = 4.5", "-2.5"), "true");
  EXPECT_EQ(Evaluate("a + 1 - 1 = b and a % -1 = 0", "9223372036854775806", "9223372036854775806"),
            "true");
}

TEST(Expression, ErrorsNameTheirPlace) {
  EXPECT_EQ(Evaluate("a + 1 > 0", "abc"), "p.qea:1:40: 'abc' is not a number");
  EXPECT_EQ(Evaluate("1 / b > 0", "1"), "p.qea:1:40: division by zero");
  EXPECT_EQ(Evaluate("b < c", "1"), "p.qea:1:44: 'c' is not defined");
  EXPECT_THAT(Evaluate("a + 1 > 0", "9223372036854775807"), HasSubstr("does not fit in 64 bits"));
  EXPECT_THAT(Evaluate("a / -1 > 0", "-9223372036854775808"), HasSubstr("does not fit in 64 bits"));
  EXPECT_THAT(Evaluate("a > 0", "18446744073709551616"), HasSubstr("does not fit in 64 bits"));
  EXPECT_THAT(Evaluate("a > 0", "nan"), HasSubstr("is not a number"));
  EXPECT_THAT(Evaluate("a", "1"), HasSubstr("neither true nor false"));
}

TEST(Monitor, AWhereThatCannotBeEvaluatedIsAnError) {
  const Outcome outcome = Check("qea(P) { Forall(x) Where(x > 1) Never(a(x)) }", "a,1\na,text\n");
  EXPECT_THAT(outcome.Brief(), ElementsAre("error 2:x=text"));
  EXPECT_EQ(outcome.verdict(), Verdict::kInconclusive);
}

TEST(Monitor, BoundsWhatASliceCanGrowTo) {
  std::string trace;
  for (int i = 0; i < 1100; ++i) trace += fmt::format("a,{}\n", i);
  EXPECT_THAT(Check("qea(P) { accept skip(A) { a(_) -> A  a(n) -> B } accept skip(B) { b(m) if [ m "
                    "= n ] -> A } }",
                    trace)
                  .findings,
              ElementsAre(Field(&Finding::message, HasSubstr("more than 1024 configurations"))));
  EXPECT_THAT(
      Check(
          "qea(P) { accept skip(A) { a(n) -> B } accept skip(B) { a(m) -> B do [ n = (n, m) ] } }",
          trace)
          .findings,
      ElementsAre(Field(&Finding::message, HasSubstr("too many members"))));
}

TEST(Monitor, AViolationComesWithItsHistoryAndVariables) {
  for (const char* where : {"", "Where(true)"}) {  // The fast path, and the general one.
    const Outcome outcome =
        Check(fmt::format(R"(qea(P) {{ Forall(i) {} Message("Too low.") Severity(warning)
      accept next(A) {{ list(i, best) -> B }}
      accept next(B) {{ bid(i, n) if [ n > best ] -> B do [ best = n ] }} }})",
                          where),
              "list,x,1\nbid,x,2\nlist,y,1\nbid,x,5\nbid,y,9\nbid,x,4\n");
    ASSERT_THAT(outcome.Brief(), ElementsAre("6:i=x"));
    const Finding& finding = outcome.findings[0];
    EXPECT_THAT(finding.history, ElementsAre(Field(&Step::event, 1), Field(&Step::event, 4),
                                             Field(&Step::values, ElementsAre("x", "4"))));
    EXPECT_THAT(finding.variables, ElementsAre(Pair("best", "5")));
    EXPECT_EQ(finding.message, "Too low.");
    EXPECT_EQ(finding.severity, "warning");
  }
}

TEST(Monitor, AWaiverSparesTheEndButNotGarbage) {
  const std::string spec = "qea(P) { Forall(f) Waive(exit) Match((open(f) close(f))*) }";
  EXPECT_EQ(Check(spec, "open,a\n").verdict(), Verdict::kSatisfied);
  EXPECT_THAT(Check(spec, "open,a\nopen,b\ngarbage,b\n").Brief(), ElementsAre("3:f=b"));
}

// The most that a monitor holds while `story` is told for ever new ids, which it has as {0} and
// {1}.
size_t PeakFootprint(const std::string& text, const std::string& story, int times) {
  const Spec spec = MustCompile(text);
  std::string trace;
  for (int i = 0; i < times; ++i) {
    trace += fmt::format(fmt::runtime(story), fmt::format("request-{}", i), i);
  }
  Capture capture;
  EXPECT_TRUE(ReadTrace("t", *InputOf(trace, 4096), spec.vocabulary, capture).ok());
  const std::unique_ptr<Monitor> monitor = MakeMonitor(spec.plans[0], {});
  std::vector<Symbol> symbols;
  std::vector<Breach> breaches;
  size_t peak = 0;
  uint64_t first = 1;
  for (const BatchPtr& batch : capture.batches) {
    for (const Site& site : batch->new_sites) {
      symbols.push_back(SymbolOf(spec.plans[0], {site.name}));
    }
    std::vector<uint32_t> all(batch->size());
    std::iota(all.begin(), all.end(), 0);
    monitor->Consume({*batch, all, symbols, std::exchange(first, first + all.size())}, breaches);
    peak = std::max(peak, monitor->Footprint());
  }
  EXPECT_TRUE(monitor->Finish(breaches));
  EXPECT_THAT(breaches, IsEmpty());
  return peak;
}

TEST(Monitor, GarbageLeavesNothingBehind) {
  EXPECT_LT(PeakFootprint("qea(P) { Forall(i) Match(a(i) b(i)*) }", "a,{0}\ngarbage,{0}\n", 20000),
            2000);
  EXPECT_LT(PeakFootprint("qea(P) { Forall(i) accept next(A) { a(i, n) -> B } accept next(B) { "
                          "b(i, m) if [ m = n ] -> A } }",
                          "a,{1},{0}\ngarbage,{1}\n", 20000),
            2000);
  EXPECT_LT(
      PeakFootprint(
          R"(qea(P) { Forall(m, c, i) accept skip(A) { view(m, c) -> B } accept skip(B) { iter(c, i) -> C }
                             accept skip(C) { update(m) -> D } accept skip(D) { use(i) -> Failure } })",
          "view,map,{0}\niter,{0},{1}\ngarbage,{0}\nuse,{1}\nupdate,map\ngarbage,{1}\n", 20000),
      2000);
}

TEST(Monitor, DeadObjectsAreFoldedIntoTheirQuantifiers) {
  const std::string delivery = R"(qea(P) { Forall(s) Exists(r) Forall(m)
    accept skip(Idle) { send(s, m) -> Waiting }  skip(Waiting) { ack(r, m) -> Idle  send(s, m) -> Failure } })";
  EXPECT_LT(PeakFootprint(delivery, "send,s,{1}\nack,r,{1}\ngarbage,{1}\n", 20000), 2000);
  EXPECT_LT(
      PeakFootprint(delivery,
                    "send,s{1},{1}\nack,{0},{1}\ngarbage,s{1}\ngarbage,{0}\ngarbage,{1}\n", 20000),
      2000);
}

TEST(Monitor, IdsThatCameOnceLeaveNothingBehind) {
  const std::string story =
      "open,{0}\nwrite,{0}\nwrite,{0}\nwrite,{0}\nwrite,{0}\nwrite,{0}\nwrite,{0}\nclose,{0}\n";
  EXPECT_LT(PeakFootprint(kOpenClose, story, 80000), 60000);  // 160,000 if all were kept.
}

TEST(Monitor, ForgettingDoesNotDependOnShards) {
  std::string trace;
  for (int i = 0; i < 60000; ++i) trace += fmt::format("open,{0}\nclose,{0}\n", i);
  trace += "write,5\nwrite,59000\n";
  const Outcome outcome = Check(kOpenClose, trace);
  ASSERT_THAT(outcome.Brief(), ElementsAre("120001:f=5", "120002:f=59000"));
  EXPECT_EQ(outcome.findings[0].history.size(), 1);
  EXPECT_EQ(outcome.findings[1].history.size(), 3);
  EXPECT_EQ(Check(kOpenClose, trace, 16).Report(), outcome.Report());
}

}  // namespace
}  // namespace runvow::testing
