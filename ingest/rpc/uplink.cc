#include "ingest/rpc/uplink.h"

#include <grpcpp/alarm.h>
#include <grpcpp/channel.h>

#include <condition_variable>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "events/status.h"
#include "ingest/rpc/completion.h"
#include "ingest/rpc/outbox.h"
#include "proto/batch_codec.h"
#include "proto/runvow.grpc.pb.h"

namespace runvow {
namespace {

// Waits are counted in these, so that time during which this process is stopped does not count.
constexpr std::chrono::milliseconds kSlice(50);

constexpr uint64_t kBatchesPerAnswer = 4;

class Upload;

// One mutex guards this and every upload.
struct Shared {
  const Connection& connection;
  const UplinkOptions options;
  const std::unique_ptr<v1::Runvow::Stub> stub = v1::Runvow::NewStub(connection.channel());
  grpc::CompletionQueue queue;
  std::mutex mutex;
  std::condition_variable changed;
  std::set<std::shared_ptr<Upload>> uploads;  // Until their last call is over.
  v1::IngestRequest request;                  // Scratch.
  uint64_t answers = 0;
  bool stalled = false;  // Patience ran out, and nothing has been acknowledged since.
  bool closing = false;
  uint64_t shed = 0;     // By uploads that are gone.
  absl::Status failure;  // The first.

  // Returns false if the server stays silent for too long.
  template <typename Condition>
  bool Await(std::unique_lock<std::mutex>& lock, const Condition& condition) {
    auto waited = std::chrono::milliseconds::zero();
    for (uint64_t seen = answers; !condition();) {
      if (stalled) return false;
      if (changed.wait_for(lock, kSlice) == std::cv_status::timeout) waited += kSlice;
      if (std::exchange(seen, answers) != answers) waited = {};
      stalled = waited >= options.patience;
    }
    return true;
  }
};

std::string RandomId() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// One stream, over as many calls as it takes. Its members are called with the mutex held.
class Upload : public std::enable_shared_from_this<Upload> {
 public:
  Upload(Shared& shared, const StreamInfo& info) : shared_(shared), name_(info.name) {
    hello_.set_version(kWireVersion);
    hello_.set_stream_id(RandomId());
    Encode(info, *hello_.mutable_stream());
  }

  const Outbox& outbox() const { return outbox_; }

  void Connect(bool /*ok*/) {
    if (shared_.closing) return Retire();
    call_ = std::make_unique<Call>();
    shared_.connection.Authorize(call_->context);
    call_->context.set_wait_for_ready(true);
    call_->stream = shared_.stub->PrepareAsyncIngest(&call_->context, &shared_.queue);
    call_->stream->StartCall(Then(shared_from_this(), &Upload::OnStarted));
  }

  void Cancel() {
    if (call_ != nullptr) call_->context.TryCancel();
  }

  absl::Status Push(std::unique_lock<std::mutex>& lock, BatchPtr batch) {
    const bool has_room = batch->end || shared_.Await(lock, [&] {
      return outbox_.bytes() < shared_.options.queue_bytes || !failure_.ok();
    });
    if (!failure_.ok()) return failure_;
    if (has_room) {
      ending_ = batch->end.has_value();
      outbox_.Add(std::move(batch));
      Send();
    } else if (shared_.options.sheds) {
      outbox_.Shed(*batch);
    } else {
      failure_ = shared_.connection.Explain(grpc::Status::CANCELLED);
    }
    return failure_;
  }

  void Abandon(std::unique_lock<std::mutex>& lock) {
    if (!ending_) Push(lock, BrokenEnd()).IgnoreError();
  }

 private:
  struct Call {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::IngestRequest, v1::IngestResponse>> stream;
    v1::IngestResponse response;
    grpc::Status status;
    uint64_t sent = 0;
    uint64_t limit = 0;  // The last batch that it has credit for.
    bool writing = false;
    bool over = false;
  };

  void OnStarted(bool ok) {
    if (!ok) return OnAnswer(false);
    v1::IngestRequest request;
    hello_.set_acknowledged(outbox_.acknowledged());
    *request.mutable_hello() = hello_;
    hello_.set_resumes(true);
    Write(request);
    call_->stream->Read(&call_->response, Then(shared_from_this(), &Upload::OnAnswer));
  }

  void Write(const v1::IngestRequest& request) {
    call_->writing = true;
    call_->stream->Write(request, Then(shared_from_this(), &Upload::OnWritten));
  }

  void Send() {
    if (call_ == nullptr || call_->writing || call_->over ||
        call_->sent >= std::min(call_->limit, outbox_.last())) {
      return;
    }
    v1::Batch& wire = *shared_.request.mutable_batch();
    Encode(outbox_.at(++call_->sent), wire);
    wire.set_sequence(call_->sent);
    const bool more_follow = call_->sent < std::min(call_->limit, outbox_.last());
    shared_.request.set_defers_answer(more_follow && call_->sent % kBatchesPerAnswer != 0);
    Write(shared_.request);
  }

