#include "launch/child.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>

#include "events/status.h"

namespace runvow {
namespace {

constexpr std::array kSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD};
constexpr int kSignalledStatus = 128;

std::atomic<ring::Control*> control = nullptr;
std::atomic<pid_t> living_child = 0;
std::atomic<int> early_signal = 0;  // Came when there was no living child.
std::array<struct sigaction, kSignals.size()> old_actions;

void OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  const pid_t child = living_child;
  if (signal != SIGCHLD && child == 0) early_signal = signal;
  // A terminal signals the whole group, the child included. Only its hang-up goes to one process.
  const bool only_to_us =
      info->si_code <= 0 ? info->si_pid != child : signal == SIGHUP && getsid(0) == getpid();
  if (signal != SIGCHLD && child != 0 && only_to_us) kill(child, signal);
  if (ring::Control* const bell = control) bell->RingBell();
  errno = saved;
}

void InstallHandlers() {
  struct sigaction action{};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &old_actions[i]);
    // What is ignored, as under nohup, stays so for the child.
    if (old_actions[i].sa_handler != SIG_IGN || kSignals[i] == SIGCHLD) {
      sigaction(kSignals[i], &action, nullptr);
    }
  }
}

std::set<pid_t> Children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Child>> Child::Spawn(const std::vector<std::string>& command,
                                                    const RingFolder& folder) {
  const std::string assignment = fmt::format("{}=", ring::kFolderVariable);
  std::vector<std::string> environment = {assignment + folder.path()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(assignment)) environment.emplace_back(*entry);
  }
  std::unique_ptr<Child> child(new Child);
  control = &folder.control();
  early_signal = 0;
  InstallHandlers();
  child->strangers_ = Children();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command[0].c_str(), nullptr, nullptr,
                                 Pointers(command).data(), Pointers(environment).data());
  if (error != 0) return SystemError("cannot run " + command[0], error);
  living_child = child->pid_ = pid;
  if (const int signal = early_signal.exchange(0); signal != 0) kill(pid, signal);

  // Only now, so that the child inherits neither: each ring takes a descriptor, and a recording or
  // report that cannot be written must not end the relay.
  RaiseDescriptorLimit();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return child;
}

Child::~Child() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &old_actions[i], nullptr);
  living_child = 0;
  control = nullptr;
}

bool Child::Poll() {
  siginfo_t info{};
  waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
  ended_ = info.si_pid;
  if (ended_ == pid_ && !status_) {
    status_ = info.si_code == CLD_EXITED ? info.si_status : kSignalledStatus + info.si_status;
    interrupted_ = info.si_code != CLD_EXITED && info.si_status == SIGINT;
    living_child = 0;
  }
  return ended_ != 0;
}

void Child::Reap() {
  if (ended_ != 0) waitpid(std::exchange(ended_, 0), nullptr, 0);
}

bool Child::HasDescendants() const { return !std::ranges::includes(strangers_, Children()); }

bool Child::WaitIsCancelled() { return early_signal != 0; }

}  // namespace runvow
