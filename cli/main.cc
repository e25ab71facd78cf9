#include <fmt/core.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.h"
#include "cli/wiring.h"
#include "report/terminal.h"
#include "shards/limits.h"

namespace runvow {
namespace {

using Command = absl::StatusOr<int> (*)(const Flags&);

constexpr char kExitStatuses[] =
    "Exit status: 0 clean; 1 a property is violated; 2 a wrong call or unreadable input; 3 "
    "inconclusive.";

constexpr double kMaxThreshold = 1e18;

CLI::Validator Within(double least, double greatest) {
  return {[=](const std::string& text) {
            const double number = std::strtod(text.c_str(), nullptr);
            return number >= least && number <= greatest
                       ? ""
                       : fmt::format("it must be from {} to {}", least, greatest);
          },
          ""};
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "runvow " RUNVOW_VERSION);
    app_.footer(kExitStatuses);
    app_.require_subcommand(0, 1);
    AddRun();
    AddCheck();
    AddServe();
    AddSend();
    AddReport();
    AddExplain();
  }

  int Run(int argc, char** argv) {
    // The program's arguments must reach it untouched, so the parser never sees them.
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc && argv[1] == std::string_view("run")) {
      after_dashes_.emplace(dashes + 1, argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kClean : kWrongCall;
    }
    if (command_ == nullptr) {
      WriteText(stderr, app_.help());
      return kWrongCall;
    }
    const absl::StatusOr<int> status = command_(flags_);
    if (!status.ok()) Tell(status.status());
    return status.value_or(kWrongCall);
  }

 private:
  CLI::App& Add(const char* name, Command command, const char* description, const char* example) {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.footer(std::string("Example: ") + example);
    app.callback([this, command] { command_ = command; });
    return app;
  }

  std::vector<CLI::Option*> AddEngineFlags(CLI::App& app) {
    return {app.add_option("--spec", flags_.specs, "A file of properties; may be repeated")
                ->type_name("FILE")
                ->allow_extra_args(false),
            app.add_option("--shards", flags_.shards,
                           "Threads that check events; by default half the cores")
                ->check(CLI::Range(1U, kMaxShards)),
            app.add_option("--threshold", flags_.threshold,
                           "An anomaly needs a drop in confidence above this; by default 1")
                ->check(Within(0, kMaxThreshold))};
  }

  std::vector<CLI::Option*> AddReportFlags(CLI::App& app) {
    return {
        app.add_option("--format", flags_.format, "The report's format")
            ->check(CLI::IsMember({"text", "jsonl"})),
        app.add_option("--output", flags_.output, "Write the report to this file")
            ->type_name("FILE"),
        app.add_option("--fail-on", flags_.fail_on,
                       "What makes the exit status other than 0; by default a violation")
            ->check(CLI::IsMember({"violation", "anomaly", "never"})),
        app.add_flag("--stats", flags_.stats, "Also report how many events each shard was given")};
  }

  CLI::Option* AddAddressFlags(CLI::App& app, const char* name, const char* description) {
    CLI::Option* address = app.add_option(name, flags_.server, description)->type_name("ADDR");
    app.add_option("--token-file", flags_.token_file,
                   "A file with the token that TCP needs; by default $RUNVOW_TOKEN")
        ->type_name("FILE");
    return address;
  }

  void AddRun() {
    CLI::App& app = Add("run", RunCommand, "Watch a program and its children",
                        "runvow run --spec openclose.qea --invariants -- ./app input.txt");
    std::vector<CLI::Option*> local = AddEngineFlags(app);
    app.add_flag("--invariants", flags_.invariants,
                 "Learn the ranges of sampled values, and report anomalies");
    app.add_option("--record", flags_.record, "Also write the events to a file, for `check`")
        ->type_name("FILE");
    CLI::Option* server = AddAddressFlags(
        app, "--server", "Send the events to a server, which has the properties and the report");
    const CLI::Validator short_name(
        [](const std::string& text) { return text.size() > kMaxNameBytes ? "it is too long" : ""; },
        "");
    app.add_option("--service", flags_.service,
                   "Pool invariants under this name; by default each process's own")
        ->check(short_name);
    app.add_option("--release", flags_.release, "Keep this release's invariants apart from others")
        ->check(short_name);
    std::ranges::copy(AddReportFlags(app), std::back_inserter(local));
    for (CLI::Option* option : local) option->excludes(server);
    app.prefix_command();
    app.callback([this, &app] {
      std::vector<std::string> command = app.remaining();
      if (!command.empty() && command[0].starts_with('-')) throw CLI::ExtrasError({command[0]});
      if (!command.empty() && after_dashes_) command.emplace_back("--");
      if (after_dashes_) std::ranges::copy(*after_dashes_, std::back_inserter(command));
      if (command.empty()) throw CLI::RequiredError("A command after --");
      flags_.operands = std::move(command);
      command_ = RunCommand;
    });
    app.footer(std::string("The flags are followed by -- COMMAND [ARGUMENT]...\n") +
               app.get_footer());
  }

  void AddCheck() {
    CLI::App& app = Add("check", CheckCommand, "Check trace files or recordings",
                        "runvow check --spec hasnext.qea trace.csv");
    app.add_option("trace", flags_.operands,
                   "CSV, TSV, JSON Lines, a MonPoly log or a recording; - is standard input")
        ->required();
    AddEngineFlags(app);
    AddReportFlags(app);
  }

  void AddServe() {
    CLI::App& app = Add("serve", ServeCommand, "Check the streams that clients send over gRPC",
                        "runvow serve --spec openclose.qea --listen unix:/tmp/runvow.sock");
    AddEngineFlags(app);
    AddAddressFlags(app, "--listen", "unix:PATH or HOST:PORT; by default a socket of this user's");
  }

  void AddSend() {
    CLI::App& app = Add("send", SendCommand, "Send a trace or a recording to a server",
                        "runvow send --server unix:/tmp/runvow.sock trace.csv");
    app.add_option("trace", flags_.operands, "As for `check`")->required()->expected(1);
    AddAddressFlags(app, "--server", kServerHelp);
    app.add_option("--patience", flags_.patience,
                   "Seconds to wait through an outage; by default 30")
        ->check(Within(0.001, 1e6));
  }

  void AddReport() {
    CLI::App& app = Add("report", ReportCommand, "Show what a server has found",
                        "runvow report --server unix:/tmp/runvow.sock --follow");
    AddAddressFlags(app, "--server", kServerHelp);
    app.add_flag("--follow", flags_.follow, "Go on to show findings as they come");
    AddReportFlags(app);
  }

  void AddExplain() {
    CLI::App& app = Add("explain", ExplainCommand,
                        "Validate properties, and show their automata, sharding and cost",
                        "runvow explain --dot hasnext.qea | dot -Tsvg > hasnext.svg");
    app.add_option("spec", flags_.specs, "A file of properties")->required();
    app.add_flag("--dot", flags_.dot, "Draw the automata for Graphviz");
  }

  static constexpr char kServerHelp[] =
      "unix:PATH or HOST:PORT; by default where `serve` listens by default";

  CLI::App app_{"Says where running programs break a written rule or a learned habit.", "runvow"};
  Flags flags_;
  std::optional<std::vector<std::string>> after_dashes_;
  Command command_ = nullptr;
};

}  // namespace
}  // namespace runvow

int main(int argc, char** argv) {
  // Batches come and go by the thousand each second. By default their memory would go back to the
  // kernel each time.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  try {
    return runvow::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    runvow::Tell(error.what());
    return runvow::kWrongCall;
  }
}
