// The program that `runvow run` starts. Its terminal, descriptors and signals are its own.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <set>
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

  // Orphans of the program become children of this process. Returns whether a child has ended.
  // Until Reap(), the kernel can still say how.
  bool Poll();
  void Reap();

  // Once the program has ended: its exit status, or 128 and its signal.
  std::optional<int> status() const { return status_; }
  bool was_interrupted() const { return interrupted_; }
  // Whether the program, or a process that it started, is still there.
  bool HasDescendants() const;

  // Whether a signal asked this process to stop after the child had ended.
  static bool WaitIsCancelled();

 private:
  Child() = default;

  pid_t pid_ = 0;
  pid_t ended_ = 0;
  bool interrupted_ = false;
  std::set<pid_t> strangers_;  // Children from before this process became runvow.
  std::optional<int> status_;
};

}  // namespace runvow
