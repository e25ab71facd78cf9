// One Report call. It is one chain of steps, of which at most one is under way.
#include <grpcpp/alarm.h>

#include <optional>

#include "ingest/rpc/completion.h"
#include "ingest/rpc/hub.h"
#include "proto/report_codec.h"

namespace runvow {
namespace {

class ReportCall : public std::enable_shared_from_this<ReportCall> {
 public:
  ReportCall(Hub& hub, grpc::ServerCompletionQueue& queue)
      : count_(hub), hub_(hub), queue_(queue) {}

  void Await() {
    hub_.service.RequestReport(&context_, &request_, &writer_, &queue_, &queue_,
                               Then(shared_from_this(), &ReportCall::OnCalled));
  }

 private:
  void OnCalled(bool ok) {
    if (!ok) return;
    AwaitReportCall(hub_, queue_);
    if (const absl::Status status = hub_.Authorize(context_); !status.ok()) {
      writer_.Finish(ToGrpc(status), Then(shared_from_this(), &ReportCall::OnFinished));
      return;
    }
    Send(true);
  }

  // Writes even with nothing to say, since only a failed write shows that a follower has left.
  void Send(bool /*ok*/) {
    if (!summary_ && (!request_.follow() || hub_.stopping)) {
      summary_ = hub_.engine.Summarize([&] { stop_ = hub_.log.end(); });
    }
    v1::ReportResponse response;
    forgotten_ += hub_.log.Read(next_, stop_, response);
    if (!summary_ || next_ < stop_) {
      writer_.Write(response, Then(shared_from_this(), &ReportCall::OnWritten));
      return;
    }
    summary_->forgotten_findings = forgotten_;
    Encode(*summary_, *response.mutable_summary());
    writer_.WriteAndFinish(response, {}, grpc::Status::OK,
                           Then(shared_from_this(), &ReportCall::OnFinished));
  }

  void OnWritten(bool ok) {
    if (!ok) return;
    // The log wakes it from within the engine, so the next step moves to the queue's thread.
    const auto wake = [self = shared_from_this()] {
      self->alarm_.Set(&self->queue_, gpr_time_0(GPR_CLOCK_MONOTONIC),
                       Then(self, &ReportCall::Send));
    };
    if (summary_ || hub_.stopping || !hub_.log.Await(next_, wake)) Send(true);
  }

  void OnFinished(bool /*ok*/) {}

  const CallCount count_;
  Hub& hub_;
  grpc::ServerCompletionQueue& queue_;
  grpc::ServerContext context_;
  v1::ReportRequest request_;
  grpc::ServerAsyncWriter<v1::ReportResponse> writer_{&context_};
  grpc::Alarm alarm_;
  uint64_t next_ = 0;
  uint64_t stop_ = UINT64_MAX;
  uint64_t forgotten_ = 0;
  std::optional<Summary> summary_;
};

}  // namespace

void AwaitReportCall(Hub& hub, grpc::ServerCompletionQueue& queue) {
  std::make_shared<ReportCall>(hub, queue)->Await();
}

}  // namespace runvow
