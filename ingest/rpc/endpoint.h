// Where a server listens, and what it takes to be let in.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace runvow {

inline constexpr char kAuthorizationHeader[] = "authorization";

struct Endpoint {
  std::string socket_path;  // Of a Unix socket,
  std::string host;         // or else a loopback address
  int port = 0;             // and its port.
  std::string token;

  bool is_unix() const { return !socket_path.empty(); }
  std::string Text() const;    // As a user writes it.
  std::string Target() const;  // As gRPC takes it.
  std::string Authorization() const { return "Bearer " + token; }
};

// `address` is "unix:PATH", "HOST:PORT", or empty for this user's default socket. TCP needs a
// token, and since nothing is encrypted, a loopback address.
absl::StatusOr<Endpoint> ParseEndpoint(std::string_view address, std::string token);

}  // namespace runvow
