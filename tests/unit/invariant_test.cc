#include "invariant_core/invariant.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

std::string RangeOf(int64_t first, int64_t second) {
  return Describe(Mask{static_cast<uint64_t>(first)}.Relaxed(second), "x");
}

TEST(Invariant, Ranges) {
  EXPECT_EQ(RangeOf(-3, -3), "x == -3");
  EXPECT_EQ(RangeOf(16, 18), "16 <= x <= 18");
  EXPECT_EQ(RangeOf(0, 64), "0 <= x <= 64");
  EXPECT_EQ(RangeOf(3, 55), "3 <= x <= 55");
  EXPECT_EQ(RangeOf(-1, -2), "-2 <= x <= -1");
  EXPECT_EQ(RangeOf(1, -1), "-9223372036854775807 <= x <= 9223372036854775807");
  EXPECT_EQ(RangeOf(5, INT64_MIN + 5), "-9223372036854775803 <= x <= 5");
}

TEST(Invariant, DropCountsTheViolatingSample) {
  EXPECT_EQ(Drop({3}, Mask{3}.Relaxed(55), 2), 1.75);
}

TEST(Invariant, KeySurvivesAnEditElsewhere) {
  const StreamInfo stream{.service = "shop"};
  const Site site{.name = "n", .location = {"a.c", 10, "f", "n = g();"}};
  EXPECT_EQ(LocationKey(stream, site),
            LocationKey(stream, {.name = "n", .location = {"a.c", 14, "f", "  n = g();"}}));
  EXPECT_NE(LocationKey(stream, site),
            LocationKey(stream, {.name = "n", .location = {"a.c", 10, "f", "n = h();"}}));
  EXPECT_NE(LocationKey(stream, site), LocationKey({.service = "bank"}, site));
}

// Two streams of one service, with 40 sites whose values widen now and then.
absl::Status FeedSamples(Engine& engine) {
  std::mt19937 random(1);
  for (const char* name : {"first", "second"}) {
    auto batch = std::make_shared<Batch>();
    for (uint32_t line = 1; line <= 40; ++line) {
      batch->new_sites.push_back(
          {.kind = Site::Kind::kSample, .name = "n", .location = {"a.c", line}});
    }
    for (int i = 0; i < 5000; ++i) {
      batch->samples.sites.push_back(random() % 40);
      batch->samples.values.push_back(random() % 200 == 0 ? int64_t{1} << random() % 8 : 0);
    }
    batch->end = EndReason::kExit;
    if (absl::Status status = engine.Open({.name = name, .service = "shop"})->Push(batch);
        !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

TEST(Invariant, IsPooledAndIndependentOfShards) {
  const Spec spec;
  const Outcome one = RunEngine(spec, 1, FeedSamples);
  ASSERT_GT(one.findings.size(), 20);
  EXPECT_EQ(one.findings.back().stream, "second");
  EXPECT_GT(one.findings.back().samples, 170);  // More than one stream has.
  for (const uint32_t shards : {2, 3, 16}) {
    const Outcome several = RunEngine(spec, shards, FeedSamples);
    EXPECT_EQ(several.Report(), one.Report());
    EXPECT_LT(std::ranges::max(several.summary.deliveries), 7000);
  }
}

}  // namespace
}  // namespace runvow::testing
