#include "language/spec.h"

#include <fmt/core.h>

#include <fstream>

#include "events/status.h"
#include "language/parser.h"
#include "language/warnings.h"

namespace runvow {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

void Add(Plan plan, Spec& spec) {
  const Property& property = plan.property;
  for (const Plan& other : spec.plans) {
    if (other.property.name == property.name) {
      throw Diagnostic{property.span,
                       fmt::format("'{}' is also defined at {}", property.name,
                                   Place(*other.source, other.property.span)),
                       ""};
    }
    for (const Event& theirs : other.property.events) {
      for (const Event& ours : property.events) {
        if (ours.name.name != theirs.name.name || ours.name.arity == theirs.name.arity) continue;
        throw Diagnostic{ours.span,
                         fmt::format("'{}' has {} here, but {} at {}", ours.name.name,
                                     Counted(ours.name.arity, "value"), theirs.name.arity,
                                     Place(*other.source, theirs.span)),
                         "write _ for a value that does not matter"};
      }
    }
  }
  for (const Event& event : property.events) spec.vocabulary.Add(event.name);
  for (const Diagnostic& warning : Warnings(plan)) {
    spec.warnings.push_back(Render(*plan.source, warning, "warning"));
  }
  spec.plans.push_back(std::move(plan));
}

}  // namespace

absl::StatusOr<Spec> Compile(std::vector<SpecSource> sources) {
  Spec spec{.sources = std::move(sources)};
  for (SpecSource& source : spec.sources) {
    if (source.text.size() > kMaxSpecBytes) {
      return Invalid("{}: a spec has at most {} bytes", source.path, kMaxSpecBytes);
    }
    if (source.text.starts_with(kByteOrderMark)) source.text.erase(0, kByteOrderMark.size());
    const auto shared = std::make_shared<const SpecSource>(source);
    try {
      for (Property& property : ParseProperties(source.text)) {
        Add(MakePlan(shared, std::move(property)), spec);
      }
    } catch (const Diagnostic& diagnostic) {
      return absl::InvalidArgumentError(Render(source, diagnostic, "error"));
    }
  }
  return spec;
}

absl::StatusOr<Spec> LoadSpec(const std::vector<std::string>& paths) {
  std::vector<SpecSource> sources;
  for (const std::string& path : paths) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    for (char c = 0; text.size() <= kMaxSpecBytes && file.get(c);) text += c;
    if (!file.is_open() || file.bad()) return SystemError(path);
    sources.push_back({path, std::move(text)});
  }
  return Compile(std::move(sources));
}

}  // namespace runvow
