// The properties of some spec files, ready to run.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "events/vocabulary.h"
#include "language/plan.h"

namespace runvow {

struct Spec {
  std::vector<SpecSource> sources;
  std::vector<Plan> plans;
  Vocabulary vocabulary;
  std::vector<std::string> warnings;
};

// An error underlines its place.
absl::StatusOr<Spec> Compile(std::vector<SpecSource> sources);

absl::StatusOr<Spec> LoadSpec(const std::vector<std::string>& paths);

}  // namespace runvow
