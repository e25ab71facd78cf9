#include "ingest/rpc/connection.h"

#include <grpcpp/create_channel.h>

#include "events/status.h"
#include "proto/batch_codec.h"
#include "proto/report_codec.h"
#include "proto/runvow.grpc.pb.h"

namespace runvow {
namespace {

constexpr int kFirstRetryMs = 100;
constexpr int kLaterRetriesMs = 500;
constexpr std::chrono::milliseconds kAnswerTime(2000);

}  // namespace

Connection::Connection(Endpoint endpoint) : endpoint_(std::move(endpoint)) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kFirstRetryMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLaterRetriesMs);
  arguments.SetMaxReceiveMessageSize(-1);
  // The address is numeric, and saying so keeps the name resolver out of it.
  const char* scheme = endpoint_.is_unix()               ? ""
                       : endpoint_.host.starts_with('[') ? "ipv6:"
                                                         : "ipv4:";
  channel_ = grpc::CreateCustomChannel(scheme + endpoint_.Target(),
                                       grpc::InsecureChannelCredentials(), arguments);
}

void Connection::Authorize(grpc::ClientContext& context) const {
  if (!endpoint_.token.empty()) {
    context.AddMetadata(kAuthorizationHeader, endpoint_.Authorization());
  }
}

absl::Status Connection::Explain(const grpc::Status& status) const {
  const grpc::StatusCode code = status.error_code();
  if (code == grpc::UNAVAILABLE || code == grpc::DEADLINE_EXCEEDED || code == grpc::CANCELLED) {
    return absl::UnavailableError(endpoint_.Text() + ": no server answers");
  }
  return At(endpoint_.Text(), {static_cast<absl::StatusCode>(code), status.error_message()});
}

absl::StatusOr<ServerPlan> Connection::FetchPlan(std::chrono::milliseconds patience) const {
  grpc::ClientContext context;
  Authorize(context);
  context.set_wait_for_ready(patience.count() > 0);
  context.set_deadline(std::chrono::system_clock::now() +
                       (patience.count() > 0 ? patience : kAnswerTime));
  const auto call = v1::Runvow::NewStub(channel_)->Ingest(&context);
  v1::IngestRequest request;
  request.mutable_hello()->set_version(kWireVersion);
  v1::IngestResponse response;
  call->WriteLast(request, {});
  call->Read(&response);
  RUNVOW_RETURN_IF_ERROR(Explain(call->Finish()));

  ServerPlan plan{.specs = Decode(response.plan().specs()),
                  .threshold = response.plan().threshold()};
  for (const v1::Plan::Property& property : response.plan().properties()) {
    for (const v1::Plan::Event& event : property.events()) {
      plan.vocabulary.Add({event.name(), event.arity()});
    }
  }
  return plan;
}

absl::StatusOr<Summary> Connection::Report(
    bool follow, const std::function<void(std::vector<Finding>)>& listener) const {
  grpc::ClientContext context;
  Authorize(context);
  v1::ReportRequest request;
  request.set_follow(follow);
  const auto call = v1::Runvow::NewStub(channel_)->Report(&context, request);
  absl::StatusOr<Summary> summary =
      absl::DataLossError(endpoint_.Text() + ": the report has no summary");
  for (v1::ReportResponse response; call->Read(&response);) {
    std::vector<Finding> findings;
    for (const v1::Finding& finding : response.findings()) findings.push_back(Decode(finding));
    listener(std::move(findings));
    if (response.has_summary()) summary = Decode(response.summary());
  }
  RUNVOW_RETURN_IF_ERROR(Explain(call->Finish()));
  return summary;
}

}  // namespace runvow
