// The service and its clients, over a Unix socket of the test's own.
#include "ingest/rpc/service.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <grpcpp/grpcpp.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "events/status.h"
#include "ingest/rpc/connection.h"
#include "ingest/rpc/uplink.h"
#include "proto/runvow.grpc.pb.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

using std::chrono::milliseconds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kFirstBatch[] =
    R"(batch { sequence: 1 new_sites { name: "open" arity: 1 } new_sites { name: "close" arity: 1 }
                                          events { sites: 0 values: 7 } })";
constexpr char kLastBatch[] = "batch { sequence: 2 events { sites: 1 values: 7 } end: END_EXIT }";

// An Ingest call that says just what it is told to.
class RawCall {
 public:
  explicit RawCall(const Connection& connection)
      : call_(v1::Runvow::NewStub(connection.channel())->Ingest(&context_)) {}

  void Say(const std::string& text) {
    v1::IngestRequest request;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
    call_->Write(request);
  }

  v1::IngestResponse Ask(const std::string& text) {
    Say(text);
    v1::IngestResponse response;
    EXPECT_TRUE(call_->Read(&response)) << text;
    return response;
  }

  std::string Finish() {
    call_->WritesDone();
    for (v1::IngestResponse response; call_->Read(&response);) {
    }
    return call_->Finish().error_message();
  }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::IngestRequest, v1::IngestResponse>> call_;
};

// Opens and closes the files from `first` on. With `faulty`, it closes the last one twice.
BatchPtr Files(int first, int count, bool faulty = false) {
  auto batch = std::make_shared<Batch>();
  if (first == 0) batch->new_sites = {{.name = "open", .arity = 1}, {.name = "close", .arity = 1}};
  for (int i = 0; i < 2 * count + (faulty ? 1 : 0); ++i) {
    batch->AddEvent(i == 2 * count ? 1 : i % 2);
    batch->values.push_back(Value::Integer(first + std::min(i / 2, count - 1)));
  }
  return batch;
}

BatchPtr End() { return std::make_shared<Batch>(Batch{.end = EndReason::kExit}); }

class ServiceTest : public ::testing::Test {
 protected:
  void SetUp() override { Start(); }

  void Start() {
    service_ = nullptr;
    absl::StatusOr<std::unique_ptr<Service>> service = Service::Start(spec_, options_);
    ASSERT_TRUE(service.ok()) << service.status();
    service_ = *std::move(service);
  }

  Outcome Report() const {
    Outcome outcome;
    const absl::StatusOr<Summary> summary =
        Connection(options_.endpoint).Report(false, [&](std::vector<Finding> findings) {
          std::ranges::move(findings, std::back_inserter(outcome.findings));
        });
    EXPECT_TRUE(summary.ok()) << summary.status();
    outcome.summary = summary.value_or(Summary());
    return outcome;
  }

  void AwaitEvents(uint64_t count) const {
    while (Report().summary.events < count && !HasFailure()) {
      std::this_thread::sleep_for(milliseconds(5));
    }
  }

  const Spec spec_ = MustCompile(kOpenClose);
  ServiceOptions options_{
      .endpoint = {.socket_path = fmt::format("{}/runvow-{}.sock", ::testing::TempDir(), getpid())},
      .engine = {.shards = 2}};
  const Connection connection_{options_.endpoint};
  std::unique_ptr<Service> service_;
};

TEST_F(ServiceTest, OnlyItsOwnerCanOpenTheSocketAndNoOtherServerTakesIt) {
  EXPECT_EQ(std::filesystem::status(options_.endpoint.socket_path).permissions(),
            std::filesystem::perms(0600));
  EXPECT_THAT(std::string(Service::Start(spec_, options_).status().message()),
              HasSubstr("another server listens here"));
}

