#include "launch/ring_reader.h"

#include <cerrno>
#include <csignal>
#include <cstring>

#include "events/status.h"
#include "events/value_text.h"

namespace runvow {
namespace {

using ring::Header;
using ring::Tag;

constexpr uint64_t kBatchWords = ring::kWords / 8;

struct Damage {};

template <typename T>
T& Grown(std::vector<T>& items, size_t index) {
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

bool IsEmpty(const Batch& batch) {
  return batch.size() == 0 && batch.samples.sites.empty() && batch.new_sites.empty() &&
         batch.markers.empty() && batch.held_back.empty() && !batch.epoch;
}

}  // namespace

// Reads the words of one record. Throws Damage.
class RingReader::Cursor {
 public:
  Cursor(ring::Ring& ring, uint64_t begin, uint64_t end) : ring_(ring), next_(begin), end_(end) {}

  uint64_t Word() {
    if (next_ == end_) throw Damage();
    return ring_.At(next_++).load(std::memory_order_relaxed);
  }

  Value NextValue(Batch& batch) {
    const uint64_t word = Word();
    const int64_t payload = static_cast<int64_t>(word) >> ring::kTagBits;
    switch (TagOf(word)) {
      case Tag::kInteger:
        return batch.EncodeInteger(payload);
      case Tag::kObject:
        return batch.EncodeObject(payload);
      case Tag::kText: {
        const std::string_view text = TextOf(word);
        const Value value = InlinePadded(text.data(), text.size());
        return value.is_none() ? batch.EncodeLongText(text) : value;
      }
      default:
        if (payload == RUNVOW_LARGE) return batch.EncodeText(std::to_string(Word()));
        return payload == RUNVOW_OBJECT ? batch.EncodeObject(Word())
                                        : batch.EncodeInteger(static_cast<int64_t>(Word()));
    }
  }

  uint32_t NextNumber() { return Word() >> ring::kTagBits; }

  std::string NextName() {
    const uint64_t word = Word();
    if (TagOf(word) != Tag::kText) throw Damage();
    return std::string(TextOf(word).substr(0, kMaxNameBytes));
  }

 private:
  static Tag TagOf(uint64_t word) { return static_cast<Tag>(word & ((1 << ring::kTagBits) - 1)); }

  // Padded, and valid until the next call.
  std::string_view TextOf(uint64_t word) {
    static thread_local std::vector<uint64_t> words(ring::kMaxRecordWords +
                                                    ring::WordsOfText(kTextPadding));
    const uint64_t size = word >> ring::kTagBits;
    for (uint64_t i = 0; i < ring::WordsOfText(size); ++i) words[i] = Word();
    return {reinterpret_cast<const char*>(words.data()), size};
  }

