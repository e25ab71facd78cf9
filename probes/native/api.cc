// The functions of runvow.h.
#include <sys/mman.h>

#include <span>

#include "invariant_core/mask.h"
#include "probes/native/include/runvow.h"
#include "probes/ring/undisturbed.h"
#include "probes/ring/writer.h"

namespace runvow::ring {
namespace {

using Type = Header::Type;

// A ticket is a generation above a site's number. This bit marks a sampling site without a cell,
// and keeps it from the inline filter.
constexpr uint64_t kUnfiltered = uint64_t{1} << 63;

[[gnu::always_inline]] inline bool Write(Process& process, Type type, uint32_t site,
                                         std::span<const runvow_value> values) {
  uint64_t words = 0;
  for (const runvow_value& value : values) words += RecordWriter::WordsOf(value);
  RecordWriter record(process, type, site, words);
  if (record.dropped()) return false;
  for (const runvow_value& value : values) record.Put(value);
  record.Commit();
  return true;
}

runvow_value Name(const char* text) {
  return runvow_bytes(text, text == nullptr ? 0 : strnlen(text, kMaxNameBytes));
}

// Two threads may define a site at once. Both numbers then stand for it.
bool Define(Process& process, Type type, uint32_t number, const runvow_site& site,
            uint32_t detail) {
  const runvow_value fields[] = {runvow_int(site.line), runvow_int(detail), Name(site.name),
                                 Name(site.file), Name(site.function)};
  return Write(process, type, number, fields);
}

// Takes the next number, unless it would only be wasted on a ring that takes nothing.
bool Number(Process& process, std::atomic<uint32_t>& counter, uint32_t& number) {
  const bool open = process.stalled_at != process.ring->limit && counter < kMaxSites;
  if (open) number = counter++;
  if (open && number < kMaxSites) return true;
  RecordWriter::CountLoss(process);
  return false;
}

[[gnu::noinline]] void EmitAtNewSite(runvow_site& site, const runvow_value* values) {
  Process* process = Attach();
  if (process == nullptr) return;
  NoteEvents();
  const uint64_t generation = process->generation;
  uint32_t number = 0;
  if (generation == 0 || !Number(*process, process->event_sites, number) ||
      !Define(*process, Type::kEventSite, number, site, site.arity)) {
    return;
  }
  std::atomic_ref(site.ticket).store(generation << 32 | number, std::memory_order_release);
  Write(*process, Type::kEvent, number, {values, site.arity});
}

// A cell whose page was not allocated would raise SIGBUS once the file system is full.
bool AllocateCell(Process& process, uint32_t number) {
  if (number >= kCells) return false;
  const Undisturbed undisturbed;
  const uint64_t page = getpagesize();
  char* const start = reinterpret_cast<char*>(process.ring->cells);
  char* const first_page = start - reinterpret_cast<uintptr_t>(start) % page;
  const uint64_t bytes = start - first_page + (number + uint64_t{1}) * sizeof(runvow_cell);
  uint32_t cells = process.cells;
  if (number >= cells && madvise(first_page, bytes, MADV_POPULATE_WRITE) != 0) return false;
  while (cells <= number && !process.cells.compare_exchange_weak(cells, number + 1)) {
  }
  return true;
}

// Returns the site's ticket, or 0.
uint64_t DefineSampling(Process& process, runvow_site& site) {
  const uint64_t generation = process.generation;
  uint64_t ticket = std::atomic_ref(site.ticket).load(std::memory_order_acquire);
  if ((ticket & ~kUnfiltered) >> 32 == generation) return ticket;
  uint32_t number = 0;
  if (generation == 0 || !Number(process, process.sample_sites, number)) return 0;
  const bool filtered = AllocateCell(process, number);
  if (!Define(process, Type::kSampleSite, number, site, filtered ? 1 : 0)) return 0;
  ticket = (filtered ? 0 : kUnfiltered) | generation << 32 | number;
  std::atomic_ref(site.ticket).store(ticket, std::memory_order_release);
  return ticket;
}

bool WriteSample(Process& process, uint32_t number, uint64_t value, uint64_t count) {
  RecordWriter record(process, Type::kSample, number, 2);
  if (record.dropped()) return false;
  record.Put(value);
  record.Put(count);
  record.Commit();
  return true;
}

// The mask is relaxed only after the value is in the ring, so it never hides what was not sent.
void Filter(Process& process, uint32_t number, uint64_t value) {
  runvow_cell& cell = process.ring->cells[number];
  const std::atomic_ref state(cell.state);
  const std::atomic_ref first(cell.first);
  const std::atomic_ref fixed(cell.fixed);
  std::atomic_ref(cell.shared_count).fetch_add(1, std::memory_order_release);
  const bool armed = state == kArmed;
  const Mask mask{first, fixed};
  if ((armed && mask.Admits(value)) || !WriteSample(process, number, value, CountOf(cell))) return;
  if (uint64_t empty = kEmpty; armed) {
    fixed.fetch_and(mask.Relaxed(value).fixed);
  } else if (state.compare_exchange_strong(empty, kArming)) {
    first = value;
    fixed = Mask().fixed;
    state = kArmed;
    std::atomic_ref(cell.owner).store(reinterpret_cast<uintptr_t>(__builtin_thread_pointer()));
  }
}

void Mark(Type type, std::span<const runvow_value> values) {
  Process* process = Attach();
  if (process == nullptr) return;
  Write(*process, type, 0, values);
  for (runvow_cell& cell : std::span(process->ring->cells, process->cells)) ResetFilter(cell);
}

}  // namespace
}  // namespace runvow::ring

namespace ring = runvow::ring;

void runvow_emit(runvow_site* site, const runvow_value* values) {
  ring::Process& process = ring::Self();
  const uint64_t ticket = std::atomic_ref(site->ticket).load(std::memory_order_acquire);
  if (ticket >> 32 == process.generation.load(std::memory_order_acquire)) [[likely]] {
    ring::Write(process, ring::Type::kEvent, static_cast<uint32_t>(ticket), {values, site->arity});
  } else if (process.state.load(std::memory_order_relaxed) != ring::Process::kOff) {
    ring::EmitAtNewSite(*site, values);
  }
}

void runvow_sample_slowly(runvow_site* site, int64_t value) {
  ring::Process* process = ring::Attach();
  if (process == nullptr || process->control->samples == 0) return;
  const uint64_t ticket = ring::DefineSampling(*process, *site);
  if ((ticket & ring::kUnfiltered) != 0) {
    ring::WriteSample(*process, static_cast<uint32_t>(ticket), value, 0);
  } else if (ticket != 0) {
    ring::Filter(*process, static_cast<uint32_t>(ticket), value);
  }
}

void runvow_test_begin(const char* name) {
  const runvow_value value = ring::Name(name);
  ring::Mark(ring::Type::kTestBegin, {&value, 1});
}

void runvow_test_end(void) { ring::Mark(ring::Type::kTestEnd, {}); }
