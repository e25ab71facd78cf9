#include "ingest/trace/reader.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <optional>

#include "events/status.h"
#include "ingest/trace/parsers.h"

namespace runvow {
namespace {

// A trace this short is done before other threads would have started.
#ifdef RUNVOW_TSAN
constexpr size_t kSerialChunks = SIZE_MAX;  // The sanitizer cannot see into oneTBB's library.
#else
constexpr size_t kSerialChunks = 2;
#endif
constexpr size_t kChunksPerThread = 4;

class TraceReader {
 public:
  TraceReader(const std::string& path, Input& input, const Vocabulary& vocabulary, StreamSink& sink)
      : path_(path), chunker_(input), sites_(vocabulary), sink_(sink) {}

  absl::Status Run() {
    SiteCache cache(sites_);
    for (size_t count = 0; count < kSerialChunks && !stopped_; ++count) {
      Deliver(Parse(Read(), cache));
    }
    if (!stopped_) RunInParallel();
    if (status_.ok()) status_ = At(path_, sites_.RequireUsed());
    if (!status_.ok()) {
      sink_.Push(BrokenEnd()).IgnoreError();
      return status_;
    }
    auto last = std::make_shared<Batch>();
    last->end = EndReason::kExit;
    return sink_.Push(std::move(last));
  }

 private:
  using Piece = absl::StatusOr<std::optional<Chunk>>;

  void RunInParallel() {
    tbb::enumerable_thread_specific<SiteCache> caches(std::ref(sites_));
    const auto read = [&](tbb::flow_control& flow) {
      if (!stopped_) return Read();
      flow.stop();
      return Piece();
    };
    const auto parse = [&](const Piece& piece) { return Parse(piece, caches.local()); };
    const auto deliver = [&](ParsedChunk parsed) { Deliver(std::move(parsed)); };
    tbb::parallel_pipeline(
        kChunksPerThread * tbb::this_task_arena::max_concurrency(),
        tbb::make_filter<void, Piece>(tbb::filter_mode::serial_in_order, read) &
            tbb::make_filter<Piece, ParsedChunk>(tbb::filter_mode::parallel, parse) &
            tbb::make_filter<ParsedChunk, void>(tbb::filter_mode::serial_in_order, deliver));
  }

  Piece Read() {
    Piece piece = chunker_.Next();
    if (!piece.ok() || !piece->has_value()) stopped_ = true;
    return piece;
  }

  static ParsedChunk Parse(const Piece& piece, SiteCache& cache) {
    if (!piece.ok()) return {.status = piece.status()};
    const std::optional<Chunk>& chunk = *piece;
    return chunk ? ParseChunk(*chunk, cache) : ParsedChunk();
  }

  void Deliver(ParsedChunk parsed) {
    if (!status_.ok()) return;
    lines_ += parsed.lines;
    if (parsed.batch->size() > 0) {
      parsed.batch->new_sites = sites_.TakeNew();
      status_ = sink_.Push(std::move(parsed.batch));
    }
    if (!parsed.status.ok()) {
      status_.Update(At(fmt::format("{}:{}", path_, lines_ + 1), parsed.status));
    }
    if (!status_.ok()) stopped_ = true;
  }

  const std::string& path_;
  Chunker chunker_;
  SiteTable sites_;
  StreamSink& sink_;
  std::atomic<bool> stopped_ = false;
  uint64_t lines_ = 0;
  absl::Status status_;
};

}  // namespace

absl::Status ReadTrace(const std::string& path, Input& input, const Vocabulary& vocabulary,
                       Destination& destination) {
  const std::string name = path.substr(path.size() - std::min(path.size(), kMaxNameBytes));
  return TraceReader(path, input, vocabulary, *destination.Open({.name = name})).Run();
}

}  // namespace runvow