TEST_F(ServiceTest, DropsRepeatsRefusesGapsAndResumes) {
  RawCall first(connection_);
  const v1::IngestResponse welcome = first.Ask("hello { version: 1 stream_id: 's' }");
  EXPECT_GT(welcome.credits(), 0);
  EXPECT_TRUE(welcome.plan().properties(0).events(0).creates());
  EXPECT_EQ(first.Ask(kFirstBatch).acknowledged(), 1);
  first.Say(kFirstBatch);
  first.Say("batch { sequence: 3 }");
  EXPECT_EQ(first.Finish(), "batch 3 came where batch 2 was due");
  EXPECT_EQ(Report().verdict(), Verdict::kPending);

  RawCall stranger(connection_);
  stranger.Say("hello { version: 1 stream_id: 's' }");
  EXPECT_THAT(stranger.Finish(), HasSubstr("another stream has this stream_id"));

  RawCall second(connection_);
  EXPECT_EQ(second.Ask("hello { version: 1 stream_id: 's' resumes: true }").acknowledged(), 1);
  EXPECT_EQ(second.Ask(kLastBatch).repeats(), 1);
  EXPECT_EQ(second.Finish(), "");
  EXPECT_EQ(Report().verdict(), Verdict::kSatisfied);
  EXPECT_EQ(Report().summary.events, 2);
}

TEST_F(ServiceTest, AMalformedStreamHarmsNoOther) {
  RawCall good(connection_);
  good.Ask("hello { version: 1 stream_id: 'good' }");
  good.Ask(kFirstBatch);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"batch { sequence: 2 events { sites: 5 } }",
       "batch 2: events.sites[0] is 5, which is not defined as an event's site"},
      {"batch { sequence: 2 new_sites { name: 'write' arity: 3 } }",
       "batch 2: 'write' takes 1 value, but has 3 here"},
      {"hello {}", "message 3 is not a batch"},
  };
  for (int id = 0; const auto& [message, error] : cases) {
    RawCall bad(connection_);
    bad.Ask(fmt::format("hello {{ version: 1 stream_id: 'bad{}' }}", id++));
    bad.Say(kFirstBatch);
    bad.Say(message);
    EXPECT_EQ(bad.Finish(), error);
  }
  for (const auto& [hello, error] :
       {std::pair("version: 2", "version 2"),
        {"version: 1 stream {}", "needs a stream_id"},
        {"version: 1 stream_id: 'x' stream { unwatched: 'Opne' }", "not in the plan"}}) {
    RawCall refused(connection_);
    refused.Say(fmt::format("hello {{ {} }}", hello));
    EXPECT_THAT(refused.Finish(), HasSubstr(error));
  }

  good.Ask("batch { sequence: 2 events { sites: [1, 1] values: [7, 7] } end: END_EXIT }");
  const Outcome outcome = Report();
  EXPECT_THAT(outcome.Brief(), ElementsAre("3:f=7"));
  EXPECT_EQ(outcome.summary.incomplete_streams, cases.size());
}

TEST_F(ServiceTest, AStreamWhoseClientStaysAwayIsBroken) {
  options_.grace = milliseconds(10);
  Start();
  RawCall call(connection_);
  call.Ask("hello { version: 1 stream_id: 's' }");
  call.Ask(kFirstBatch);
  EXPECT_EQ(call.Finish(), "the call ended before a batch with an end");
  while (Report().verdict() == Verdict::kPending) std::this_thread::sleep_for(milliseconds(5));
  EXPECT_EQ(Report().verdict(), Verdict::kInconclusive);
  EXPECT_THAT(Report().findings, IsEmpty());
}

TEST_F(ServiceTest, ManyStreamsAtOnceAreEachCountedOnce) {
  const std::unique_ptr<Destination> uplink = MakeUplink(connection_, {.queue_bytes = 5000});
  std::vector<std::jthread> clients(20);
  for (std::jthread& client : clients) {
    client = std::jthread([&] {
      const std::unique_ptr<StreamSink> sink = uplink->Open({.name = "s"});
      for (int batch = 0; batch < 30; ++batch) {
        EXPECT_TRUE(sink->Push(Files(batch * 100, 100, batch == 29)).ok());
      }
      EXPECT_TRUE(sink->Push(End()).ok());
    });
  }
  clients.clear();
  ASSERT_TRUE(uplink->Drain().ok());
  EXPECT_EQ(Report().summary.events, 20 * 6001);
  EXPECT_EQ(Report().Brief(), std::vector<std::string>(20, "6001:f=2999"));
}

