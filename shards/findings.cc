#include "shards/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "invariant_core/invariant.h"

namespace runvow {
namespace {

// Where a finding stands in its batch. The samples before an event come before that event.
struct Rank {
  uint64_t position = 0;
  bool is_event = false;
  uint64_t tie = 0;  // The sample, or the property.
  uint64_t origin = 0;

  friend auto operator<=>(const Rank&, const Rank&) = default;
};

class Collector {
 public:
  Collector(const StreamRecord& stream, const Job& job)
      : stream_(stream),
        job_(job),
        batch_(*job.batch),
        last_event_(job.first_event + batch_.size() - 1) {}

  void Add(size_t index, const Property& property, Breach breach) {
    const bool erred = !breach.error.empty();
    Finding finding{.kind = erred ? Finding::Kind::kError : Finding::Kind::kViolation,
                    .message = erred ? breach.error : property.message,
                    .property = property.name,
                    .severity = property.severity,
                    .binding = std::move(breach.binding),
                    .variables = std::move(breach.variables)};
    for (const Moment moment : breach.trail.moments) {
      const uint64_t event = last_event_ - moment.Age(last_event_);
      if (!moment.is_set() || (!finding.history.empty() && finding.history.back().event >= event)) {
        continue;
      }
      finding.history.push_back(StepAt(event, moment.site()));
    }
    const uint64_t origin = finding.history.empty() ? 0 : finding.history[0].event;
    if (breach.index) AddCause(*breach.index, finding);
    if (breach.opened_at != kNoSite) finding.location = stream_.sites[breach.opened_at].location;
    Keep({breach.index.value_or(batch_.size()), true, index, origin}, std::move(finding));
  }

  void Add(const Relaxation& relaxation) {
    const Samples& samples = batch_.samples;
    const Site& site = stream_.sites[samples.sites[relaxation.sample]];
    const uint64_t position =
        samples.positions.empty() ? batch_.size() : samples.positions[relaxation.sample];
    Keep({position, false, relaxation.sample},
         {.kind = Finding::Kind::kAnomaly,
          .location = site.location,
          .variable = site.name,
          .callee = site.callee,
          .value = samples.values[relaxation.sample],
          .drop = Drop(relaxation.before, relaxation.after, relaxation.samples),
          .samples = relaxation.samples,
          .old_invariant = Describe(relaxation.before, site.name),
          .new_invariant = Describe(relaxation.after, site.name)});
  }

  std::vector<Finding> Sorted() && {
    std::vector<size_t> order(findings_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t i) {
      return std::tie(ranks_[i], findings_[i].binding, findings_[i].message, findings_[i].id);
    });
    std::vector<Finding> sorted;
    sorted.reserve(order.size());
    for (const size_t i : order) sorted.push_back(std::move(findings_[i]));
    return sorted;
  }

 private:
  Step StepAt(uint64_t event, uint32_t site) const {
    return {
        .event = event, .name = stream_.sites[site].name, .location = stream_.sites[site].location};
  }

  void AddCause(uint32_t index, Finding& finding) const {
    Step step = StepAt(job_.first_event + index, batch_.sites[index]);
    for (const Value value : batch_.ValuesOf(index)) {
      batch_.AppendSpelling(value, step.values.emplace_back());
    }
    finding.event = step.event;
    finding.location = step.location;
    if (!batch_.threads.empty()) finding.thread = batch_.threads[index];
    finding.history.push_back(std::move(step));
  }

  std::string TestAt(uint64_t position) const {
    const auto after = std::ranges::upper_bound(batch_.markers, position, {}, &Marker::position);
    if (after == batch_.markers.begin()) return stream_.test;
    const Marker& marker = *std::prev(after);
    return marker.kind == Marker::Kind::kTestBegin ? marker.test : "";
  }

  // Made of nothing that depends on batches, shards or the way that the stream came.
  std::string IdOf(const Finding& finding) const {
    std::string text = fmt::format(
        "{}\n{}\n{}\n{}\n{}:{}\n{}", stream_.info.name, stream_.info.started, finding.property,
        finding.message, finding.location.file, finding.location.line, finding.new_invariant);
    for (const auto& [name, value] : finding.binding) text += fmt::format("\n{}={}", name, value);
    for (const Step& step : finding.history) text += fmt::format("\n{}", step.event);
    return fmt::format("{:016x}", StableHash(text));
  }

  void Keep(Rank rank, Finding finding) {
    finding.stream = stream_.info.name;
    if (finding.event || !rank.is_event) finding.test = TestAt(rank.position);
    finding.id = IdOf(finding);
    ranks_.push_back(rank);
    findings_.push_back(std::move(finding));
  }

  const StreamRecord& stream_;
  const Job& job_;
  const Batch& batch_;
  const uint64_t last_event_;
  std::vector<Rank> ranks_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> CollectFindings(const Spec& spec, const StreamRecord& stream, Job& job) {
  Collector collector(stream, job);
  for (ShardPart& part : job.parts) {
    for (size_t property = 0; property < part.results.size(); ++property) {
      for (Breach& breach : part.results[property].breaches) {
        // A program that has no such events at all did not fail to raise one: it was not watched.
        if (stream.watches[property]) {
          collector.Add(property, spec.plans[property].property, std::move(breach));
        }
      }
    }
    for (const Relaxation& relaxation : part.relaxations) collector.Add(relaxation);
  }
  return std::move(collector).Sorted();
}

}  // namespace runvow
