// The engine against the naive model, on seeded random properties and traces.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <random>

#include "events/status.h"
#include "tests/model/random_cases.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

// Cuts the trace into batches at random.
absl::Status Feed(const model::Case& test, uint64_t seed, Engine& engine) {
  std::minstd_rand random(seed + 1);
  const std::unique_ptr<StreamSink> sink = engine.Open({.name = "t"});
  std::map<std::string, uint32_t> sites;
  auto batch = std::make_shared<Batch>();
  if (test.late) batch->epoch = {.reason = Epoch::Reason::kFork};
  for (const model::Event& event : test.trace) {
    if (random() % 6 == 0) {
      RUNVOW_RETURN_IF_ERROR(sink->Push(std::exchange(batch, std::make_shared<Batch>())));
    }
    const auto [site, is_new] = sites.try_emplace(event.name, sites.size());
    if (is_new) {
      batch->new_sites.push_back({.name = event.name,
                                  .arity = static_cast<uint32_t>(event.values.size()),
                                  .location = {"f.c", site->second + 1}});
    }
    batch->AddEvent(site->second);
    for (const std::string& value : event.values) {
      batch->values.push_back(value.starts_with("0x")
                                  ? Value::Object(std::stoul(value, nullptr, 16))
                                  : batch->EncodeText(value));
    }
  }
  batch->end = EndReason::kExit;
  return sink->Push(batch);
}

std::string Show(const model::Case& test) {
  std::string text = test.spec + (test.late ? "after a fork:\n" : "");
  for (const model::Event& event : test.trace) {
    text += fmt::format("{}({}) ", event.name, fmt::join(event.values, ","));
  }
  return text;
}

std::vector<std::string> Brief(const std::vector<model::Report>& reports) {
  Outcome outcome;
  for (const model::Report& report : reports) {
    outcome.findings.push_back(
        {.kind = report.error ? Finding::Kind::kError : Finding::Kind::kViolation,
         .event = report.event == 0 ? std::nullopt : std::optional(report.event),
         .binding = report.binding});
  }
  std::vector<std::string> lines = outcome.Brief();
  std::ranges::sort(lines);
  return lines;
}

void ExpectAgreement(const model::Case& test, const Plan& plan, Outcome outcome) {
  const model::Result expected = model::Judge(plan.property, test.trace, test.late);
  EXPECT_TRUE(std::ranges::is_sorted(
      outcome.findings, {}, [](const Finding& f) { return f.event.value_or(UINT64_MAX); }));
  if (!plan.universal) {
    std::erase_if(outcome.findings,
                  [](const Finding& f) { return f.kind == Finding::Kind::kError; });
  }
  std::vector<std::string> found = outcome.Brief();
  std::ranges::sort(found);
  EXPECT_EQ(found, Brief(expected.reports));
  EXPECT_EQ(outcome.verdict(), expected.verdict);
}

TEST(Model, EngineAgreesWithEveryShardCount) {
  const char* wanted = std::getenv("RUNVOW_MODEL_CASES");
  const uint64_t cases = wanted == nullptr ? 10000 : std::stoul(wanted);
  std::map<std::string, uint64_t> seen;
  std::vector<uint64_t> seeds = {19412};  // Has found a fault in the freeing of slices.
  for (uint64_t seed = 0; seed < cases; ++seed) seeds.push_back(seed);
  for (const uint64_t seed : seeds) {
    if (HasFailure()) return;
    const model::Case test = model::RandomCase(seed);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, Show(test)));
    const absl::StatusOr<Spec> spec = Compile({{"p.qea", test.spec}});
    if (!spec.ok()) {
      ASSERT_NE(spec.status().message().find("may be read here before"), std::string::npos)
          << spec.status();
      continue;
    }
    const Plan& plan = spec->plans[0];
    const Outcome outcome =
        RunEngine(*spec, 1, [&](Engine& engine) { return Feed(test, seed, engine); });
    ASSERT_TRUE(outcome.status.ok()) << outcome.status;
    ExpectAgreement(test, plan, outcome);
    if (plan.partition || !plan.universal || seed % 8 == 0) {
      const uint32_t shards = seed % 16 == 0 ? 16 : 2 + seed % 3;
      EXPECT_EQ(
          RunEngine(*spec, shards, [&](Engine& engine) { return Feed(test, seed + 1, engine); })
              .Report(),
          outcome.Report());
    }
    if (outcome.findings.empty()) continue;
    const Finding& finding = outcome.findings[0];
    ++seen[plan.keyed_width ? "keyed"
           : plan.partition ? "split"
           : plan.universal ? "loose"
                            : "quantified"];
    ++seen[finding.kind == Finding::Kind::kError  ? "error"
           : finding.binding.size() < plan.root() ? "partial"
                                                  : "full"];
  }
  for (const char* kind : {"keyed", "split", "loose", "quantified", "error", "partial", "full"}) {
    EXPECT_GT(seen[kind], cases / 200) << "too few failing cases of the kind " << kind;
  }
}

}  // namespace
}  // namespace runvow::testing
