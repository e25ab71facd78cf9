// One Ingest call. At most one read and one write are under way. It reads only while the stream has
// credit, so a client that ignores its credits is merely held up.
#include <algorithm>
#include <optional>

#include "events/status.h"
#include "ingest/rpc/completion.h"
#include "ingest/rpc/hub.h"

namespace runvow {
namespace {

// Batches under way, shared among all streams. Each has at least one.
constexpr uint32_t kCreditPool = 512;
constexpr uint32_t kMaxCredits = 16;

class IngestCall final : public SessionCarrier, public std::enable_shared_from_this<IngestCall> {
 public:
  IngestCall(Hub& hub, grpc::ServerCompletionQueue& queue)
      : count_(hub), hub_(hub), queue_(queue) {}

  void Await() {
    hub_.service.RequestIngest(&context_, &stream_, &queue_, &queue_,
                               Then(shared_from_this(), &IngestCall::OnCalled));
  }

  void OnProgress() override {
    const std::lock_guard lock(mutex_);
    Proceed();
  }

  void OnReplaced() override { context_.TryCancel(); }

 private:
  void OnCalled(bool ok) {
    if (!ok) return;
    AwaitIngestCall(hub_, queue_);
    const std::lock_guard lock(mutex_);
    if (absl::Status status = hub_.Authorize(context_); !status.ok()) outcome_ = std::move(status);
    Proceed();
  }

  // The mutex is not held while a message is taken: the engine may call OnProgress() meanwhile.
  void OnRead(bool ok) {
    absl::Status status =
        ok ? Take() : absl::FailedPreconditionError("the call ended before a batch with an end");
    const std::lock_guard lock(mutex_);
    reading_ = false;
    if (!status.ok() && !outcome_) outcome_ = std::move(status);
    Proceed();
  }

  absl::Status Take() {
    static thread_local v1::IngestRequest request;
    ++messages_;
    absl::Status status;
    if (!grpc::SerializationTraits<v1::IngestRequest>::Deserialize(&incoming_, &request).ok()) {
      status = Invalid("message {} is not an IngestRequest", messages_);
    } else if (session_ == nullptr) {
      return Greet(request);
    } else if (request.has_batch()) {
      if (!request.defers_answer()) wanted_ = request.batch().sequence();
      return session_->Take(request.batch());
    } else {
      status = Invalid("message {} is not a batch", messages_);
    }
    if (session_ != nullptr) session_->Break();
    return status;
  }

  absl::Status Greet(const v1::IngestRequest& request) {
    if (!request.has_hello()) return Invalid("the first message must be a Hello");
    const v1::Hello& hello = request.hello();
    if (hello.version() != kWireVersion) {
      return Invalid("the client has version {} of the format, and this server has {}",
                     hello.version(), kWireVersion);
    }
    if (hello.stream_id().empty() && hello.has_stream()) {
      return Invalid("a stream needs a stream_id");
    }
    std::shared_ptr<Session> session;
    if (!hello.stream_id().empty()) {
      RUNVOW_ASSIGN_OR_RETURN(session, hub_.sessions.Greet(hello));
      session->Attach(shared_from_this());
      ++hub_.ingest_calls;
    }
    const std::lock_guard lock(mutex_);
    session_ = std::move(session);
    if (session_ != nullptr) wanted_ = session_->admitted();
    welcome_.emplace();
    *welcome_->mutable_plan() = hub_.plan;
    welcome_->set_restarted(session_ != nullptr && hello.acknowledged() > session_->admitted());
    if (session_ == nullptr) outcome_ = absl::OkStatus();
    return absl::OkStatus();
  }

  void OnWritten(bool ok) {
    const std::lock_guard lock(mutex_);
    writing_ = false;
    if (!ok && !outcome_) outcome_ = absl::CancelledError();
    Proceed();
  }

  void OnFinished(bool /*ok*/) {
    if (session_ == nullptr) return;
    session_->Detach(*this);
    --hub_.ingest_calls;
  }

  // Starts whatever is due.
  void Proceed() {
    if (finished_) return;
    const bool ended = session_ != nullptr && session_->ended();
    const uint64_t acknowledged = session_ == nullptr ? 0 : session_->acknowledged();
    const uint64_t under_way = session_ == nullptr ? 0 : session_->admitted() - acknowledged;
    const uint32_t credits =
        std::clamp(kCreditPool / std::max(hub_.ingest_calls.load(), 1U), 1U, kMaxCredits);
    const bool due = acknowledged > written_ && (written_ < wanted_ || ended || outcome_);
    if (!writing_ && (welcome_ || due)) Write(acknowledged, credits);
    if (reading_) return;
    if (!outcome_ && !ended) {
      if (under_way >= credits) return;
      reading_ = true;
      stream_.Read(&incoming_, Then(shared_from_this(), &IngestCall::OnRead));
    } else if (!writing_ && under_way == 0) {
      finished_ = true;
      stream_.Finish(ToGrpc(outcome_.value_or(absl::OkStatus())),
                     Then(shared_from_this(), &IngestCall::OnFinished));
    }
  }

  void Write(uint64_t acknowledged, uint32_t credits) {
    v1::IngestResponse response =
        std::exchange(welcome_, std::nullopt).value_or(v1::IngestResponse());
    response.set_acknowledged(acknowledged);
    response.set_credits(credits);
    response.set_repeats(session_ == nullptr ? 0 : session_->repeats());
    written_ = acknowledged;
    writing_ = true;
    const grpc::Slice bytes(response.SerializeAsString());
    stream_.Write(grpc::ByteBuffer(&bytes, 1), Then(shared_from_this(), &IngestCall::OnWritten));
  }

  const CallCount count_;
  Hub& hub_;
  grpc::ServerCompletionQueue& queue_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  grpc::ByteBuffer incoming_;
  uint64_t messages_ = 0;
  std::atomic<uint64_t> wanted_ = 0;  // The last batch whose acknowledgement was not deferred.

  std::mutex mutex_;
  std::shared_ptr<Session> session_;
  std::optional<v1::IngestResponse> welcome_;
  std::optional<absl::Status> outcome_;  // Once set, nothing more is read.
  uint64_t written_ = 0;
  bool reading_ = false;
  bool writing_ = false;
  bool finished_ = false;
};

}  // namespace

void AwaitIngestCall(Hub& hub, grpc::ServerCompletionQueue& queue) {
  std::make_shared<IngestCall>(hub, queue)->Await();
}

}  // namespace runvow
