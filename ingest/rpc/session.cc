#include "ingest/rpc/session.h"

#include <algorithm>
#include <vector>

#include "events/status.h"

namespace runvow {

Session::Session(Engine& engine, const StreamInfo& info, bool restarted)
    : stream_(engine.OpenStream(info)) {
  if (!restarted) return;
  auto batch = std::make_shared<Batch>();
  batch->epoch = {.reason = Epoch::Reason::kRestart};
  stream_->Admit(batch, nullptr).IgnoreError();
}

void Session::Attach(const std::shared_ptr<SessionCarrier>& carrier) {
  std::unique_lock lock(carrier_mutex_);
  const std::shared_ptr<SessionCarrier> old = std::exchange(carrier_, carrier);
  lock.unlock();
  if (old != nullptr) old->OnReplaced();
}

void Session::Detach(const SessionCarrier& carrier) {
  const std::lock_guard lock(carrier_mutex_);
  if (carrier_.get() != &carrier) return;
  carrier_ = nullptr;
  detached_at_ = Clock::now();
}

bool Session::AbandonedBefore(Clock::time_point time) const {
  const std::lock_guard lock(carrier_mutex_);
  return carrier_ == nullptr && detached_at_ < time;
}

absl::Status Session::Take(const v1::Batch& wire) {
  const std::lock_guard lock(intake_mutex_);
  const uint64_t sequence = wire.sequence();
  if (sequence != 0 && sequence <= admitted_) {
    ++repeats_;
    return absl::OkStatus();
  }
  if (stream_ == nullptr) return Invalid("batch {}: the stream has ended", sequence);
  if (sequence != admitted_ + 1) {
    return absl::OutOfRangeError(
        fmt::format("batch {} came where batch {} was due", sequence, admitted_ + 1));
  }
  const absl::StatusOr<BatchPtr> batch = decoder_.Decode(wire);
  absl::Status status = batch.status();
  if (status.ok()) {
    // The acknowledgement may come before Admit() returns, and must find these set.
    ++admitted_;
    ended_ = (*batch)->end.has_value();
    status = stream_->Admit(*batch,
                            [self = shared_from_this(), sequence] { self->Acknowledge(sequence); });
    if (!status.ok()) {
      ended_ = false;
      --admitted_;
    }
  }
  if (!status.ok() || ended_) {
    stream_ = nullptr;
    decoder_ = {};
  }
  return At(fmt::format("batch {}", sequence), status);
}

void Session::Break() {
  const std::lock_guard lock(intake_mutex_);
  stream_ = nullptr;
}

void Session::Acknowledge(uint64_t sequence) {
  acknowledged_ = sequence;
  std::unique_lock lock(carrier_mutex_);
  const std::shared_ptr<SessionCarrier> carrier = carrier_;
  lock.unlock();
  if (carrier != nullptr) carrier->OnProgress();
}

absl::StatusOr<std::shared_ptr<Session>> SessionTable::Greet(const v1::Hello& hello) {
  if (hello.stream_id().size() > kMaxNameBytes) {
    return Invalid("stream_id has at most {} bytes", kMaxNameBytes);
  }
  RUNVOW_ASSIGN_OR_RETURN(StreamInfo info, Decode(hello.stream()));
  for (const std::string& name : info.unwatched) {
    const auto is_named = [&](const Plan& plan) { return plan.property.name == name; };
    if (std::ranges::none_of(engine_.spec().plans, is_named)) {
      return Invalid("stream.unwatched has '{:.60}', which is not in the plan", name);
    }
  }
  if (info.name.empty()) info.name = hello.stream_id();
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Session>& session = sessions_[hello.stream_id()];
  if (session == nullptr) {
    session = std::make_shared<Session>(engine_, info, hello.acknowledged() > 0);
  } else if (!hello.resumes()) {
    return absl::AlreadyExistsError(
        "another stream has this stream_id; to go on with it, set resumes");
  } else if (session->admitted() > 0 && hello.acknowledged() > session->admitted()) {
    return Invalid("batch {} was never acknowledged", hello.acknowledged());
  }
  return session;
}

void SessionTable::Expire(Session::Clock::time_point time) {
  std::vector<std::shared_ptr<Session>> expired;
  {
    const std::lock_guard lock(mutex_);
    absl::erase_if(sessions_, [&](const auto& entry) {
      const bool abandoned = entry.second->AbandonedBefore(time);
      if (abandoned) expired.push_back(entry.second);
      return abandoned;
    });
  }
  for (const std::shared_ptr<Session>& session : expired) session->Break();
}

}  // namespace runvow
