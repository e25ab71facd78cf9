// The bytes of a file or of standard input, unpacked if they are gzip or zstd.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace runvow {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Waits for at least one byte. Returns 0 at the end.
  virtual absl::StatusOr<size_t> Read(std::span<char> buffer) = 0;
};

// How far a file has been read. Another thread may look.
struct ReadPosition {
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> size = 0;  // 0 if it is not known.
};

// Errors do not name the file.
class Input final : public ByteSource {
 public:
  // "-" is standard input. `position` must outlive the result.
  static absl::StatusOr<std::unique_ptr<Input>> Open(const std::string& path,
                                                     ReadPosition& position);

  explicit Input(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override;
  // Returns less than the buffer holds only at the end.
  absl::StatusOr<size_t> Fill(std::span<char> buffer);

  // Whether these are the next bytes. It consumes none, and waits for no more than it takes to
  // tell.
  absl::StatusOr<bool> StartsWith(std::string_view bytes);

 private:
  std::unique_ptr<ByteSource> source_;
  std::string peeked_;
};

}  // namespace runvow