TEST_F(ServiceTest, AfterARestartTheStreamGoesOnWithNoFalseAlarm) {
  const std::unique_ptr<Destination> uplink = MakeUplink(connection_, {.queue_bytes = 1});
  const std::unique_ptr<StreamSink> sink = uplink->Open({.name = "s"});
  ASSERT_TRUE(sink->Push(Files(0, 10)).ok());
  ASSERT_TRUE(
      sink->Push(std::make_shared<Batch>()).ok());  // Waits for the first to be acknowledged.
  Start();
  auto stray =
      std::make_shared<Batch>(Batch{.sites = {1}, .starts = {0}, .values = {Value::Integer(500)}});
  for (const BatchPtr& batch : {BatchPtr(stray), Files(10, 1, true), End()}) {
    ASSERT_TRUE(sink->Push(batch).ok());
  }
  ASSERT_TRUE(uplink->Drain().ok());
  EXPECT_EQ(sink->Losses(), 1);
  EXPECT_THAT(Report().Brief(), ElementsAre("24:f=10"));
  EXPECT_EQ(Report().summary.incomplete_streams, 1);
}

TEST_F(ServiceTest, WhatIsShedInAnOutageIsCounted) {
  service_ = nullptr;
  const std::unique_ptr<Destination> uplink =
      MakeUplink(connection_, {.patience = milliseconds(50), .sheds = true, .queue_bytes = 1});
  const std::unique_ptr<StreamSink> sink = uplink->Open({.name = "s"});
  for (const BatchPtr& batch : {Files(0, 10), Files(10, 10, true), Files(20, 10), End()}) {
    ASSERT_TRUE(sink->Push(batch).ok());
  }
  EXPECT_THAT(std::string(uplink->Drain().message()), HasSubstr("61 events were lost"));
  Start();
  while (Report().summary.lost == 0 && !HasFailure()) std::this_thread::sleep_for(milliseconds(5));
  EXPECT_EQ(Report().summary.lost, 41);
  EXPECT_EQ(Report().summary.events, 20);
  EXPECT_EQ(Report().verdict(), Verdict::kInconclusive);
}

TEST_F(ServiceTest, SaysHowManyFindingsItHadNoRoomFor) {
  options_.finding_budget = 1000;
  Start();
  const std::unique_ptr<Destination> uplink = MakeUplink(connection_, {});
  const std::unique_ptr<StreamSink> sink = uplink->Open({.name = "s"});
  for (int file = 0; file < 100; ++file) ASSERT_TRUE(sink->Push(Files(file, 1, true)).ok());
  AwaitEvents(300);
  const Outcome outcome = Report();
  EXPECT_EQ(outcome.Brief().back(), "300:f=99");
  EXPECT_GT(outcome.summary.forgotten_findings, 0);
  EXPECT_EQ(outcome.summary.forgotten_findings + outcome.findings.size(), 100);
}

TEST(Endpoint, TcpNeedsLoopbackAndAToken) {
  EXPECT_EQ(ParseEndpoint("localhost:5", "t")->Text(), "127.0.0.1:5");
  EXPECT_EQ(ParseEndpoint("[::1]:5", "t")->Text(), "[::1]:5");
  EXPECT_THAT(std::string(ParseEndpoint("127.0.0.1:5", "").status().message()),
              HasSubstr("needs a token"));
  for (const char* address : {"0.0.0.0:5", "[::]:5", ":5", "192.0.2.1:5", "127.0.0.1.example:5"}) {
    EXPECT_THAT(std::string(ParseEndpoint(address, "t").status().message()),
                HasSubstr("limited to loopback"));
  }
  EXPECT_FALSE(ParseEndpoint("/tmp/server.sock", "t").ok());
  EXPECT_FALSE(ParseEndpoint("unix:" + std::string(200, 'x'), "").ok());
}

}  // namespace
}  // namespace runvow::testing
