#include "store/recording.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <map>

#include "events/descriptor.h"
#include "events/status.h"
#include "proto/batch_codec.h"
#include "proto/recording.pb.h"
#include "proto/report_codec.h"

namespace runvow {
namespace {

constexpr uint32_t kVersion = 1;
constexpr uint32_t kMaxRecordBytes = 64 << 20;
constexpr int kCompressionLevel = -1;  // The relay must keep up with the program.

using Word = std::array<char, 4>;  // Little-endian.

std::string BytesOf(uint32_t number) { return {std::bit_cast<Word>(number).data(), sizeof number}; }

class Recorder final : public Destination {
 public:
  Recorder(std::string path, Descriptor file, Destination& next)
      : path_(std::move(path)), file_(std::move(file)), next_(next) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, kCompressionLevel);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  absl::Status Start(const RecordingHeader& header) {
    Write(std::string(kRecordingMagic) + BytesOf(kVersion));
    v1::Record record;
    Encode(header.specs, *record.mutable_start()->mutable_specs());
    record.mutable_start()->set_threshold(header.threshold);
    Append(record);
    return status_;
  }

  std::unique_ptr<StreamSink> Open(const StreamInfo& info) override {
    v1::Record record;
    record.set_stream(streams_);
    Encode(info, *record.mutable_open());
    Append(record);
    return std::make_unique<Sink>(*this, streams_++, next_.Open(info));
  }

  absl::Status Drain() override {
    v1::Record record;
    record.mutable_stop();
    Append(record);
    absl::Status status = next_.Drain();
    status.Update(status_);
    return status;
  }

 private:
  class Sink final : public StreamSink {
   public:
    Sink(Recorder& recorder, uint64_t stream, std::unique_ptr<StreamSink> next)
        : recorder_(recorder), stream_(stream), next_(std::move(next)) {}

    absl::Status Push(BatchPtr batch) override {
      v1::Record& record = recorder_.batch_record_;
      record.set_stream(stream_);
      Encode(*batch, *record.mutable_batch());
      record.mutable_batch()->set_sequence(++sequence_);
      recorder_.Append(record);
      return next_->Push(std::move(batch));
    }
    uint64_t Losses() const override { return next_->Losses(); }

   private:
    Recorder& recorder_;
    const uint64_t stream_;
    const std::unique_ptr<StreamSink> next_;
    uint64_t sequence_ = 0;
  };

  void Append(const v1::Record& record) {
    if (!status_.ok()) return;
    record.SerializeToString(&plain_);
    packed_.resize(sizeof(Word) + ZSTD_compressBound(plain_.size()));
    const size_t size = ZSTD_compress2(context_.get(), packed_.data() + sizeof(Word),
                                       packed_.size() - sizeof(Word), plain_.data(), plain_.size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    BytesOf(size).copy(packed_.data(), sizeof(Word));
    Write({packed_.data(), sizeof(Word) + size});
  }

  void Write(std::string_view bytes) {
    while (status_.ok() && !bytes.empty()) {
      const ssize_t size = TEMP_FAILURE_RETRY(write(file_.get(), bytes.data(), bytes.size()));
      if (size < 0) {
        status_ = SystemError(path_ + ": the recording is cut short");
        return;
      }
      bytes.remove_prefix(size);
    }
  }

  const std::string path_;
  const Descriptor file_;
  Destination& next_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  absl::Status status_;
  uint64_t streams_ = 0;
  v1::Record batch_record_;
  std::string plain_;
  Column<char> packed_;
};

absl::Status ReadExactly(Input& input, std::span<char> buffer) {
  RUNVOW_ASSIGN_OR_RETURN(const size_t size, input.Fill(buffer));
  return size == buffer.size() ? absl::OkStatus()
                               : absl::DataLossError("the recording is cut short");
}

absl::StatusOr<uint32_t> ReadWord(Input& input) {
  Word word{};
  RUNVOW_RETURN_IF_ERROR(ReadExactly(input, word));
  return std::bit_cast<uint32_t>(word);
}

class RecordReader {
 public:
  explicit RecordReader(Input& input) : input_(input) {}