  ring::Ring& ring_;
  uint64_t next_;
  const uint64_t end_;
};

RingReader::RingReader(ring::Ring& ring, Sources& sources)
    : ring_(ring),
      sources_(sources),
      shares_pids_(ring.pid_namespace != 0 && ring.pid_namespace == ring::PidNamespace()) {
  if (ring.forked != 0) epoch_ = Epoch{.reason = Epoch::Reason::kFork};
}

absl::StatusOr<BatchPtr> RingReader::Read(bool abandoned) {
  has_more_ = false;
  if (!epoch_ && !counts_after_ &&
      ring_.At(head_).load(std::memory_order_acquire) == ring_.FreeMark(head_)) {
    return nullptr;
  }
  auto batch = std::make_shared<Batch>();
  batch->epoch = std::exchange(epoch_, std::nullopt);
  uint64_t position = head_;
  bool caught_up = false;
  try {
    for (; !has_more_; has_more_ = has_more_ || position - head_ >= kBatchWords) {
      const Header header(ring_.At(position).load(std::memory_order_acquire));
      caught_up = header.word() == ring_.FreeMark(position);
      if (caught_up) break;
      if (header.state() == Header::State::kFree || header.words() - 1 >= ring::kMaxRecordWords) {
        throw Damage();
      }
      Cursor cursor(ring_, position + 1, position + header.words());
      if (header.state() == Header::State::kReserved) {
        // Once the process is gone, nothing can have depended on what the writer was about to say.
        if (!abandoned && !WriterIsDead(header, position)) break;
        if (!abandoned) epoch_ = Epoch{.reason = Epoch::Reason::kLoss, .lost = 1};
        has_more_ = !abandoned;
      } else if (header.type() == Header::Type::kEvent) [[likely]] {
        if (header.site() >= event_sites_.size() ||
            event_sites_[header.site()].index == kUndefined) {
          throw Damage();
        }
        const EventSite site = event_sites_[header.site()];
        batch->AddEvent(site.index);
        batch->threads.push_back(header.thread());
        for (uint32_t i = 0; i < site.arity; ++i) batch->values.push_back(cursor.NextValue(*batch));
      } else if (header.type() == Header::Type::kEventSite && !IsEmpty(*batch)) {
        has_more_ = true;  // If the engine refuses the site, it refuses the whole batch.
        break;
      } else {
        has_more_ = !TakeRare(header, cursor, *batch);
      }
      position += header.words();
    }
  } catch (const Damage&) {
    return absl::DataLossError("the program has overwritten its ring");
  }
  if (counts_after_ && (caught_up || position >= *counts_after_)) AddCounts(*batch);
  Release(position);
  return IsEmpty(*batch) ? nullptr : BatchPtr(std::move(batch));
}

bool RingReader::TakeRare(Header header, Cursor& cursor, Batch& batch) {
  const auto events = static_cast<uint32_t>(batch.size());
  switch (header.type()) {
    case Header::Type::kSample:
      TakeSample(header, cursor, batch);
      return true;
    case Header::Type::kEventSite:
    case Header::Type::kSampleSite:
      TakeSite(header, cursor, batch);
      return true;
    case Header::Type::kTestBegin:
      batch.markers.push_back({Marker::Kind::kTestBegin, events, cursor.NextName()});
      return true;
    case Header::Type::kTestEnd:
      batch.markers.push_back({Marker::Kind::kTestEnd, events, ""});
      return true;
    case Header::Type::kLoss: {
      const uint64_t lost = cursor.Word();
      if (lost <= lost_) return true;
      epoch_ = Epoch{.reason = Epoch::Reason::kLoss, .lost = lost - std::exchange(lost_, lost)};
      return false;
    }
    default:
      throw Damage();
  }
}

void RingReader::TakeSite(Header header, Cursor& cursor, Batch& batch) {
  Site site;
  site.location.line = cursor.NextNumber();
  const uint32_t detail = cursor.NextNumber();
  site.name = cursor.NextName();
  site.location.file = cursor.NextName();
  site.location.function = cursor.NextName();
  if (site.name.empty()) site.name = "(unnamed)";
  sources_.Complete(site.location);
  if (header.type() == Header::Type::kEventSite) {
    if (detail > kMaxArity) throw Damage();
    site.arity = detail;
    Grown(event_sites_, header.site()) = {sites_++, detail};
  } else {
    site.kind = Site::Kind::kSample;
    Grown(sample_sites_, header.site()) = {sites_++, detail != 0 && header.site() < ring::kCells};
  }
  batch.new_sites.push_back(std::move(site));
}

void RingReader::TakeSample(Header header, Cursor& cursor, Batch& batch) {
  if (header.site() >= sample_sites_.size() || sample_sites_[header.site()].index == kUndefined) {
    throw Damage();
  }
  SampleSite& site = sample_sites_[header.site()];
  batch.samples.sites.push_back(site.index);
  batch.samples.positions.push_back(batch.size());
  batch.samples.values.push_back(static_cast<int64_t>(cursor.Word()));
  const uint64_t count = site.has_cell ? std::max(cursor.Word(), site.relayed) : site.relayed + 1;
  batch.samples.counts.push_back(count - std::exchange(site.relayed, count));
}

// A thread that is merely stopped may still finish its record.
bool RingReader::WriterIsDead(Header header, uint64_t position) {
  if (std::exchange(blocked_at_, position) != position || !shares_pids_) return false;
  return syscall(SYS_tgkill, ring_.pid, header.thread(), 0) != 0 && errno == ESRCH &&
         ring_.At(position).load() == header.word();
}

void RingReader::Release(uint64_t position) {
  ring_.head.store(position, std::memory_order_release);
  for (uint64_t next = head_ + ring::kWords, stop = position + ring::kWords; next < stop; ++next) {
    ring_.At(next).store(ring_.FreeMark(next), std::memory_order_release);
  }
  head_ = position;
  ring_.limit.store(position + ring::kWords, std::memory_order_release);
}

void RingReader::CountSamples() {
  for (size_t number = 0; number < sample_sites_.size(); ++number) {
    SampleSite& site = sample_sites_[number];
    if (site.has_cell) site.counted = ring::CountOf(ring_.cells[number]);
    if (site.counted > site.relayed) counts_after_ = head_ + ring::kWords;
  }
}

void RingReader::AddCounts(Batch& batch) {
  counts_after_.reset();
  for (SampleSite& site : sample_sites_) {
    if (site.counted > site.relayed) {
      batch.held_back.push_back(
          {site.index, site.counted - std::exchange(site.relayed, site.counted)});
    }
  }
}

void RingReader::ResetFilters() {
  for (size_t number = 0; number < sample_sites_.size(); ++number) {
    if (sample_sites_[number].has_cell) ring::ResetFilter(ring_.cells[number]);
  }
}

BatchPtr RingReader::End(EndReason reason) {
  auto batch = std::make_shared<Batch>();
  if (const uint64_t lost = ring_.lost; lost > lost_) {
    batch->epoch = {.reason = Epoch::Reason::kLoss, .lost = lost - lost_};
  }
  CountSamples();
  AddCounts(*batch);
  batch->end = reason;
  return batch;
}

}  // namespace runvow
