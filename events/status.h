// Making and passing on absl::Status and absl::StatusOr.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace runvow {

template <typename... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// "subject: what errno says".
inline absl::Status SystemError(std::string_view subject, int error = errno) {
  return absl::UnknownError(std::string(subject) + ": " + std::generic_category().message(error));
}

// Puts `place` in front of an error's message.
inline absl::Status At(std::string_view place, const absl::Status& status) {
  return status.ok() ? status
                     : absl::Status(status.code(),
                                    std::string(place) + ": " + std::string(status.message()));
}

}  // namespace runvow

#define RUNVOW_RETURN_IF_ERROR(call)                    \
  do {                                                  \
    if (absl::Status status_ = (call); !status_.ok()) { \
      return status_;                                   \
    }                                                   \
  } while (false)

#define RUNVOW_JOIN_INNER(a, b) a##b
#define RUNVOW_JOIN(a, b) RUNVOW_JOIN_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define RUNVOW_ASSIGN_OR_RETURN(target, call)       \
  auto RUNVOW_JOIN(result_, __LINE__) = (call);     \
  if (!RUNVOW_JOIN(result_, __LINE__).ok()) {       \
    return RUNVOW_JOIN(result_, __LINE__).status(); \
  }                                                 \
  target = *std::move(RUNVOW_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
