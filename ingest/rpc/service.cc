#include "ingest/rpc/service.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <thread>
#include <vector>

#include "events/descriptor.h"
#include "events/status.h"
#include "ingest/rpc/completion.h"
#include "ingest/rpc/hub.h"

namespace runvow {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kTick(1000);
constexpr milliseconds kFarewell(200);  // For followers to take their summary.
constexpr int kWaitingCalls = 8;        // On each queue.
constexpr int kWindowBytes = 256 << 10;
constexpr int kMaxReflectionThreads = 4;

// gRPC would silently take the place of another server's socket.
absl::Status RequireVacant(const std::string& path) {
  struct stat info{};
  if (lstat(path.c_str(), &info) != 0) return absl::OkStatus();
  if (!S_ISSOCK(info.st_mode)) return Invalid("{}: this exists, and is not a socket", path);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!probe.is_open()) return SystemError(path);
  const bool stale =
      connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno == ECONNREFUSED;
  return stale ? absl::OkStatus()
               : absl::AlreadyExistsError(path + ": another server listens here");
}

class RunningService final : public Service {
 public:
  RunningService(const Spec& spec, const ServiceOptions& options)
      : options_(options),
        hub_(spec, options.engine, options.finding_budget,
             options.endpoint.token.empty() ? "" : options.endpoint.Authorization()) {}

  absl::Status Listen() {
    Endpoint& endpoint = options_.endpoint;
    if (endpoint.is_unix()) RUNVOW_RETURN_IF_ERROR(RequireVacant(endpoint.socket_path));
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(endpoint.Target(), grpc::InsecureServerCredentials(), &endpoint.port);
    builder.RegisterService(&hub_.service);
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxReflectionThreads));
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Left to tune its own windows, gRPC buffers megabytes for each stream that is held up.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kWindowBytes);
    for (uint32_t i = 0; i < DefaultShards(); ++i) queues_.push_back(builder.AddCompletionQueue());

    const mode_t old_mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    server_ = builder.BuildAndStart();
    umask(old_mask);
    if (server_ == nullptr) {
      return absl::UnavailableError(
          fmt::format("{}: cannot listen here; {}", endpoint.Text(),
                      endpoint.is_unix() ? "does its folder exist, and may you write to it?"
                                         : "is the port in use?"));
    }
    server_->GetHealthCheckService()->SetServingStatus(v1::Runvow::service_full_name(), true);
    for (const auto& queue : queues_) {
      for (int i = 0; i < kWaitingCalls; ++i) {
        AwaitIngestCall(hub_, *queue);
        AwaitReportCall(hub_, *queue);
      }
      threads_.emplace_back([&queue] { Drive(*queue); });
    }
    housekeeper_ = std::thread(&RunningService::KeepHouse, this);
    return absl::OkStatus();
  }

  ~RunningService() override {
    if (server_ != nullptr) {
      {
        const std::lock_guard lock(stop_mutex_);
        hub_.stopping = true;
      }
      stop_.notify_all();
      housekeeper_.join();
      hub_.log.WakeAll();
      server_->Shutdown(std::chrono::system_clock::now() + kFarewell);
      // A queue must not be shut down while a call could still start something on it.
      for (; hub_.calls > 0; std::this_thread::sleep_for(milliseconds(1))) hub_.log.WakeAll();
    }
    for (const auto& queue : queues_) queue->Shutdown();
    for (std::thread& thread : threads_) thread.join();
    for (const auto& queue : queues_) Drive(*queue);
    hub_.sessions.Expire(Session::Clock::time_point::max());
    hub_.engine.Drain().IgnoreError();
  }

  const Endpoint& endpoint() const override { return options_.endpoint; }

 private:
  static void Drive(grpc::CompletionQueue& queue) {
    void* tag = nullptr;
    for (bool ok = false; queue.Next(&tag, &ok);) Continue(tag, ok);
  }

  void KeepHouse() {
    std::unique_lock lock(stop_mutex_);
    while (!stop_.wait_for(lock, std::min(kTick, options_.grace),
                           [&] { return hub_.stopping.load(); })) {
      hub_.sessions.Expire(Session::Clock::now() - options_.grace);
      hub_.log.WakeAll();
    }
  }

  ServiceOptions options_;
  Hub hub_;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::thread> threads_;
  std::mutex stop_mutex_;
  std::condition_variable stop_;
  std::thread housekeeper_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Service>> Service::Start(const Spec& spec,
                                                        const ServiceOptions& options) {
  auto service = std::make_unique<RunningService>(spec, options);
  RUNVOW_RETURN_IF_ERROR(service->Listen());
  return service;
}

}  // namespace runvow
