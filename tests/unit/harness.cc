#include "tests/unit/harness.h"

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>

#include "ingest/trace/reader.h"
#include "report/reporter.h"

namespace runvow::testing {
namespace {

class StringSource final : public ByteSource {
 public:
  StringSource(std::string bytes, size_t piece) : bytes_(std::move(bytes)), piece_(piece) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    const size_t size = bytes_.copy(buffer.data(), std::min(buffer.size(), piece_), at_);
    at_ += size;
    return size;
  }

 private:
  std::string bytes_;
  size_t piece_;
  size_t at_ = 0;
};

class CaptureSink final : public StreamSink {
 public:
  explicit CaptureSink(std::vector<BatchPtr>& batches) : batches_(batches) {}

  absl::Status Push(BatchPtr batch) override {
    batches_.push_back(std::move(batch));
    return absl::OkStatus();
  }

 private:
  std::vector<BatchPtr>& batches_;
};

}  // namespace

Spec MustCompile(const std::string& text) {
  absl::StatusOr<Spec> spec = Compile({{"p.qea", text}});
  if (!spec.ok()) throw std::invalid_argument(std::string(spec.status().message()));
  return *std::move(spec);
}

std::unique_ptr<Input> InputOf(std::string bytes, size_t piece) {
  return std::make_unique<Input>(std::make_unique<StringSource>(std::move(bytes), piece));
}

std::vector<std::string> Outcome::Brief() const {
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : finding.binding) {
      pairs.push_back(fmt::format("{}={}", name, value));
    }
    lines.push_back(fmt::format("{}{}:{}", finding.kind == Finding::Kind::kError ? "error " : "",
                                finding.event ? std::to_string(*finding.event) : "end",
                                fmt::join(pairs, ",")));
  }
  return lines;
}

std::string Outcome::Report() const {
  char* bytes = nullptr;
  size_t size = 0;
  std::FILE* file = open_memstream(&bytes, &size);
  const std::unique_ptr<Reporter> reporter = MakeJsonLinesReporter(file, {});
  reporter->Add(findings);
  reporter->Finish(summary);
  std::fclose(file);
  std::string text(bytes, size);
  std::free(bytes);
  return text;
}

Outcome RunEngine(const Spec& spec, uint32_t shards,
                  const std::function<absl::Status(Engine&)>& feed) {
  Outcome outcome;
  Engine engine(spec, {.shards = shards}, [&](std::vector<Finding> findings) {
    std::ranges::move(findings, std::back_inserter(outcome.findings));
  });
  outcome.status = feed(engine);
  outcome.status.Update(engine.Drain());
  outcome.summary = engine.Summarize();
  return outcome;
}

Outcome Check(const std::string& spec, const std::string& trace, uint32_t shards) {
  const Spec compiled = MustCompile(spec);
  return RunEngine(compiled, shards, [&](Engine& engine) {
    return ReadTrace("t.csv", *InputOf(trace), compiled.vocabulary, engine);
  });
}

std::unique_ptr<StreamSink> Capture::Open(const StreamInfo& /*info*/) {
  return std::make_unique<CaptureSink>(batches);
}

std::vector<std::string> Capture::Events() const {
  std::vector<Site> sites;
  std::vector<std::string> events;
  for (const BatchPtr& batch : batches) {
    sites.insert(sites.end(), batch->new_sites.begin(), batch->new_sites.end());
    for (size_t event = 0; event < batch->size(); ++event) {
      std::vector<std::string> values;
      for (const Value value : batch->ValuesOf(event)) {
        batch->AppendSpelling(value, values.emplace_back());
      }
      events.push_back(
          fmt::format("{}({})", sites.at(batch->sites[event]).name, fmt::join(values, "|")));
    }
  }
  return events;
}

}  // namespace runvow::testing
