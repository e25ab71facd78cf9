#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_replace.h"
#include "ingest/trace/chunker.h"
#include "ingest/trace/reader.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

// The events, and then the error if there is one.
std::vector<std::string> Read(const std::string& text, size_t piece = SIZE_MAX) {
  Vocabulary vocabulary;
  vocabulary.Add({"bid", 2});
  vocabulary.Add({"stop", 0});
  Capture capture;
  const absl::Status status = ReadTrace("t", *InputOf(text, piece), vocabulary, capture);
  EXPECT_EQ(capture.batches.back()->end, status.ok() ? EndReason::kExit : EndReason::kBroken);
  std::vector<std::string> events = capture.Events();
  if (!status.ok()) events.emplace_back(status.message());
  return events;
}

TEST(Trace, FilesAsPeopleSaveThemReadAlike) {
  for (const std::string text : {
           "stop\nbid,7,120\nbid,a b,007\n",
           "stop\nbid,7,120\nbid,a b,007",
           "\xef\xbb\xbfstop\r\nbid,7,120\r\nbid,a b,007\r\n",
           "stop\rbid,7,120\rbid,a b,007\r",
           "# bids; all of them\n\nstop;;\nbid;7;120\n;;\nbid;a b;007\n",
           "sep=;\nstop\nbid;7;120\nbid;a b;007\n",
           ",,\n\tstop\t\t\nbid\t7\t120\nbid\ta b\t007\n",
           "  stop ,,\nbid\t, 7 ,120 \n  # a note\n\"bid\",\"a b\" , \"007\",\n",
           "Event, item, other, amount\nstop,,,\nbid,7,,120\nbid,,a b,007\n",
           "{\"event\":\"stop\"}\n{\"args\":[7, 120 "
           "],\"event\":\"bid\",\"at\":{\"x\":[1]}}\r\n\n{\"event\":\"bid\",\"args\":["
           "\"a\\u0020b\",\"007\"]}",
           "@1 stop()\n@12 bid(7, 120)(\"a b\",007);\n",
           "@1 stop() @2\n  bid(7,120)  # a note\n  bid(a b, 007)\n",
       }) {
    for (const size_t piece : {1, 7, 1000}) {
      EXPECT_THAT(Read(text, piece), ElementsAre("stop()", "bid(7|120)", "bid(a b|007)"))
          << text << " in pieces of " << piece;
    }
  }
}

TEST(Trace, ValuesKeepTheirText) {
  EXPECT_THAT(Read("bid,,\"\"\nbid,\"a,\"\"b\"\"\",5\" disk\n"),
              ElementsAre("bid(|)", "bid(a,\"b\"|5\" disk)"));
  EXPECT_THAT(Read(R"({"event":"bid","args":[18446744073709551617,1.50]})"),
              ElementsAre("bid(18446744073709551617|1.50)"));
}

TEST(Trace, AnErrorNamesItsLineAndKeepsWhatCameBefore) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"stop\n\nbid,1\n", "t:3: 'bid' takes 2 values, but has 1 here"},
      {"stop\nbid,1,\"2\n\"\n", "t:2: a quoted cell does not end on its line"},
      {"stop\nbid,\"1\"x,2\n", "t:2: text follows the quote that ends a cell"},
      {"stop,\nbid;1;2\n", "t:2: 'bid' is not followed by this file's separator"},
      {"stop\nbid 1 2\n", "t:2: 'bid' is not followed by this file's separator"},
      {"stop\n[{\"event\":\"stop\"}]\n", "t:2: this looks like JSON"},
      {"stop\n,1,2\n", "t:2: this event has no name"},
      {"stop\ngarbage\n", "t:2: 'garbage' takes 1 value, but has 0 here"},
      {"stop\n" + std::string(kMaxLineBytes + 1, 'x') + "\n",
       "t:2: a line has at most 1048576 bytes"},
      {"stop\nother" + std::string(256, ',') + "1\n", "t:2: an event has at most 255 values"},
      {"{\"event\":\"stop\"}\n{\"event\":\"bid\",\"args\":[1,2]",
       "t:2: this line is not one JSON object"},
      {"{\"event\":\"stop\"}\n{\"event\":\"bid\",\"args\":[1,[2]]}",
       "t:2: a value in \"args\" must not be an array"},
      {"{\"event\":\"stop\"}\n{\"name\":\"bid\"}", "t:2: this object has no \"event\""},
      {"{\"event\":\"stop\"}\n{\"event\":\"stop\"}{\"event\":\"stop\"}",
       "t:2: more follows the object"},
      {"@1 stop()\n@2 stop() bid(1,2", "t:2: expected ',' or ')' after a value"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_THAT(Read(text), ElementsAre("stop()", StartsWith(error)));
  }
}

TEST(Trace, OneThatSaysNothingIsAnError) {
  EXPECT_THAT(Read("# nothing\n"), ElementsAre("t: it has no events"));
  EXPECT_THAT(
      Read("bids,1,2\n"),
      ElementsAre("bids(1|2)",
                  "t: no event matches any property; one is named 'bids' (did you mean 'bid'?)"));
  EXPECT_THAT(Read(std::string("\xff\xfes\0t\0", 6)),
              ElementsAre("t:1: this is UTF-16; save the file as UTF-8"));
}

TEST(Trace, RandomLinesSurviveChunksAndThreads) {
  std::mt19937 random(1);
  const std::vector<std::string> values = {
      "1",  "007", "-5", "123456789012",          "0x7f00000000a0", "a", "two words", "x,y",
      "\"", "#1",  "é",  "some-longer-identifier"};
  std::string text;
  std::vector<std::string> expected;
  for (int line = 0; line < 60000; ++line) {
    const std::string name =
        random() % 4 == 0 ? fmt::format("an_event_with_a_long_name_{}", random() % 400) : "bid";
    std::vector<std::string> cells(name == "bid" ? 2 : random() % 4);
    text += name;
    for (std::string& cell : cells) {
      cell = values[random() % values.size()];
      const bool quoted = cell.find_first_of(",\"") != std::string::npos || random() % 20 == 0;
      text += "," + (quoted ? '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"' : cell);
    }
    text += random() % 3 == 0 ? "\r\n" : "\n";
    expected.push_back(fmt::format("{}({})", name, fmt::join(cells, "|")));
  }
  expected.emplace_back("t:60001: 'bid' takes 2 values, but has 1 here");
  EXPECT_TRUE(Read(text + "bid,1\n" + text) == expected);
  EXPECT_TRUE(Read(text + "bid,1\n", 5000) == expected);
}

}  // namespace
}  // namespace runvow::testing
