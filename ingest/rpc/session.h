// A client's stream on the server. It outlives the calls that carry it, so that a client can
// resume.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "proto/batch_codec.h"
#include "shards/engine.h"

namespace runvow {

// The call that carries a session now.
class SessionCarrier {
 public:
  virtual ~SessionCarrier() = default;

  // More is acknowledged. Must not call the engine.
  virtual void OnProgress() = 0;
  // Another call has taken the session.
  virtual void OnReplaced() = 0;
};

// Thread-safe.
class Session : public std::enable_shared_from_this<Session> {
 public:
  using Clock = std::chrono::steady_clock;

  // With `restarted`, the stream's start went to a server that is gone.
  Session(Engine& engine, const StreamInfo& info, bool restarted);

  void Attach(const std::shared_ptr<SessionCarrier>& carrier);
  void Detach(const SessionCarrier& carrier);

  // Drops a repeat. After a gap the client may resume; any other error ends the stream as broken.
  absl::Status Take(const v1::Batch& wire);
  void Break();

  uint64_t admitted() const { return admitted_; }
  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t repeats() const { return repeats_; }
  // Whether the last batch has been admitted.
  bool ended() const { return ended_; }
  bool AbandonedBefore(Clock::time_point time) const;

 private:
  void Acknowledge(uint64_t sequence);

  std::mutex intake_mutex_;  // Held around calls of the engine.
  std::unique_ptr<Engine::Stream> stream_;
  BatchDecoder decoder_;
  std::atomic<uint64_t> admitted_ = 0;
  std::atomic<uint64_t> acknowledged_ = 0;
  std::atomic<uint64_t> repeats_ = 0;
  std::atomic<bool> ended_ = false;

  mutable std::mutex carrier_mutex_;
  std::shared_ptr<SessionCarrier> carrier_;
  Clock::time_point detached_at_ = Clock::now();
};

// Thread-safe.
class SessionTable {
 public:
  explicit SessionTable(Engine& engine) : engine_(engine) {}

  // The session that a Hello names, which is made if it is new.
  absl::StatusOr<std::shared_ptr<Session>> Greet(const v1::Hello& hello);

  // Forgets the sessions that no call has carried since then. Those that had not ended are broken.
  void Expire(Session::Clock::time_point time);

 private:
  Engine& engine_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<Session>> sessions_;
};

}  // namespace runvow
