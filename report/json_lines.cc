#include <nlohmann/json.hpp>

#include "report/reporter.h"
#include "report/terminal.h"

namespace runvow {
namespace {

using Json = nlohmann::ordered_json;

Json ToJson(const Binding& binding) {
  Json object = Json::object();
  for (const auto& [name, value] : binding) object[name] = value;
  return object;
}

void PutText(Json& record, const char* key, const std::string& text) {
  if (!text.empty()) record[key] = text;
}

void PutLocation(Json& record, const Location& location) {
  if (location.file.empty()) return;
  record["file"] = location.file;
  record["line"] = location.line;
  PutText(record, "function", location.function);
  PutText(record, "source", location.source);
}

void PutAnomaly(Json& record, const Finding& finding) {
  PutLocation(record, finding.location);
  record["variable"] = finding.variable;
  PutText(record, "callee", finding.callee);
  record["value"] = finding.value;
  record["drop"] = finding.drop;
  record["samples"] = finding.samples;
  record["old"] = finding.old_invariant;
  record["new"] = finding.new_invariant;
}

void PutViolation(Json& record, const Finding& finding) {
  record["property"] = finding.property;
  record["event"] = finding.event ? Json(*finding.event) : Json();
  record["binding"] = ToJson(finding.binding);
  PutLocation(record, finding.location);
  record["severity"] = finding.severity;
  PutText(record, "message", finding.message);
  if (!finding.variables.empty()) record["variables"] = ToJson(finding.variables);
  Json& history = record["history"] = Json::array();
  for (const Step& step : finding.history) {
    Json& entry = history.emplace_back();
    entry["event"] = step.event;
    entry["name"] = step.name;
    if (!step.values.empty()) entry["values"] = step.values;
    PutLocation(entry, step.location);
  }
}

class JsonLinesReporter final : public Reporter {
 public:
  JsonLinesReporter(std::FILE* out, ReportStyle style) : out_(out), style_(style) {}

  void Add(std::vector<Finding> findings) override {
    for (const Finding& finding : findings) {
      Json record;
      record["type"] = NameOf(finding.kind);
      (finding.kind == Finding::Kind::kAnomaly ? PutAnomaly : PutViolation)(record, finding);
      PutText(record, "test", finding.test);
      if (finding.thread != 0) record["thread"] = finding.thread;
      record["stream"] = finding.stream;
      record["id"] = finding.id;
      Write(record);
    }
    std::fflush(out_);
  }

  void Finish(const Summary& summary) override {
    for (const PropertySummary& property : summary.properties) {
      Json record = {{"type", "verdict"},
                     {"property", property.name},
                     {"verdict", NameOf(property.verdict)},
                     {"events", property.events},
                     {"violations", property.violations}};
      PutText(record, "reason", property.reason);
      Write(record);
    }
    Json record = {{"type", "summary"},
                   {"events", summary.events},
                   {"lost", summary.lost},
                   {"samples", summary.samples},
                   {"anomalies", summary.anomalies},
                   {"stream_count", summary.stream_count},
                   {"incomplete_streams", summary.incomplete_streams}};
    if (summary.forgotten_findings > 0) record["forgotten_findings"] = summary.forgotten_findings;
    record["streams"] = Json::array();
    for (const StreamSummary& stream : summary.streams) {
      record["streams"].push_back({{"name", stream.name},
                                   {"events", stream.events},
                                   {"lost", stream.lost},
                                   {"complete", stream.complete},
                                   {"end", stream.end ? Json(NameOf(*stream.end)) : Json()}});
    }
    record["unused"] = Json::array();
    for (const UnusedName& unused : summary.unused_names) {
      Json entry = {{"name", unused.name}, {"events", unused.events}};
      PutText(entry, "suggestion", unused.suggestion);
      record["unused"].push_back(std::move(entry));
    }
    if (style_.stats) record["deliveries"] = summary.deliveries;
    Write(record);
    std::fflush(out_);
  }

 private:
  void Write(const Json& record) {
    WriteText(out_, record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  }

  std::FILE* const out_;
  const ReportStyle style_;
};

}  // namespace

std::unique_ptr<Reporter> MakeJsonLinesReporter(std::FILE* out, ReportStyle style) {
  return std::make_unique<JsonLinesReporter>(out, style);
}

}  // namespace runvow
