#include "invariant_core/invariant.h"

#include <bit>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace runvow {

double Confidence(const Mask& mask, uint64_t samples) {
  return std::ldexp(static_cast<double>(samples), -std::popcount(~mask.fixed));
}

double Drop(const Mask& before, const Mask& after, uint64_t samples) {
  return Confidence(before, samples) - Confidence(after, samples);
}

std::string Describe(const Mask& mask, std::string_view variable) {
  const std::string name(variable);
  if (mask.Least() == mask.Greatest()) return absl::StrCat(name, " == ", mask.Least());
  return absl::StrCat(mask.Least(), " <= ", name, " <= ", mask.Greatest());
}

std::string LocationKey(const StreamInfo& stream, const Site& site) {
  const Location& at = site.location;
  const std::string text(absl::StripAsciiWhitespace(at.source));
  const std::string line =
      text.empty() ? absl::StrCat(at.line) : absl::StrCat("#", absl::Hex(StableHash(text)));
  return absl::StrJoin(
      {stream.service, stream.release, at.file, at.function, line, site.name, site.callee},
      std::string(1, '\0'));
}

}  // namespace runvow
