#include "store/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "events/descriptor.h"
#include "events/status.h"

namespace runvow {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(Descriptor file, ReadPosition& position)
      : file_(std::move(file)), position_(position) {
    struct stat info{};
    position_.size = fstat(file_.get(), &info) == 0 ? info.st_size : 0;
    position_.done = 0;
  }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file_.get(), buffer.data(), buffer.size()));
    if (size < 0) return SystemError("cannot read it");
    position_.done += size;
    return static_cast<size_t>(size);
  }

 private:
  Descriptor file_;
  ReadPosition& position_;
};

// Feeds a decompressor, which takes any number of frames in a row.
class Unpacker : public ByteSource {
 public:
  explicit Unpacker(std::unique_ptr<ByteSource> packed) : packed_(std::move(packed)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) final {
    while (true) {
      if (!unread_.empty() || in_frame) {
        RUNVOW_ASSIGN_OR_RETURN(const size_t size, Unpack(unread_, buffer));
        if (size > 0) return size;
        if (!unread_.empty()) continue;
      }
      RUNVOW_ASSIGN_OR_RETURN(const size_t size, packed_->Read(window_));
      if (size == 0 && in_frame) return absl::DataLossError("the compressed data is cut short");
      if (size == 0) return size_t{0};
      unread_ = std::span(window_).first(size);
    }
  }

 protected:
  // Advances `in`, sets `in_frame`, and returns how much it wrote.
  virtual absl::StatusOr<size_t> Unpack(std::span<char>& in, std::span<char> out) = 0;

  bool in_frame = false;

 private:
  std::unique_ptr<ByteSource> packed_;
  std::vector<char> window_ = std::vector<char>(size_t{128} << 10);
  std::span<char> unread_;
};

class GzipSource final : public Unpacker {
 public:
  explicit GzipSource(std::unique_ptr<ByteSource> packed) : Unpacker(std::move(packed)) {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  absl::StatusOr<size_t> Unpack(std::span<char>& in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      return absl::DataLossError("the gzip data is damaged");
    }
    in = in.last(stream_.avail_in);
    const size_t size = out.size() - stream_.avail_out;
    in_frame = result != Z_STREAM_END;
    if (!in_frame) inflateReset(&stream_);
    return size;
  }

  z_stream stream_{};
};

class ZstdSource final : public Unpacker {
 public:
  using Unpacker::Unpacker;

 private:
  absl::StatusOr<size_t> Unpack(std::span<char>& in, std::span<char> out) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &target, &source);
    if (ZSTD_isError(result) != 0) return absl::DataLossError("the zstd data is damaged");
    in = in.subspan(source.pos);
    in_frame = result != 0;
    return target.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Input>> Input::Open(const std::string& path,
                                                   ReadPosition& position) {
  Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return SystemError("cannot open it");
  auto input = std::make_unique<Input>(std::make_unique<FileSource>(std::move(file), position));
  RUNVOW_ASSIGN_OR_RETURN(const bool gzip, input->StartsWith("\x1f\x8b"));
  if (gzip) return std::make_unique<Input>(std::make_unique<GzipSource>(std::move(input)));
  RUNVOW_ASSIGN_OR_RETURN(const bool zstd, input->StartsWith("\x28\xb5\x2f\xfd"));
  if (zstd) return std::make_unique<Input>(std::make_unique<ZstdSource>(std::move(input)));
  return input;
}

absl::StatusOr<size_t> Input::Read(std::span<char> buffer) {
  if (peeked_.empty()) return source_->Read(buffer);
  const size_t size = peeked_.copy(buffer.data(), buffer.size());
  peeked_.erase(0, size);
  return size;
}

absl::StatusOr<size_t> Input::Fill(std::span<char> buffer) {
  size_t filled = 0;
  while (filled < buffer.size()) {
    RUNVOW_ASSIGN_OR_RETURN(const size_t size, Read(buffer.subspan(filled)));
    if (size == 0) break;
    filled += size;
  }
  return filled;
}

absl::StatusOr<bool> Input::StartsWith(std::string_view bytes) {
  std::array<char, 4096> more;
  while (peeked_.size() < bytes.size() && bytes.starts_with(peeked_)) {
    RUNVOW_ASSIGN_OR_RETURN(const size_t size, source_->Read(more));
    if (size == 0) break;
    peeked_.append(more.data(), size);
  }
  return peeked_.starts_with(bytes);
}

}  // namespace runvow
