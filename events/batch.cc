#include "events/batch.h"

#include "absl/strings/str_cat.h"

namespace runvow {

uint64_t Batch::SampleCount() const {
  uint64_t total = samples.counts.empty() ? samples.sites.size() : 0;
  for (const uint64_t count : samples.counts) total += count;
  for (const HeldBack& held : held_back) total += held.count;
  return total;
}

std::span<const Value> Batch::ValuesOf(size_t event) const {
  const size_t stop = event + 1 < size() ? starts[event + 1] : values.size();
  return std::span(values).subspan(starts[event], stop - starts[event]);
}

Value Batch::EncodeText(std::string_view text) {
  const Value value = Value::Inline(text);
  return value.is_none() ? EncodeLongText(text) : value;
}

Value Batch::EncodeLongText(std::string_view text) {
  texts.push_back({.hash = StableHash(text),
                   .offset = static_cast<uint32_t>(text_bytes.size()),
                   .size = static_cast<uint32_t>(text.size())});
  text_bytes += text;
  return Value::BatchText(texts.size() - 1);
}

Value Batch::EncodeObject(uint64_t address) {
  return Value::FitsObject(address) ? Value::Object(address)
                                    : EncodeText(absl::StrCat("0x", absl::Hex(address)));
}

void Batch::AppendSpelling(Value value, std::string& out) const {
  if (value.kind() == Value::Kind::kBatchText) {
    out += TextOf(value);
  } else {
    value.AppendTo(out);
  }
}

BatchPtr BrokenEnd(uint64_t lost) {
  auto batch = std::make_shared<Batch>();
  batch->epoch = Epoch{.reason = Epoch::Reason::kLoss, .lost = lost};
  batch->end = EndReason::kBroken;
  return batch;
}

}  // namespace runvow
