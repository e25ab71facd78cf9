// What ends, epochs and unwatched properties do to a verdict.
#include "shards/engine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

enum : uint8_t { kOpen, kWrite, kClose };

struct Part {
  std::vector<std::pair<uint32_t, int>> events;
  std::optional<Epoch> epoch;
  std::optional<EndReason> end;
  std::vector<Marker> markers;
};

Outcome Play(const std::vector<Part>& parts, const std::string& text = kOpenClose,
             const StreamInfo& info = {.name = "app"}) {
  return RunEngine(MustCompile(text), 2, [&](Engine& engine) {
    const std::unique_ptr<StreamSink> sink = engine.Open(info);
    absl::Status status;
    for (const Part& part : parts) {
      auto batch = std::make_shared<Batch>(
          Batch{.epoch = part.epoch, .markers = part.markers, .end = part.end});
      for (uint32_t line = 10; const char* name : {"open", "write", "close"}) {
        if (&part == parts.data()) {
          batch->new_sites.push_back({.name = name, .arity = 1, .location = {"app.c", line++}});
        }
      }
      for (const auto& [site, file] : part.events) {
        batch->AddEvent(site);
        batch->values.push_back(Value::Integer(file));
      }
      status.Update(sink->Push(batch));
    }
    return status;
  });
}

TEST(Engine, OnlyACleanExitFailsAnObligation) {
  const Outcome exited = Play({{.events = {{kOpen, 1}, {kWrite, 1}}, .end = EndReason::kExit}});
  ASSERT_THAT(exited.Brief(), ElementsAre("end:f=1"));
  EXPECT_EQ(exited.findings[0].location.line, 10);
  for (const EndReason reason : {EndReason::kExec, EndReason::kSignal, EndReason::kBroken}) {
    const Outcome cut = Play({{.events = {{kOpen, 1}}, .end = reason}});
    EXPECT_THAT(cut.findings, IsEmpty());
    EXPECT_EQ(cut.verdict(), Verdict::kInconclusive);
    EXPECT_EQ(Play({{.events = {{kOpen, 1}, {kClose, 1}}, .end = reason}}).verdict(),
              Verdict::kSatisfied);
  }
}

TEST(Engine, ALossRaisesNoAlarmAndAllowsNoSatisfaction) {
  const Epoch loss{.reason = Epoch::Reason::kLoss, .lost = 3, .skipped = 3};
  const Outcome quiet =
      Play({{.events = {{kOpen, 1}}},
            {.events = {{kWrite, 2}, {kClose, 2}}, .epoch = loss, .end = EndReason::kExit}});
  EXPECT_THAT(quiet.findings, IsEmpty());
  EXPECT_EQ(quiet.verdict(), Verdict::kInconclusive);
  EXPECT_EQ(quiet.summary.lost, 3);
  EXPECT_THAT(Play({{.events = {{kOpen, 1}}},
                    {.events = {{kOpen, 1}, {kClose, 1}, {kWrite, 1}},
                     .epoch = loss,
                     .end = EndReason::kExit}})
                  .Brief(),
              ElementsAre("7:f=1"));
}

TEST(Engine, AfterAForkAPropertyNeedsItsCreationEvents) {
  const std::vector<Part> child = {{.events = {{kClose, 1}},
                                    .epoch = Epoch{.reason = Epoch::Reason::kFork},
                                    .end = EndReason::kExit}};
  EXPECT_EQ(Play(child).verdict(), Verdict::kSatisfied);
  const Outcome unmarked = Play(child, "qea(P) { Forall(f) Match((open(f) close(f))*) }");
  EXPECT_EQ(unmarked.verdict(), Verdict::kInconclusive);
  EXPECT_THAT(unmarked.summary.properties[0].reason, HasSubstr("Creation"));
}

TEST(Engine, NeverSaysSatisfiedOfWhatWasNotWatched) {
  const std::vector<Part> run = {{.events = {{kOpen, 1}, {kClose, 1}}, .end = EndReason::kExit}};
  const StreamInfo program{.origin = StreamInfo::Origin::kProgram};
  EXPECT_EQ(Play(run, kOpenClose, program).verdict(), Verdict::kSatisfied);
  EXPECT_EQ(Play(run, "qea(P) { Forall(x) Never(lock(x)) }", program).verdict(),
            Verdict::kInconclusive);
  EXPECT_EQ(Play(run, "qea(P) { Match(start) }", program).verdict(), Verdict::kInconclusive);
  EXPECT_EQ(
      Play(run, "qea(P) { Forall(x) Never(lock(x)) }", {.origin = program.origin, .watched = {"P"}})
          .verdict(),
      Verdict::kSatisfied);
  EXPECT_EQ(Play(run, kOpenClose, {.origin = program.origin, .unwatched = {"OpenClose"}}).verdict(),
            Verdict::kInconclusive);
  EXPECT_EQ(Play({{.events = {{kOpen, 1}, {kClose, 1}}}}).verdict(),
            Verdict::kInconclusive);  // It has no end.
}

TEST(Engine, AVerdictIsPendingWhileAStreamIsOpen) {
  const Spec spec = MustCompile(kOpenClose);
  Engine engine(spec, {}, nullptr);
  const std::unique_ptr<StreamSink> sink = engine.Open({});
  EXPECT_EQ(engine.Summarize().properties[0].verdict, Verdict::kPending);
}

TEST(Engine, AFindingNamesItsTest) {
  const Outcome outcome = Play(
      {{.events = {{kWrite, 1}, {kWrite, 2}}, .markers = {{Marker::Kind::kTestBegin, 1, "second"}}},
       {.events = {{kWrite, 3}, {kWrite, 4}},
        .end = EndReason::kExit,
        .markers = {{Marker::Kind::kTestEnd, 1, ""}}}});
  std::vector<std::string> tests(outcome.findings.size());
  std::ranges::transform(outcome.findings, tests.begin(), &Finding::test);
  EXPECT_THAT(tests, ElementsAre("", "second", "second", ""));
}

TEST(Engine, AnObligationIsNotBlamedOnTheLastTest) {
  const Outcome outcome = Play({{.events = {{kOpen, 1}},
                                 .end = EndReason::kExit,
                                 .markers = {{Marker::Kind::kTestBegin, 1, "later"}}}});
  EXPECT_EQ(outcome.findings.at(0).test, "");
}

TEST(Engine, RefusesASiteWithTheWrongArity) {
  const Outcome outcome =
      Play({{.end = EndReason::kExit}}, "qea(P) { Forall(f) Never(write(f, _)) }");
  EXPECT_EQ(outcome.status.message(), "app.c:11: 'write' takes 2 values, but has 1 here");
  EXPECT_EQ(outcome.verdict(), Verdict::kInconclusive);
}

}  // namespace
}  // namespace runvow::testing
