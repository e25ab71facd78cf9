#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "events/vocabulary.h"
#include "report/reporter.h"
#include "report/terminal.h"

namespace runvow {
namespace {

constexpr size_t kExamples = 4;  // Of one group: the first in full, and then a line for each.
constexpr size_t kAnomalies = 5;
constexpr size_t kStreams = 10;
constexpr size_t kUnusedNames = 10;
constexpr size_t kValueBytes = 80;

constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kBold = "1";

std::string Shortened(const std::string& value) {
  if (value.empty()) return "\"\"";
  return value.size() <= kValueBytes ? value : fmt::format("{:.{}}...", value, kValueBytes);
}

std::string Spelled(const Binding& binding) {
  std::string text;
  for (const auto& [name, value] : binding) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, Shortened(value));
  }
  return text;
}

std::string Spelled(const Step& step) {
  std::string values;
  for (const std::string& value : step.values) {
    values += (values.empty() ? "(" : ", ") + Shortened(value);
  }
  return step.name + values + (values.empty() ? "" : ")");
}

std::string PlaceOf(const Location& at) {
  return at.file.empty() ? "" : fmt::format("{}:{}", at.file, at.line);
}

// "f = 7, at event 12 of orders[4711]".
std::string Occasion(const Finding& finding) {
  std::string text = Spelled(finding.binding);
  if (!text.empty()) text += ", ";
  if (finding.kind == Finding::Kind::kAnomaly) {
    text += "in ";
  } else {
    text += finding.event ? fmt::format("at event {} of ", *finding.event)
                          : "still unmet at the end of ";
  }
  text += finding.stream;
  return finding.test.empty() ? text : fmt::format("{}, in test {}", text, finding.test);
}

struct Group {
  size_t order = 0;
  uint64_t count = 0;
  std::vector<Finding> examples;  // For anomalies, the one with the largest drop.
};

class TextReporter final : public Reporter {
 public:
  TextReporter(std::FILE* out, ReportStyle style) : out_(out), style_(style) {}

  void Add(std::vector<Finding> findings) override {
    for (Finding& finding : findings) {
      // Without a source line, the failing event is what tells one fault from another.
      const std::string cause =
          finding.event && !finding.history.empty() ? finding.history.back().name : "";
      Group& group =
          groups_[{finding.kind, finding.property, finding.variable, PlaceOf(finding.location),
                   cause, finding.message.substr(0, finding.message.find(": "))}];
      if (group.count++ == 0) group.order = groups_.size();
      if (style_.live) {
        group.count == 1 ? Describe({.count = 1, .examples = {finding}}) : Repeat(finding);
      } else if (finding.kind != Finding::Kind::kAnomaly) {
        if (group.examples.size() < kExamples) group.examples.push_back(std::move(finding));
      } else if (group.examples.empty() || finding.drop > group.examples[0].drop) {
        group.examples = {std::move(finding)};
      }
    }
    std::fflush(out_);
  }

  void Finish(const Summary& summary) override {
    if (!style_.live) DescribeGroups();
    for (const PropertySummary& property : summary.properties) DescribeVerdict(property);
    DescribeTotals(summary);
    DescribeStreams(summary);
    DescribeUnused(summary.unused_names);
    for (size_t shard = 0; style_.stats && shard < summary.deliveries.size(); ++shard) {
      Line("shard {} was given {}", shard, Counted(summary.deliveries[shard], "event"));
    }
    std::fflush(out_);
  }

