// The folder in which watched processes put their rings. Only its owner can open it.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "launch/shared_file.h"
#include "probes/ring/layout.h"

namespace runvow {

class RingFolder {
 public:
  static absl::StatusOr<std::unique_ptr<RingFolder>> Create(bool samples);
  ~RingFolder();

  const std::string& path() const { return path_; }
  ring::Control& control() const { return *control_; }

  // The rings that have appeared since the last call, oldest first. Their names are removed.
  std::vector<absl::StatusOr<SharedFile<ring::Ring>>> TakeRings();

  // Whether some process has the probe loaded, with a ring or not.
  bool HasMembers() const { return !control_.IsAbandoned(); }

  // Returns at once if the bell has rung since it had this value.
  void AwaitBell(uint32_t seen, std::chrono::nanoseconds longest) const;

 private:
  RingFolder(std::string path, Descriptor lock, SharedFile<ring::Control> control)
      : path_(std::move(path)), lock_(std::move(lock)), control_(std::move(control)) {}

  const std::string path_;
  const Descriptor lock_;  // Tells probes that the relay lives.
  const SharedFile<ring::Control> control_;
  uint32_t seen_rings_ = 0;
};

}  // namespace runvow
