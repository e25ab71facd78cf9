#include "proto/report_codec.h"

#include "proto/batch_codec.h"

namespace runvow {
namespace {

using Variables = google::protobuf::RepeatedPtrField<v1::Finding::Variable>;

void EncodeBinding(const Binding& binding, Variables& out) {
  for (const auto& [name, value] : binding) {
    v1::Finding::Variable& variable = *out.Add();
    variable.set_name(name);
    variable.set_value(value);
  }
}

Binding DecodeBinding(const Variables& variables) {
  Binding binding;
  for (const v1::Finding::Variable& variable : variables) {
    binding.emplace_back(variable.name(), variable.value());
  }
  return binding;
}

}  // namespace

void Encode(const Finding& finding, v1::Finding& out) {
  out.set_kind(static_cast<v1::Finding::Kind>(finding.kind));
  out.set_id(finding.id);
  out.set_stream(finding.stream);
  out.set_event(finding.event.value_or(0));
  Encode(finding.location, *out.mutable_location());
  out.set_test(finding.test);
  out.set_thread(finding.thread);
  out.set_message(finding.message);
  out.set_property(finding.property);
  out.set_severity(finding.severity);
  EncodeBinding(finding.binding, *out.mutable_binding());
  EncodeBinding(finding.variables, *out.mutable_variables());
  for (const Step& step : finding.history) {
    v1::Finding::Step& wire = *out.add_history();
    wire.set_event(step.event);
    wire.set_name(step.name);
    Encode(step.location, *wire.mutable_location());
    wire.mutable_values()->Assign(step.values.begin(), step.values.end());
  }
  out.set_variable(finding.variable);
  out.set_callee(finding.callee);
  out.set_value(finding.value);
  out.set_drop(finding.drop);
  out.set_samples(finding.samples);
  out.set_old_invariant(finding.old_invariant);
  out.set_new_invariant(finding.new_invariant);
}

Finding Decode(const v1::Finding& finding) {
  Finding out{.kind = v1::Finding::Kind_IsValid(finding.kind())
                          ? static_cast<Finding::Kind>(finding.kind())
                          : Finding::Kind::kError,
              .id = finding.id(),
              .stream = finding.stream(),
              .event = finding.event() == 0 ? std::nullopt : std::optional(finding.event()),
              .location = Decode(finding.location()),
              .test = finding.test(),
              .thread = finding.thread(),
              .message = finding.message(),
              .property = finding.property(),
              .severity = finding.severity(),
              .binding = DecodeBinding(finding.binding()),
              .variables = DecodeBinding(finding.variables()),
              .variable = finding.variable(),
              .callee = finding.callee(),
              .value = finding.value(),
              .drop = finding.drop(),
              .samples = finding.samples(),
              .old_invariant = finding.old_invariant(),
              .new_invariant = finding.new_invariant()};
  for (const v1::Finding::Step& step : finding.history()) {
    out.history.push_back({step.event(),
                           step.name(),
                           Decode(step.location()),
                           {step.values().begin(), step.values().end()}});
  }
  return out;
}

void Encode(const Summary& summary, v1::Summary& out) {
  for (const PropertySummary& property : summary.properties) {
    v1::Summary::Property& wire = *out.add_properties();
    wire.set_name(property.name);
    wire.set_verdict(static_cast<v1::Summary::Verdict>(property.verdict));
    wire.set_reason(property.reason);
    wire.set_events(property.events);
    wire.set_violations(property.violations);
  }
  out.set_events(summary.events);
  out.set_samples(summary.samples);
  out.set_lost(summary.lost);
  out.set_anomalies(summary.anomalies);
  out.set_stream_count(summary.stream_count);
  out.set_incomplete_streams(summary.incomplete_streams);
  out.set_forgotten_findings(summary.forgotten_findings);
  for (const StreamSummary& stream : summary.streams) {
    v1::Summary::Stream& wire = *out.add_streams();
    wire.set_name(stream.name);
    wire.set_events(stream.events);
    wire.set_lost(stream.lost);
    wire.set_complete(stream.complete);
    wire.set_end(Encode(stream.end));
  }
  for (const UnusedName& unused : summary.unused_names) {
    v1::Summary::UnusedName& wire = *out.add_unused_names();
    wire.set_name(unused.name);
    wire.set_events(unused.events);
    wire.set_suggestion(unused.suggestion);
  }
  out.mutable_deliveries()->Assign(summary.deliveries.begin(), summary.deliveries.end());
}

Summary Decode(const v1::Summary& summary) {
  Summary out{.events = summary.events(),
              .samples = summary.samples(),
              .lost = summary.lost(),
              .anomalies = summary.anomalies(),
              .stream_count = summary.stream_count(),
              .incomplete_streams = summary.incomplete_streams(),
              .forgotten_findings = summary.forgotten_findings(),
              .deliveries = {summary.deliveries().begin(), summary.deliveries().end()}};
  for (const v1::Summary::Property& property : summary.properties()) {
    const Verdict verdict = v1::Summary::Verdict_IsValid(property.verdict())
                                ? static_cast<Verdict>(property.verdict())
                                : Verdict::kInconclusive;
    out.properties.push_back(
        {property.name(), verdict, property.reason(), property.events(), property.violations()});
  }
  for (const v1::Summary::Stream& stream : summary.streams()) {
    out.streams.push_back(
        {stream.name(), stream.events(), stream.lost(), stream.complete(), Decode(stream.end())});
  }
  for (const v1::Summary::UnusedName& unused : summary.unused_names()) {
    out.unused_names.push_back({unused.name(), unused.events(), unused.suggestion()});
  }
  return out;
}

void Encode(const std::vector<SpecSource>& sources, SpecFiles& out) {
  for (const SpecSource& source : sources) {
    v1::SpecFile& file = *out.Add();
    file.set_path(source.path);
    file.set_text(source.text);
  }
}

std::vector<SpecSource> Decode(const SpecFiles& files) {
  std::vector<SpecSource> sources;
  for (const v1::SpecFile& file : files) sources.push_back({file.path(), file.text()});
  return sources;
}

}  // namespace runvow