 private:
  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    WriteText(out_, Printable(fmt::format(format, std::forward<Args>(args)...)) + '\n');
  }

  void Paint(std::string_view colour, std::string_view text) {
    WriteText(out_, (style_.colour ? fmt::format("\x1b[{}m{}\x1b[0m", colour, Printable(text))
                                   : Printable(text)));
  }

  void DescribeGroups() {
    std::vector<const Group*> breaches;
    std::vector<const Group*> anomalies;
    for (const auto& [key, group] : groups_) {
      (group.examples[0].kind == Finding::Kind::kAnomaly ? anomalies : breaches).push_back(&group);
    }
    std::ranges::sort(breaches, {}, &Group::order);
    std::ranges::sort(anomalies, {}, [](const Group* group) {
      return std::pair(-group->examples[0].drop, group->order);
    });
    for (const Group* group : breaches) Describe(*group);
    for (const Group* group : std::span(anomalies).first(std::min(anomalies.size(), kAnomalies))) {
      Describe(*group);
    }
    if (anomalies.size() > kAnomalies) {
      Line("Smaller drops at {} are listed by --format jsonl.",
           Counted(anomalies.size() - kAnomalies, "more place"));
      Line("");
    }
  }

  void Heading(const Finding& finding) {
    const bool grave = finding.kind != Finding::Kind::kAnomaly && finding.severity == "error";
    Paint(grave ? kRed : kYellow, NameOf(finding.kind));
    WriteText(out_, ": ");
    Paint(kBold, finding.kind == Finding::Kind::kAnomaly
                     ? fmt::format("{} = {}", finding.variable, finding.value)
                     : finding.property);
  }

  void Repeat(const Finding& finding) {
    Heading(finding);
    Line(" again{}{}: {}", finding.location.file.empty() ? "" : " at ", PlaceOf(finding.location),
         Occasion(finding));
  }

  void Describe(const Group& group) {
    const Finding& first = group.examples[0];
    const bool anomaly = first.kind == Finding::Kind::kAnomaly;
    Heading(first);
    Line("{}{}", anomaly || first.severity == "error" ? "" : fmt::format(" [{}]", first.severity),
         anomaly || group.count == 1 ? "" : fmt::format(" ({})", Counted(group.count, "time")));
    if (!first.message.empty()) Line("  {}", first.message);
    if (const Location& at = first.location; !at.file.empty()) {
      Line("  --> {}{}{}", PlaceOf(at), at.function.empty() ? "" : ", in ", at.function);
      if (!at.source.empty()) Line("  {:>4} | {}", at.line, at.source);
    }
    if (anomaly) {
      Line("  {} held for {}, and now {}", first.old_invariant,
           Counted(first.samples - 1, "sample"), first.new_invariant);
      Line("  confidence drops by {:.2f}, {}", first.drop, Occasion(first));
    } else {
      DescribeHistory(first);
      for (const Finding& other : std::span(group.examples).subspan(1)) {
        Line("  also {}", Occasion(other));
      }
      if (group.count > group.examples.size()) {
        Line("  and {} more, which --format jsonl lists", group.count - group.examples.size());
      }
    }
    Line("");
  }

  void DescribeHistory(const Finding& finding) {
    Line("  {}", Occasion(finding));
    if (!finding.variables.empty()) Line("  with {}", Spelled(finding.variables));
    size_t width = 0;
    for (const Step& step : finding.history) width = std::max(width, Spelled(step).size());
    for (const Step& step : finding.history) {
      const size_t digits = std::to_string(finding.history.back().event).size();
      if (step.location.file.empty()) {
        Line("    event {:>{}}  {}", step.event, digits, Spelled(step));
      } else {
        Line("    event {:>{}}  {:<{}}  {}", step.event, digits, Spelled(step), width,
             PlaceOf(step.location));
      }
    }
  }

  void DescribeVerdict(const PropertySummary& property) {
    const Verdict verdict = property.verdict;
    WriteText(out_, Printable(property.name) + ": ");
    Paint(verdict == Verdict::kViolated    ? kRed
          : verdict == Verdict::kSatisfied ? kGreen
                                           : kYellow,
          NameOf(verdict));
    Line(" ({}{}){}{}",
         property.violations == 0 ? "" : Counted(property.violations, "violation") + " in ",
         Counted(property.events, "event"), property.reason.empty() ? "" : ": ", property.reason);
  }

  void DescribeTotals(const Summary& summary) {
    std::string lost =
        summary.lost == 0 ? "nothing lost" : Counted(summary.lost, "event") + " lost";
    if (summary.lost == 0 && summary.incomplete_streams > 0) {
      lost = Counted(summary.incomplete_streams, "stream") + " incomplete";
    }
    Line("{}{} from {}; {}.", Counted(summary.events, "event"),
         summary.samples == 0 ? "" : " and " + Counted(summary.samples, "sample"),
         Counted(summary.stream_count, "stream"), lost);
    if (summary.forgotten_findings > 0) {
      Line("The server had no room to keep its oldest {}.",
           Counted(summary.forgotten_findings, "finding"));
    }
  }

  // Those that lost events, or did not end well, come first.
  void DescribeStreams(const Summary& summary) {
    std::vector<StreamSummary> streams = summary.streams;
    const auto is_plain = [](const StreamSummary& stream) {
      return stream.complete && stream.end == EndReason::kExit;
    };
    if (streams.size() == 1 && is_plain(streams[0])) return;
    std::ranges::stable_sort(streams, {}, [&](const StreamSummary& stream) {
      return std::pair(stream.complete, is_plain(stream));
    });
    streams.resize(std::min(streams.size(), kStreams));
    for (const StreamSummary& stream : streams) {
      constexpr std::string_view kEndings[] = {"", ", ended by exec", ", ended by a signal",
                                               ", ended abruptly"};
      const std::string loss = stream.lost > 0   ? fmt::format(", {} lost", stream.lost)
                               : stream.complete ? ""
                                                 : ", incomplete";
      Line("  {}: {}{}{}", stream.name, Counted(stream.events, "event"), loss,
           stream.end ? kEndings[static_cast<int>(*stream.end)] : ", still open");
    }
    if (summary.stream_count > streams.size()) {
      Line("  and {} more", summary.stream_count - streams.size());
    }
  }

  void DescribeUnused(std::vector<UnusedName> names) {
    std::ranges::stable_sort(names, {},
                             [](const UnusedName& name) { return name.suggestion.empty(); });
    for (const UnusedName& name : std::span(names).first(std::min(names.size(), kUnusedNames))) {
      Line("No property uses '{}' ({}){}", Shortened(name.name), Counted(name.events, "event"),
           name.suggestion.empty() ? "." : fmt::format("; did you mean '{}'?", name.suggestion));
    }
    if (names.size() > kUnusedNames) {
      Line("No property uses {}.", Counted(names.size() - kUnusedNames, "more name"));
    }
  }

  std::FILE* const out_;
  const ReportStyle style_;
  std::map<
      std::tuple<Finding::Kind, std::string, std::string, std::string, std::string, std::string>,
      Group>
      groups_;
};

}  // namespace

std::unique_ptr<Reporter> MakeTextReporter(std::FILE* out, ReportStyle style) {
  return std::make_unique<TextReporter>(out, style);
}

}  // namespace runvow
