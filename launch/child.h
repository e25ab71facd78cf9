// The program that `runvow run` starts. Its terminal, descriptors and signals are its own.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "launch/ring_folder.h"

namespace runvow {

// At most one exists at a time. While it does, a signal that someone sends to this process is
// passed on to it, and each signal rings the folder's bell.
class Child {
 public:
  static absl::StatusOr<std::unique_ptr<Child>> Spawn(const std::vector<std::string>& command,
                                                      const RingFolder& folder);
  ~Child();

  // Once it has ended: its exit status, or 128 and its signal. It is reaped only by the destructor,
  // so its id stays its own until then.
  std::optional<int> Poll();

  // Whether a signal asked this process to stop after the child had ended.
  static bool Interrupted();

 private:
  Child() = default;

  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace runvow