  absl::Status Read(v1::Record& record) {
    const auto damaged = [] { return absl::DataLossError("the recording is damaged"); };
    RUNVOW_ASSIGN_OR_RETURN(const uint32_t packed_size, ReadWord(input_));
    if (packed_size > kMaxRecordBytes) return damaged();
    packed_.resize(packed_size);
    RUNVOW_RETURN_IF_ERROR(ReadExactly(input_, packed_));
    const uint64_t size = ZSTD_getFrameContentSize(packed_.data(), packed_.size());
    if (size > kMaxRecordBytes) return damaged();
    plain_.resize(size);
    const bool whole = ZSTD_decompressDCtx(context_.get(), plain_.data(), size, packed_.data(),
                                           packed_.size()) == size;
    return whole && record.ParseFromArray(plain_.data(), static_cast<int>(size)) ? absl::OkStatus()
                                                                                 : damaged();
  }

 private:
  Input& input_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  Column<char> packed_;
  Column<char> plain_;
};

class Player {
 public:
  explicit Player(Destination& destination) : destination_(destination) {}
  ~Player() {
    for (auto& [id, stream] : streams_) {
      if (stream.sink != nullptr) stream.sink->Push(BrokenEnd()).IgnoreError();
    }
  }

  // The first error by which the destination refused a stream. The others went on, as in the run.
  const absl::Status& refusal() const { return refusal_; }

  absl::Status Play(const v1::Record& record) {
    if (record.has_open() && !streams_.contains(record.stream())) {
      RUNVOW_ASSIGN_OR_RETURN(const StreamInfo info, Decode(record.open()));
      streams_[record.stream()] = {.name = info.name, .sink = destination_.Open(info)};
      return absl::OkStatus();
    }
    const auto found = streams_.find(record.stream());
    if (!record.has_batch() || found == streams_.end() ||
        record.batch().sequence() != ++found->second.sequence) {
      return absl::DataLossError("this record is out of place");
    }
    Stream& stream = found->second;
    RUNVOW_ASSIGN_OR_RETURN(const BatchPtr batch, stream.decoder.Decode(record.batch()));
    if (const absl::Status status =
            stream.sink == nullptr ? absl::OkStatus() : stream.sink->Push(batch);
        !status.ok()) {
      refusal_.Update(At(stream.name, status));
      stream.sink = nullptr;
    }
    if (batch->end) streams_.erase(found);
    return absl::OkStatus();
  }

 private:
  struct Stream {
    std::string name;
    std::unique_ptr<StreamSink> sink;
    BatchDecoder decoder;
    uint64_t sequence = 0;
  };

  Destination& destination_;
  std::map<uint64_t, Stream> streams_;
  absl::Status refusal_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Destination>> Record(const std::string& path,
                                                    const RecordingHeader& header,
                                                    Destination& next) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  struct stat info{};
  if (!file.is_open() || fstat(file.get(), &info) != 0 ||
      (S_ISREG(info.st_mode) && fchmod(file.get(), S_IRUSR | S_IWUSR) != 0)) {
    return SystemError(path);
  }
  auto recorder = std::make_unique<Recorder>(path, std::move(file), next);
  RUNVOW_RETURN_IF_ERROR(recorder->Start(header));
  return recorder;
}

absl::StatusOr<RecordingHeader> ReadRecordingHeader(Input& input) {
  std::array<char, kRecordingMagic.size()> magic{};
  RUNVOW_RETURN_IF_ERROR(ReadExactly(input, magic));
  RUNVOW_ASSIGN_OR_RETURN(const uint32_t version, ReadWord(input));
  if (version != kVersion) {
    return Invalid("the recording has format {}, and this runvow reads format {}", version,
                   kVersion);
  }
  v1::Record record;
  RUNVOW_RETURN_IF_ERROR(At("record 1", RecordReader(input).Read(record)));
  if (!record.has_start()) return absl::DataLossError("record 1: this record is out of place");
  return RecordingHeader{Decode(record.start().specs()), record.start().threshold()};
}

absl::Status Replay(Input& input, Destination& destination) {
  RecordReader reader(input);
  Player player(destination);
  v1::Record record;
  for (uint64_t number = 2;; ++number) {
    absl::Status status = reader.Read(record);
    if (status.ok() && record.has_stop()) break;
    if (status.ok()) status = player.Play(record);
    if (!status.ok()) return At(fmt::format("record {}", number), status);
  }
  std::array<char, 1> more{};
  RUNVOW_ASSIGN_OR_RETURN(const size_t extra, input.Read(more));
  return extra > 0
             ? Invalid("more follows the recording's end; give each recording as a file of its own")
             : player.refusal();
}

}  // namespace runvow
