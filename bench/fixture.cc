#include "bench/fixture.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>

#include "events/status.h"

namespace runvow::bench {
namespace {

constexpr char kToken[] = "benchmark";
constexpr uint64_t kMeanWrites = 17;

// So that the programs can be copied to another machine, with the tree that they were built in.
std::filesystem::path BuildFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::vector<std::string> ServeCommand(const std::string& property) {
  setenv("RUNVOW_TOKEN", kToken, 1);
  std::vector<std::string> command = {RunvowPath(),  "serve",  "--listen",
                                      "127.0.0.1:0", "--spec", PropertyPath(property)};
  if (const char* shards = std::getenv("RUNVOW_BENCH_SHARDS")) {
    command.insert(command.end(), {"--shards", shards});
  }
  return command;
}

Batch& Current(Load& load, std::shared_ptr<Batch>& batch, size_t batch_size) {
  if (load.size++ % batch_size == 0) load.cycle.push_back(batch = std::make_shared<Batch>());
  return *batch;
}

}  // namespace

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

Process::Process(const std::vector<std::string>& command, int piped) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) Require(SystemError("pipe"));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], piped);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const int error = posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) Require(SystemError(command[0], error));
  pipe_ = fdopen(ends[0], "r");
}

Process::~Process() {
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
  std::fclose(pipe_);
}

std::string Process::ReadLine() {
  std::string line;
  for (int c = std::fgetc(pipe_); c != EOF && c != '\n'; c = std::fgetc(pipe_)) {
    line += static_cast<char>(c);
  }
  return line;
}

double Process::Status(const std::string& field) const {
  std::ifstream file(fmt::format("/proc/{}/status", pid_));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(field + ":")) return std::stod(line.substr(field.size() + 1));
  }
  throw std::runtime_error("no " + field);
}

Server::Server(const std::string& property) : process_(ServeCommand(property), STDERR_FILENO) {
  const std::string line = process_.ReadLine();
  absl::StatusOr<Endpoint> endpoint = ParseEndpoint(line.substr(line.rfind(' ') + 1), kToken);
  Require(At(line, endpoint.status()));
  endpoint_ = *std::move(endpoint);
}

Summary Server::Summarize() const {
  absl::StatusOr<Summary> summary =
      Connection(endpoint_).Report(false, [](const std::vector<Finding>& /*findings*/) {});
  Require(summary.status());
  return *std::move(summary);
}

std::string RunvowPath() { return BuildFolder() / "bin" / "runvow"; }
std::string PropertyPath(const std::string& name) {
  return BuildFolder().parent_path() / "properties" / (name + ".qea");
}

Load FileLoad(size_t live, size_t events, size_t batch_size) {
  enum : uint8_t { kOpen, kWrite, kClose, kGarbage };
  struct File {
    int64_t id = 0;
    int next = kOpen;
  };
  auto batch = std::make_shared<Batch>();
  for (const char* name : {"open", "write", "close", "garbage"}) {
    batch->new_sites.push_back({.name = name, .arity = 1});
  }
  Load load{.first = batch};
  std::mt19937_64 random(live);
  std::vector<File> files(live);
  int64_t last_id = 0;
  while (!files.empty()) {
    File& file = files[load.size < live ? load.size : random() % files.size()];
    if (file.next == kOpen) file.id = ++last_id;
    Batch& current = Current(load, batch, batch_size);
    current.AddEvent(file.next);
    current.values.push_back(Value::Integer(file.id));
    if (file.next != kWrite || random() % kMeanWrites == 0) file.next = (file.next + 1) % 4;
    if (file.next == kOpen && load.size >= events) {
      file = files.back();
      files.pop_back();
    }
  }
  return load;
}

Load SampleLoad(size_t sites, size_t samples, size_t batch_size) {
  auto batch = std::make_shared<Batch>();
  for (uint32_t line = 1; line <= sites; ++line) {
    batch->new_sites.push_back(
        {.kind = Site::Kind::kSample, .name = "n", .location = {"app.c", line}});
  }
  Load load{.first = batch};
  std::mt19937_64 random(sites);
  while (load.size < samples) {
    Samples& current = Current(load, batch, batch_size).samples;
    current.sites.push_back(random() % sites);
    current.values.push_back(static_cast<int64_t>(random() % 4096));
  }
  return load;
}

BatchPtr CleanEnd() {
  auto batch = std::make_shared<Batch>();
  batch->end = EndReason::kExit;
  return batch;
}

int64_t NowNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double Percentile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<size_t>(share * static_cast<double>(values.size() - 1)));
}

}  // namespace runvow::bench