  void OnWritten(bool ok) {
    call_->writing = false;
    if (call_->over) return Finish();
    if (ok) Send();
  }

  void OnAnswer(bool ok) {
    if (!ok) {
      call_->over = true;
      if (!call_->writing) Finish();
      return;
    }
    const v1::IngestResponse& response = call_->response;
    if (response.restarted()) outbox_.Restart();
    outbox_.Acknowledge(response.acknowledged());
    call_->sent = std::max(call_->sent, outbox_.acknowledged());
    call_->limit = std::max(call_->limit, outbox_.acknowledged() + response.credits());
    ++shared_.answers;
    shared_.stalled = false;
    // Waking a thread costs as much as a thousand events, so the pusher sleeps until it has room
    // for many.
    if (outbox_.bytes() <= shared_.options.queue_bytes / 2) shared_.changed.notify_all();
    call_->stream->Read(&call_->response, Then(shared_from_this(), &Upload::OnAnswer));
    Send();
  }

  void Finish() {
    call_->stream->Finish(&call_->status, Then(shared_from_this(), &Upload::OnFinished));
  }

  void OnFinished(bool /*ok*/) {
    const absl::Status status = shared_.connection.Explain(std::exchange(call_, nullptr)->status);
    if (shared_.closing || (ending_ && outbox_.is_empty())) return Retire();
    if (absl::IsUnavailable(status)) {
      retry_.Set(&shared_.queue, std::chrono::system_clock::now() + kSlice,
                 Then(shared_from_this(), &Upload::Connect));
      return;
    }
    failure_ = status.ok() ? absl::DataLossError("the server ended the stream early") : status;
    shared_.failure.Update(At(name_, failure_));
    Retire();
  }

  void Retire() {
    if (failure_.ok()) shared_.shed += outbox_.Undelivered();
    shared_.uploads.erase(shared_from_this());
    shared_.changed.notify_all();
  }

  Shared& shared_;
  const std::string name_;
  v1::Hello hello_;
  Outbox outbox_;
  std::unique_ptr<Call> call_;
  grpc::Alarm retry_;
  bool ending_ = false;
  absl::Status failure_;
};

class UploadSink final : public StreamSink {
 public:
  UploadSink(Shared& shared, const StreamInfo& info)
      : shared_(shared), upload_(std::make_shared<Upload>(shared, info)) {
    const std::lock_guard lock(shared_.mutex);
    shared_.uploads.insert(upload_);
    upload_->Connect(true);
  }
  ~UploadSink() override {
    std::unique_lock lock(shared_.mutex);
    upload_->Abandon(lock);
  }

  absl::Status Push(BatchPtr batch) override {
    std::unique_lock lock(shared_.mutex);
    return upload_->Push(lock, std::move(batch));
  }

  uint64_t Losses() const override {
    const std::lock_guard lock(shared_.mutex);
    return upload_->outbox().losses();
  }

 private:
  Shared& shared_;
  const std::shared_ptr<Upload> upload_;
};

class Uplink final : public Destination {
 public:
  Uplink(const Connection& connection, UplinkOptions options)
      : shared_{connection, options}, thread_(&Uplink::Drive, this) {}

  ~Uplink() override {
    std::unique_lock lock(shared_.mutex);
    shared_.closing = true;
    for (const std::shared_ptr<Upload>& upload : shared_.uploads) upload->Cancel();
    shared_.changed.wait(lock, [&] { return shared_.uploads.empty(); });
    lock.unlock();
    shared_.queue.Shutdown();
    thread_.join();
  }

  std::unique_ptr<StreamSink> Open(const StreamInfo& info) override {
    return std::make_unique<UploadSink>(shared_, info);
  }

  absl::Status Drain() override {
    std::unique_lock lock(shared_.mutex);
    const bool drained = shared_.Await(lock, [&] { return shared_.uploads.empty(); });
    uint64_t lost = shared_.shed;
    for (const std::shared_ptr<Upload>& upload : shared_.uploads) {
      lost += upload->outbox().Undelivered();
    }
    if (!shared_.failure.ok() || (drained && lost == 0)) return shared_.failure;
    return absl::DataLossError(
        fmt::format("{}: {}; {} lost, and not checked", shared_.connection.endpoint().Text(),
                    drained ? "the server was away for too long" : "no server answers",
                    lost == 1 ? "1 event was" : fmt::format("{} events were", lost)));
  }

 private:
  void Drive() {
    void* tag = nullptr;
    for (bool ok = false; shared_.queue.Next(&tag, &ok);) {
      const std::lock_guard lock(shared_.mutex);
      Continue(tag, ok);
    }
  }

  Shared shared_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Destination> MakeUplink(const Connection& connection, UplinkOptions options) {
  return std::make_unique<Uplink>(connection, options);
}

}  // namespace runvow
