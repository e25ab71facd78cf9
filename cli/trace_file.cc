#include "cli/trace_file.h"

#include <unistd.h>

#include <chrono>
#include <future>
#include <thread>

#include "events/status.h"
#include "ingest/trace/reader.h"
#include "report/terminal.h"

namespace runvow {
namespace {

constexpr std::chrono::milliseconds kRedraw(250);
constexpr uint64_t kBarWidth = 40;

void DrawProgress(const ReadPosition& position, std::future<void> finished) {
  bool drawn = false;
  for (; finished.wait_for(kRedraw) == std::future_status::timeout; drawn = true) {
    const uint64_t percent = std::min<uint64_t>(position.done * 100 / position.size, 100);
    WriteText(stderr, fmt::format("\r[{:<{}}] {:>3}%", std::string(percent * kBarWidth / 100, '='),
                                  kBarWidth, percent));
  }
  if (drawn) WriteText(stderr, "\r\x1b[K");
}

}  // namespace

absl::StatusOr<std::unique_ptr<TraceFile>> TraceFile::Open(const std::string& path) {
  std::unique_ptr<TraceFile> file(new TraceFile(path));
  RUNVOW_RETURN_IF_ERROR(At(path, file->Inspect()));
  return file;
}

absl::Status TraceFile::Inspect() {
  RUNVOW_ASSIGN_OR_RETURN(input_, Input::Open(path_, position_));
  RUNVOW_ASSIGN_OR_RETURN(const bool recorded, input_->StartsWith(kRecordingMagic));
  if (recorded) {
    RUNVOW_ASSIGN_OR_RETURN(header_, ReadRecordingHeader(*input_));
  }
  return absl::OkStatus();
}

absl::Status TraceFile::Read(const Vocabulary& vocabulary, Destination& destination,
                             bool shows_progress) {
  std::jthread bar;
  std::promise<void> finished;  // Its end stops the bar.
  if (shows_progress && position_.size > 0 && isatty(STDERR_FILENO) != 0) {
    bar = std::jthread(DrawProgress, std::cref(position_), finished.get_future());
  }
  return header_ ? At(path_, Replay(*input_, destination))
                 : ReadTrace(path_, *input_, vocabulary, destination);
}

}  // namespace runvow
