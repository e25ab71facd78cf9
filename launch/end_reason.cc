#include "launch/end_reason.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace runvow {
namespace {

// Of /proc/PID/stat, counted from the first after the command's name. See proc(5).
constexpr size_t kFlagsField = 6;
constexpr size_t kExitCodeField = 49;
constexpr uint32_t kExitingFlag = 4;

}  // namespace

EndReason FindEndReason(const ring::Ring& ring, bool has_successor) {
  if (ring.exited != 0) return EndReason::kExit;
  if (has_successor) return EndReason::kExec;
  if (ring.pid_namespace != ring::PidNamespace()) return EndReason::kBroken;
  std::string stat;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", ring.pid)), stat, '\0');
  const size_t open = stat.find('(');
  const size_t close = stat.rfind(") ");
  if (close == std::string::npos) return EndReason::kBroken;
  const std::vector<std::string> fields = absl::StrSplit(stat.substr(close + 2), ' ');
  uint32_t flags = 0;
  int status = 0;
  if (fields.size() <= kExitCodeField || !absl::SimpleAtoi(fields[kFlagsField], &flags) ||
      !absl::SimpleAtoi(fields[kExitCodeField], &status)) {
    return EndReason::kBroken;
  }
  if ((flags & kExitingFlag) == 0) return EndReason::kExec;
  if (WIFSIGNALED(status)) return EndReason::kSignal;
  const std::string_view command(ring.command, strnlen(ring.command, sizeof ring.command));
  return stat.substr(open + 1, close - open - 1) == command ? EndReason::kBroken : EndReason::kExec;
}

}  // namespace runvow
