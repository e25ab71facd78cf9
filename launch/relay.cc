#include "launch/relay.h"

#include <chrono>
#include <cstring>
#include <list>

#include "events/status.h"
#include "launch/child.h"
#include "launch/end_reason.h"
#include "launch/ring_folder.h"
#include "launch/ring_reader.h"

namespace runvow {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kRound(10);  // The longest that a quiet program's event waits in its ring.
constexpr char kNoRing[] = "a process that could not make a ring";
constexpr milliseconds kCountPeriod(250);
constexpr milliseconds kLinger(2000);
constexpr uint32_t kMaxMissed = 4096;  // In one round; the count is in the program's reach.

// Says yes once in each period.
class Timer {
 public:
  explicit Timer(milliseconds period) : period_(period) {}

  bool IsDue(Clock::time_point now) {
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

 private:
  const milliseconds period_;
  Clock::time_point next_;
};

struct Watched {
  Watched(SharedFile<ring::Ring> file, Sources& sources)
      : ring(std::move(file)), reader(*ring, sources) {}

  const SharedFile<ring::Ring> ring;
  RingReader reader;
  std::string name;
  // Null once it has refused the stream. The ring is still emptied.
  std::unique_ptr<StreamSink> sink;
  uint64_t sink_losses = 0;
  bool has_successor = false;
};

class Relay {
 public:
  Relay(const RelayOptions& options, RingFolder& folder, Destination& destination)
      : options_(options), folder_(folder), destination_(destination) {}

  RelayOutcome Run(Child& child) {
    Timer deaths(kRound);
    Timer counts(kCountPeriod);
    for (bool over = false; !over;) {
      const uint32_t bell = folder_.control().bell;
      const bool some_ended = child.Poll();
      const Clock::time_point now = Clock::now();
      over = child.status() && !some_ended && IsOver(child, now);
      Discover();
      const bool busy = Sweep(deaths.IsDue(now) || some_ended || over, counts.IsDue(now));
      child.Reap();
      if (!busy && !some_ended && !over) folder_.AwaitBell(bell, kRound);
    }
    for (Watched& process : watched_) Push(process, BrokenEnd());
    outcome_.exit_status = child.status().value_or(0);
    outcome_.interrupted = child.was_interrupted();
    return outcome_;
  }

 private:
  // After the program has ended. A process without a probe may yet start one that has it, but it
  // may also be a daemon, so it gets only a little time.
  bool IsOver(const Child& child, Clock::time_point now) {
    const bool descendants = child.HasDescendants();
    const bool members = folder_.HasMembers();
    Discover();  // Only now, or a process could add its ring and leave between the two.
    const bool probes = members || !watched_.empty();
    if (!descendants && !probes) return true;
    if (!ended_at_) ended_at_ = now;
    if (probes || !probes_seen_at_) probes_seen_at_ = now;
    if (Child::WaitIsCancelled() || now - *probes_seen_at_ > kLinger) {
      ReportMissed("what the program left running");
      return true;
    }
    if (probes && now - *ended_at_ > kLinger && !std::exchange(told_, true)) {
      options_.tell(
          "the program has ended, but processes that it started still run; waiting for them, or "
          "for Ctrl-C");
    }
    return false;
  }

  StreamInfo Describe(std::string name, const std::string& program) const {
    return {.name = std::move(name),
            .origin = StreamInfo::Origin::kProgram,
            .service = options_.service.empty() ? program : options_.service,
            .release = options_.release};
  }

  void Discover() {
    for (absl::StatusOr<SharedFile<ring::Ring>>& file : folder_.TakeRings()) {
      if (!file.ok()) {
        ReportMissed(kNoRing);
        continue;
      }
      const ring::Ring& ring = **file;
      for (Watched& older : watched_) older.has_successor |= older.ring->pid == ring.pid;
      const std::string program(ring.program, strnlen(ring.program, sizeof ring.program));
      StreamInfo info = Describe(fmt::format("{}[{}]", program, ring.pid), program);
      info.started = ring.started;
      Watched& process = watched_.emplace_back(*std::move(file), sources_);
      process.name = info.name;
      process.sink = destination_.Open(info);
      outcome_.watched_any = true;
    }
    for (uint32_t missed = std::min(folder_.control().missed.exchange(0), kMaxMissed); missed > 0;
         --missed) {
      ReportMissed(kNoRing);
    }
  }

  void ReportMissed(const char* name) {
    destination_.Open(Describe(name, ""))->Push(BrokenEnd()).IgnoreError();
  }

  // Takes a batch from each ring. Returns whether some have more.
  bool Sweep(bool look_for_deaths, bool count_samples) {
    bool busy = false;
    for (auto process = watched_.begin(); process != watched_.end();) {
      if (count_samples) process->reader.CountSamples();
      const bool abandoned = look_for_deaths && process->ring.IsAbandoned();
      const EndReason reason =
          abandoned ? FindEndReason(*process->ring, process->has_successor) : EndReason::kBroken;
      do {
        Forward(*process, abandoned);
      } while (abandoned && process->reader.has_more());
      busy |= process->reader.has_more();
      if (abandoned) Push(*process, process->reader.End(reason));
      process = abandoned ? watched_.erase(process) : std::next(process);
    }
    return busy;
  }

  void Forward(Watched& process, bool abandoned) {
    absl::StatusOr<BatchPtr> batch = process.reader.Read(abandoned);
    if (!batch.ok()) {
      Push(process, BrokenEnd());
      Refuse(process, batch.status());
    } else if (*batch != nullptr) {
      Push(process, *std::move(batch));
    }
    const uint64_t losses = process.sink == nullptr ? 0 : process.sink->Losses();
    if (std::exchange(process.sink_losses, losses) < losses) process.reader.ResetFilters();
  }

  void Push(Watched& process, BatchPtr batch) {
    if (process.sink == nullptr) return;
    if (const absl::Status status = process.sink->Push(std::move(batch)); !status.ok()) {
      Refuse(process, status);
    }
  }

  void Refuse(Watched& process, const absl::Status& status) {
    outcome_.refusal.Update(At(process.name, status));
    process.sink = nullptr;
  }

  const RelayOptions& options_;
  RingFolder& folder_;
  Destination& destination_;
  Sources sources_;
  std::list<Watched> watched_;
  RelayOutcome outcome_;
  std::optional<Clock::time_point> ended_at_;
  std::optional<Clock::time_point> probes_seen_at_;
  bool told_ = false;
};

}  // namespace

absl::StatusOr<RelayOutcome> RunRelay(const RelayOptions& options, Destination& destination) {
  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<RingFolder> folder,
                          RingFolder::Create(options.samples));
  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<Child> child,
                          Child::Spawn(options.command, *folder));
  return Relay(options, *folder, destination).Run(*child);
}

}  // namespace runvow
