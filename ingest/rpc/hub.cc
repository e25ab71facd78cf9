#include "ingest/rpc/hub.h"

#include <openssl/crypto.h>

#include "ingest/rpc/endpoint.h"
#include "proto/report_codec.h"

namespace runvow {

Hub::Hub(const Spec& spec, EngineOptions options, size_t finding_budget,
         std::string required_authorization)
    : authorization(std::move(required_authorization)),
      log(finding_budget),
      engine(spec, options, [this](const std::vector<Finding>& findings) { log.Append(findings); }),
      sessions(engine) {
  for (const Plan& planned : spec.plans) {
    v1::Plan::Property& property = *plan.add_properties();
    property.set_name(planned.property.name);
    for (const Event& event : planned.property.events) {
      v1::Plan::Event& wire = *property.add_events();
      wire.set_name(event.name.name);
      wire.set_arity(event.name.arity);
      wire.set_creates(event.creates);
    }
  }
  Encode(spec.sources, *plan.mutable_specs());
  plan.set_threshold(options.threshold);
}

absl::Status Hub::Authorize(const grpc::ServerContext& context) const {
  if (authorization.empty()) return absl::OkStatus();
  const auto given = context.client_metadata().find(kAuthorizationHeader);
  if (given != context.client_metadata().end() && given->second.size() == authorization.size() &&
      CRYPTO_memcmp(given->second.data(), authorization.data(), authorization.size()) == 0) {
    return absl::OkStatus();
  }
  return absl::UnauthenticatedError("the token is missing or wrong");
}

}  // namespace runvow
