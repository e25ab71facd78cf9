#include "ingest/rpc/endpoint.h"

#include <arpa/inet.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "events/status.h"

namespace runvow {
namespace {

constexpr std::string_view kUnixScheme = "unix:";
constexpr int kMaxPort = 65535;

absl::StatusOr<std::string> DefaultSocket() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  const std::string folder = runtime != nullptr && *runtime != 0
                                 ? fmt::format("{}/runvow", runtime)
                                 : fmt::format("/tmp/runvow-{}", geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat info{};
  if (lstat(folder.c_str(), &info) != 0) return SystemError(folder);
  if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() ||
      (info.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return Invalid("{}: this must be a folder that only you can open", folder);
  }
  return folder + "/server.sock";
}

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "[::1]" || (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
                             ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

}  // namespace

std::string Endpoint::Text() const {
  return is_unix() ? fmt::format("{}{}", kUnixScheme, socket_path)
                   : fmt::format("{}:{}", host, port);
}

std::string Endpoint::Target() const {
  return is_unix() && socket_path.starts_with("//") ? "unix://" + socket_path : Text();
}

absl::StatusOr<Endpoint> ParseEndpoint(std::string_view address, std::string token) {
  Endpoint endpoint{.token = std::move(token)};
  if (!std::ranges::all_of(endpoint.token, absl::ascii_isgraph)) {
    return Invalid("a token must be printable ASCII, with no spaces");
  }
  if (address.empty() || address.starts_with(kUnixScheme)) {
    RUNVOW_ASSIGN_OR_RETURN(
        endpoint.socket_path,
        address.empty() ? DefaultSocket() : std::string(address.substr(kUnixScheme.size())));
    const size_t limit = sizeof(sockaddr_un::sun_path) - 1;
    if (endpoint.socket_path.empty() || endpoint.socket_path.size() > limit ||
        endpoint.socket_path.find_first_of("%?#") != std::string::npos) {
      return Invalid("{}: a socket's path has 1 to {} bytes, and none of % ? #", endpoint.Text(),
                     limit);
    }
    return endpoint;
  }
  const size_t colon = address.rfind(':');
  if (colon == std::string_view::npos || address.find('/') != std::string_view::npos ||
      !absl::SimpleAtoi(std::string(address.substr(colon + 1)), &endpoint.port) ||
      endpoint.port < 0 || endpoint.port > kMaxPort) {
    return Invalid("'{}' is not an address: write unix:PATH or HOST:PORT", address);
  }
  endpoint.host = address.substr(0, colon);
  if (endpoint.host == "localhost") endpoint.host = "127.0.0.1";
  if (!IsLoopback(endpoint.host)) {
    return Invalid(
        "{}: TCP is not encrypted, so it is limited to loopback addresses, such as 127.0.0.1",
        address);
  }
  if (endpoint.token.empty()) {
    return Invalid("{}: TCP needs a token; set RUNVOW_TOKEN, or give --token-file", address);
  }
  return endpoint;
}

}  // namespace runvow
