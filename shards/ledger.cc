#include "shards/ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "shards/findings.h"
#include "shards/limits.h"

namespace runvow {
namespace {

bool Lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Ledger::Ledger(const Spec& spec, uint32_t shards) : spec_(spec) {
  totals_.deliveries.resize(shards);
  for (const Plan& plan : spec.plans) {
    accounts_.push_back({.summary = {.name = plan.property.name}});
  }
}

void Ledger::Doubt(size_t property, const StreamRecord& stream, std::string_view reason) {
  std::string& first = accounts_[property].summary.reason;
  if (first.empty()) first = fmt::format("{}: {}", stream.info.name, reason);
}

StreamRecord& Ledger::Open(const Job& job) {
  StreamRecord& stream = open_[job.stream];
  if (!job.opens) return stream;
  stream.info = *job.opens;
  stream.summary.name = stream.info.name;
  ++totals_.stream_count;
  for (size_t property = 0; property < accounts_.size(); ++property) {
    const std::string& name = accounts_[property].summary.name;
    stream.watches.push_back(stream.info.origin == StreamInfo::Origin::kTrace ||
                             Lists(stream.info.watched, name));
    if (Lists(stream.info.unwatched, name)) Doubt(property, stream, "it was not watched here");
  }
  return stream;
}

void Ledger::Define(StreamRecord& stream, const Job& job) {
  std::ranges::copy(job.batch->new_sites, std::back_inserter(stream.sites));
  for (const SiteRole& role : job.new_sites) {
    stream.symbols.push_back(role.symbols);
    for (size_t property = 0; property < accounts_.size(); ++property) {
      if (role.symbols[property] < kGarbageSymbol) stream.watches[property] = true;
    }
  }
  for (size_t property = 0; property < accounts_.size(); ++property) {
    accounts_[property].watched |= stream.watches[property];
  }
}

void Ledger::Count(StreamRecord& stream, const Job& job) {
  const Batch& batch = *job.batch;
  stream.summary.events += batch.size();
  totals_.events += batch.size();
  totals_.samples += batch.SampleCount();
  if (batch.epoch && batch.epoch->reason != Epoch::Reason::kFork) {
    const bool restarted = batch.epoch->reason != Epoch::Reason::kLoss;
    stream.summary.lost += batch.epoch->lost;
    totals_.lost += batch.epoch->lost;
    totals_.incomplete_streams += std::exchange(stream.summary.complete, false) ? 1 : 0;
    for (size_t property = 0; property < accounts_.size(); ++property) {
      Doubt(property, stream,
            restarted               ? "the server did not see its start"
            : batch.epoch->lost > 0 ? "events were lost"
                                    : "not all of it was seen");
    }
  }
  for (const auto& [site, count] : job.tally) {
    bool used = false;
    for (size_t property = 0; property < accounts_.size(); ++property) {
      const Symbol symbol = stream.symbols[site][property];
      used |= symbol != kUnusedSymbol;
      if (symbol >= kGarbageSymbol) continue;
      accounts_[property].summary.events += count;
      if (job.late && !CanStartLate(spec_.plans[property])) {
        Doubt(property, stream,
              "after a fork, only a Forall property with Creation(...) can be judged");
      }
    }
    const std::string& name = stream.sites[site].name;
    if (!used && (unused_.size() < kMaxListedNames || unused_.contains(name))) {
      unused_[name] += count;
    }
  }
  for (size_t shard = 0; shard < job.parts.size(); ++shard) {
    totals_.deliveries[shard] += job.parts[shard].samples.size();
    for (const Selection& events : job.parts[shard].events) {
      totals_.deliveries[shard] += events.size();
    }
  }
}

std::vector<Finding> Ledger::Enter(Job& job) {
  StreamRecord& stream = Open(job);
  Define(stream, job);
  Count(stream, job);
  std::vector<Finding> findings = CollectFindings(spec_, stream, job);
  for (const Finding& finding : findings) {
    if (finding.kind == Finding::Kind::kAnomaly) ++totals_.anomalies;
    if (finding.kind != Finding::Kind::kViolation) continue;
    const auto is_its = [&](const Account& account) {
      return account.summary.name == finding.property;
    };
    ++std::ranges::find_if(accounts_, is_its)->summary.violations;
  }
  if (!job.batch->markers.empty()) {
    const Marker& last = job.batch->markers.back();
    stream.test = last.kind == Marker::Kind::kTestBegin ? last.test : "";
  }
  if (job.batch->end) Close(job);
  return findings;
}

void Ledger::Close(const Job& job) {
  StreamRecord& stream = open_.at(job.stream);
  for (size_t property = 0; property < accounts_.size(); ++property) {
    const auto any_shard = [&](bool PropertyResult::* flag) {
      return stream.watches[property] && std::ranges::any_of(job.parts, [&](const ShardPart& part) {
               return part.results[property].*flag;
             });
    };
    if (any_shard(&PropertyResult::undecided)) {
      Doubt(property, stream, "an expression could not be evaluated");
    }
    if (any_shard(&PropertyResult::left_open)) {
      Doubt(property, stream, "an obligation was open when it ended, not by a clean exit");
    }
  }
  stream.summary.end = job.batch->end;
  ended_.push_back(std::move(stream.summary));
  if (ended_.size() > kMaxListedStreams) ended_.pop_front();
  open_.erase(job.stream);
}

Summary Ledger::Summarize() const {
  Summary summary = totals_;
  for (const Account& account : accounts_) {
    PropertySummary& property = summary.properties.emplace_back(account.summary);
    if (property.violations > 0) {
      property.verdict = Verdict::kViolated;
      property.reason.clear();
    } else if (!open_.empty() && property.reason.empty()) {
      property.verdict = Verdict::kPending;
    } else if (!property.reason.empty() || !account.watched) {
      property.verdict = Verdict::kInconclusive;
      if (property.reason.empty()) {
        property.reason = "nothing raised its events, so it was not watched";
      }
    }
  }
  summary.streams.assign(ended_.begin(), ended_.end());
  for (const auto& [id, stream] : open_) summary.streams.push_back(stream.summary);
  for (const auto& [name, events] : unused_) {
    if (name != kGarbageEvent) {
      summary.unused_names.push_back({name, events, spec_.vocabulary.Suggest(name)});
    }
  }
  return summary;
}

}  // namespace runvow
