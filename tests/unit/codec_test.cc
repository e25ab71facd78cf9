// The wire format, and recordings.
#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "events/status.h"
#include "proto/batch_codec.h"
#include "store/recording.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

using ::testing::HasSubstr;

constexpr char kSites[] =
    R"(new_sites { name: "write" arity: 1 } new_sites { name: "n" kind: KIND_SAMPLE } )";

constexpr char kEverything[] = R"(
  epoch { reason: REASON_FORK lost: 1 skipped: 2 }
  new_sites { name: "open" arity: 1 location { file: "a\xff.c" line: 3 function: "f" source: "g();" } }
  new_sites { kind: KIND_SAMPLE name: "n" location {} callee: "g" }
  events { sites: [0, 0, 0, 0, 0] values: [-7, 4096, 3, 14, 4] value_kinds: "\0\1\2\2\2" text: "007some long text0x1f"
           threads: [1, 2, 3, 4, 5] times: [6, 7, 8, 9, 10] }
  samples { sites: [1, 1] values: [0, -9] counts: [1, 50] positions: [0, 5] }
  markers { position: 1 test: "t" } markers { kind: KIND_TEST_END position: 2 }
  held_back { site: 1 count: 8 }
  end: END_EXIT)";

v1::Batch Wire(const std::string& text) {
  v1::Batch batch;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &batch)) << text;
  return batch;
}

TEST(Codec, EveryPartSurvives) {
  const absl::StatusOr<BatchPtr> batch = BatchDecoder().Decode(Wire(kEverything));
  ASSERT_TRUE(batch.ok()) << batch.status();
  v1::Batch again = Wire("events { sites: 9 text: 'old' } markers {}");
  Encode(**batch, again);
  EXPECT_EQ(again.DebugString(), Wire(kEverything).DebugString());
}

TEST(Codec, AMalformedBatchGetsItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"events { sites: [0, 2] values: [1, 1] }",
       "events.sites[1] is 2, which is not defined as an event's site"},
      {"events { sites: 1 }", "events.sites[0] is 1, which is not defined as an event's site"},
      {"events { sites: [0, 0] values: 1 }",
       "events.values has 1 entries, but the events' sites take 2"},
      {"events { sites: 0 values: 1 value_kinds: '\\0\\0' }",
       "events.value_kinds has 2 entries, not 1"},
      {"events { sites: 0 values: 1 value_kinds: '\\7' }",
       "events.value_kinds[0] is 7, which is no kind of value"},
      {"events { sites: 0 values: -1 value_kinds: '\\2' text: 'ab' }",
       "events.values[0] takes -1 bytes of text, but 2 are left"},
      {"events { sites: 0 values: 1 value_kinds: '\\2' text: 'ab' }",
       "events.text has 1 bytes that no value takes"},
      {"events { sites: 0 values: 1 threads: [1, 2] }", "events.threads has 2 entries, not 1"},
      {"samples { sites: 0 values: 1 }",
       "samples.sites[0] is 0, which is not defined as a sample's site"},
      {"samples { sites: 1 }", "samples.values has 0 entries, not 1"},
      {"samples { sites: 1 values: 1 positions: 1 }",
       "samples.positions is out of order, or goes past the last event"},
      {"held_back { site: 5 }", "held_back[0].site is 5, which is not defined as a sample's site"},
      {"markers { position: 1 }", "markers[0].position is out of order, or past the last event"},
      {"new_sites { name: 'a' arity: 256 }", "new_sites[2].arity is above 255"},
      {"new_sites {}", "new_sites[2] has no name"},
      {"epoch { reason: 9 }", "epoch.reason is of no known kind"},
      {"end: 9", "end is of no known kind"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_EQ(BatchDecoder().Decode(Wire(kSites + text)).status().message(), error);
  }
}

class Recording : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string path = fmt::format("{}/runvow-{}.rec", ::testing::TempDir(), getpid());
    live_ = RunEngine(spec_, 1, [&](Engine& engine) -> absl::Status {
      RUNVOW_ASSIGN_OR_RETURN(const auto recorder, Record(path, {spec_.sources, 2.5}, engine));
      RUNVOW_ASSIGN_OR_RETURN(const BatchPtr batch, BatchDecoder().Decode(Wire(kEverything)));
      RUNVOW_RETURN_IF_ERROR(recorder->Open({.name = "app", .started = 5})->Push(batch));
      return recorder->Drain();
    });
    ASSERT_TRUE(live_.status.ok()) << live_.status;
    EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0600));
    std::ifstream file(path);
    bytes_.assign(std::istreambuf_iterator<char>(file), {});
    std::filesystem::remove(path);
  }

  Outcome Replayed(const std::string& bytes) const {
    return RunEngine(spec_, 1, [&](Engine& engine) -> absl::Status {
      const std::unique_ptr<Input> input = InputOf(bytes);
      RUNVOW_ASSIGN_OR_RETURN(const RecordingHeader header, ReadRecordingHeader(*input));
      EXPECT_EQ(header.specs.at(0).text, kOpenClose);
      EXPECT_EQ(header.threshold, 2.5);
      return Replay(*input, engine);
    });
  }

  const Spec spec_ = MustCompile(kOpenClose);
  Outcome live_;
  std::string bytes_;
};

TEST_F(Recording, GivesTheSameReport) {
  EXPECT_EQ(live_.findings.size(), 6);
  EXPECT_EQ(Replayed(bytes_).Report(), live_.Report());
}

TEST_F(Recording, NoticesEveryCutAndEveryChange) {
  for (size_t at = kRecordingMagic.size(); at < bytes_.size(); ++at) {
    const Outcome cut = Replayed(bytes_.substr(0, at));
    EXPECT_THAT(std::string(cut.status.message()), HasSubstr("cut short")) << at;
    EXPECT_NE(cut.verdict(), Verdict::kSatisfied);
    std::string flipped = bytes_;
    flipped[at] ^= 1;
    const Outcome changed = Replayed(flipped);
    EXPECT_TRUE(!changed.status.ok() || changed.Report() == live_.Report()) << at;
  }
  EXPECT_EQ(Replayed(bytes_.substr(0, bytes_.size() - 1)).findings.size(), live_.findings.size());
  EXPECT_FALSE(Replayed(bytes_ + bytes_).status.ok());
}

}  // namespace
}  // namespace runvow::testing
