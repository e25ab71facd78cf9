// The enumerations of events/ are in the order of those on the wire.
#include "proto/batch_codec.h"

#include <algorithm>

#include "events/status.h"
#include "events/value_text.h"

namespace runvow {
namespace {

template <typename T, typename U>
void Put(const Column<T>& column, google::protobuf::RepeatedField<U>& out) {
  const int size = static_cast<int>(column.size());
  out.Reserve(size);
  if (size > 0) std::copy_n(column.data(), size, out.AddNAlreadyReserved(size));
}

template <typename T, typename U>
void Get(const google::protobuf::RepeatedField<U>& field, Column<T>& out) {
  out.resize(field.size());
  std::copy_n(field.data(), field.size(), out.data());
}

template <typename T, typename U>
absl::Status GetOptional(const google::protobuf::RepeatedField<U>& field, const char* name,
                         int rows, Column<T>& out) {
  if (!field.empty() && field.size() != rows) {
    return Invalid("{} has {} entries, not {}", name, field.size(), rows);
  }
  Get(field, out);
  return absl::OkStatus();
}

void EncodeValues(const Batch& batch, v1::Events& out) {
  const size_t count = batch.values.size();
  if (count == 0) return;
  out.mutable_values()->Reserve(static_cast<int>(count));
  int64_t* const words = out.mutable_values()->AddNAlreadyReserved(static_cast<int>(count));
  size_t i = 0;
  for (; i < count && batch.values[i].is_integer(); ++i) words[i] = batch.values[i].integer();
  if (i == count) return;
  std::string& kinds = *out.mutable_value_kinds();
  std::string& text = *out.mutable_text();
  kinds.assign(count, v1::Events::VALUE_KIND_INTEGER);
  for (; i < count; ++i) {
    const Value value = batch.values[i];
    if (value.is_integer()) {
      words[i] = value.integer();
    } else if (value.kind() == Value::Kind::kObject) {
      kinds[i] = v1::Events::VALUE_KIND_OBJECT;
      words[i] = static_cast<int64_t>(value.payload());
    } else {
      const size_t before = text.size();
      batch.AppendSpelling(value, text);
      kinds[i] = v1::Events::VALUE_KIND_TEXT;
      words[i] = static_cast<int64_t>(text.size() - before);
    }
  }
}

absl::Status DecodeValues(const v1::Events& in, Batch& out) {
  const size_t count = in.values_size();
  const int64_t* const words = in.values().data();
  const std::string& kinds = in.value_kinds();
  if (!kinds.empty() && kinds.size() != count) {
    return Invalid("events.value_kinds has {} entries, not {}", kinds.size(), count);
  }
  out.values.resize(count);
  Value* const values = out.values.data();
  std::string_view text = in.text();
  for (size_t i = 0; i < count; ++i) {
    const int kind = kinds.empty() ? 0 : static_cast<uint8_t>(kinds[i]);
    const auto word = static_cast<uint64_t>(words[i]);
    if (kind == v1::Events::VALUE_KIND_INTEGER) {
      values[i] = out.EncodeInteger(words[i]);
    } else if (kind == v1::Events::VALUE_KIND_OBJECT) {
      values[i] = out.EncodeObject(word);
    } else if (kind != v1::Events::VALUE_KIND_TEXT) {
      return Invalid("events.value_kinds[{}] is {}, which is no kind of value", i, kind);
    } else if (word > text.size()) {
      return Invalid("events.values[{}] takes {} bytes of text, but {} are left", i, words[i],
                     text.size());
    } else {
      const Value value = text.size() - word >= kTextPadding ? InlinePadded(text.data(), word)
                                                             : Value::Inline(text.substr(0, word));
      values[i] = value.is_none() ? out.EncodeLongText(text.substr(0, word)) : value;
      text.remove_prefix(word);
    }
  }
  return text.empty() ? absl::OkStatus()
                      : Invalid("events.text has {} bytes that no value takes", text.size());
}

absl::Status DecodeMarkers(const v1::Batch& in, Batch& out) {
  for (const v1::Marker& marker : in.markers()) {
    const size_t index = out.markers.size();
    if (!v1::Marker::Kind_IsValid(marker.kind())) {
      return Invalid("markers[{}] is of no known kind", index);
    }
    if (marker.test().size() > kMaxNameBytes) {
      return Invalid("markers[{}].test is longer than {} bytes", index, kMaxNameBytes);
    }
    if (marker.position() > out.size() ||
        (index > 0 && marker.position() < out.markers.back().position)) {
      return Invalid("markers[{}].position is out of order, or past the last event", index);
    }
    out.markers.push_back(
        {static_cast<Marker::Kind>(marker.kind()), marker.position(), marker.test()});
  }
  return absl::OkStatus();
}

}  // namespace

void Encode(const Location& location, v1::Location& out) {
  out.set_file(location.file);
  out.set_line(location.line);
  out.set_function(location.function);
  out.set_source(location.source);
}

Location Decode(const v1::Location& location) {
  return {location.file(), location.line(), location.function(), location.source()};
}

v1::End Encode(std::optional<EndReason> end) {
  return end ? static_cast<v1::End>(static_cast<int>(*end) + 1) : v1::END_NONE;
}

std::optional<EndReason> Decode(v1::End end) {
  if (end == v1::END_NONE) return std::nullopt;
  return v1::End_IsValid(end) ? static_cast<EndReason>(end - 1) : EndReason::kBroken;
}

void Encode(const StreamInfo& info, v1::Stream& out) {
  out.set_name(info.name);
  out.set_origin(static_cast<v1::Stream::Origin>(info.origin));
  out.set_service(info.service);
  out.set_release(info.release);
  out.set_started(info.started);
  out.mutable_watched()->Assign(info.watched.begin(), info.watched.end());
  out.mutable_unwatched()->Assign(info.unwatched.begin(), info.unwatched.end());
}

absl::StatusOr<StreamInfo> Decode(const v1::Stream& stream) {
  if (!v1::Stream::Origin_IsValid(stream.origin())) {
    return Invalid("stream.origin is of no known kind");
  }
  if (std::max({stream.name().size(), stream.service().size(), stream.release().size()}) >
      kMaxNameBytes) {
    return Invalid("a stream's name, service and release have at most {} bytes each",
                   kMaxNameBytes);
  }
  return StreamInfo{.name = stream.name(),
                    .origin = static_cast<StreamInfo::Origin>(stream.origin()),
                    .service = stream.service(),
                    .release = stream.release(),
                    .started = stream.started(),
                    .watched = {stream.watched().begin(), stream.watched().end()},
                    .unwatched = {stream.unwatched().begin(), stream.unwatched().end()}};
}

void Encode(const Batch& batch, v1::Batch& out) {
  // Clear() would free the columns' memory along with the messages that hold them.
  std::unique_ptr<v1::Events> events(out.has_events() ? out.release_events() : new v1::Events);
  std::unique_ptr<v1::Samples> samples(out.has_samples() ? out.release_samples() : new v1::Samples);
  out.Clear();
  events->Clear();
  samples->Clear();

  if (batch.epoch) {
    out.mutable_epoch()->set_reason(static_cast<v1::Epoch::Reason>(batch.epoch->reason));
    out.mutable_epoch()->set_lost(batch.epoch->lost);
    out.mutable_epoch()->set_skipped(batch.epoch->skipped);
  }
  for (const Site& site : batch.new_sites) {
    v1::Site& wire = *out.add_new_sites();
    wire.set_kind(static_cast<v1::Site::Kind>(site.kind));
    wire.set_name(site.name);
    wire.set_arity(site.arity);
    Encode(site.location, *wire.mutable_location());
    wire.set_callee(site.callee);
  }
  Put(batch.sites, *events->mutable_sites());
  Put(batch.threads, *events->mutable_threads());
  Put(batch.times, *events->mutable_times());
  EncodeValues(batch, *events);
  out.set_allocated_events(events.release());
  Put(batch.samples.sites, *samples->mutable_sites());
  Put(batch.samples.values, *samples->mutable_values());
  Put(batch.samples.counts, *samples->mutable_counts());
  Put(batch.samples.positions, *samples->mutable_positions());
  out.set_allocated_samples(samples.release());
  for (const Marker& marker : batch.markers) {
    v1::Marker& wire = *out.add_markers();
    wire.set_kind(static_cast<v1::Marker::Kind>(marker.kind));
    wire.set_position(marker.position);
    wire.set_test(marker.test);
  }
  for (const HeldBack& held : batch.held_back) {
    v1::HeldBack& wire = *out.add_held_back();
    wire.set_site(held.site);
    wire.set_count(held.count);
  }
  out.set_end(Encode(batch.end));
}

absl::StatusOr<BatchPtr> BatchDecoder::Decode(const v1::Batch& in) {
  auto out = std::make_shared<Batch>();
  if (std::max(in.events().sites_size(), in.samples().sites_size()) > kMaxBatchEvents) {
    return Invalid("a batch has at most {} events, and as many samples", kMaxBatchEvents);
  }
  if (!v1::End_IsValid(in.end())) return Invalid("end is of no known kind");
  if (in.has_epoch()) {
    if (!v1::Epoch::Reason_IsValid(in.epoch().reason())) {
      return Invalid("epoch.reason is of no known kind");
    }
    out->epoch = {static_cast<Epoch::Reason>(in.epoch().reason()), in.epoch().lost(),
                  in.epoch().skipped()};
  }
  for (const v1::Site& site : in.new_sites()) RUNVOW_RETURN_IF_ERROR(DecodeSite(site, *out));
  RUNVOW_RETURN_IF_ERROR(DecodeEvents(in.events(), *out));
  RUNVOW_RETURN_IF_ERROR(DecodeSamples(in, *out));
  RUNVOW_RETURN_IF_ERROR(DecodeMarkers(in, *out));
  out->end = runvow::Decode(in.end());
  return out;
}

absl::Status BatchDecoder::DecodeSite(const v1::Site& in, Batch& out) {
  const size_t index = out.new_sites.size();
  const v1::Location& at = in.location();
  if (!v1::Site::Kind_IsValid(in.kind())) {
    return Invalid("new_sites[{}] is of no known kind", index);
  }
  if (in.name().empty()) return Invalid("new_sites[{}] has no name", index);
  if (in.arity() > kMaxArity) return Invalid("new_sites[{}].arity is above {}", index, kMaxArity);
  if (std::max({in.name().size(), in.callee().size(), at.file().size(), at.function().size(),
                at.source().size()}) > kMaxNameBytes) {
    return Invalid("new_sites[{}] has a field that is longer than {} bytes", index, kMaxNameBytes);
  }
  out.new_sites.push_back(
      {static_cast<Site::Kind>(in.kind()), in.name(), in.arity(), runvow::Decode(at), in.callee()});
  arities_.push_back(in.kind() == v1::Site::KIND_SAMPLE ? kSampleSite : in.arity());
  return absl::OkStatus();
}

absl::Status BatchDecoder::DecodeEvents(const v1::Events& in, Batch& out) const {
  Get(in.sites(), out.sites);
  out.starts.resize(out.size());
  const std::span<const uint32_t> arities = arities_;
  uint32_t values = 0;
  for (size_t event = 0, count = out.size(); event < count; ++event) {
    const uint32_t site = out.sites[event];
    if (site >= arities.size() || arities[site] == kSampleSite) {
      return Invalid("events.sites[{}] is {}, which is not defined as an event's site", event,
                     site);
    }
    out.starts[event] = values;
    values += arities[site];
  }
  if (values != static_cast<uint32_t>(in.values_size())) {
    return Invalid("events.values has {} entries, but the events' sites take {}", in.values_size(),
                   values);
  }
  RUNVOW_RETURN_IF_ERROR(GetOptional(in.threads(), "events.threads", in.sites_size(), out.threads));
  RUNVOW_RETURN_IF_ERROR(GetOptional(in.times(), "events.times", in.sites_size(), out.times));
  return DecodeValues(in, out);
}

absl::Status BatchDecoder::DecodeSamples(const v1::Batch& in, Batch& out) const {
  const v1::Samples& wire = in.samples();
  Samples& samples = out.samples;
  Get(wire.sites(), samples.sites);
  for (size_t i = 0; i < samples.sites.size(); ++i) {
    if (!IsSampleSite(samples.sites[i])) {
      return Invalid("samples.sites[{}] is {}, which is not defined as a sample's site", i,
                     samples.sites[i]);
    }
  }
  if (wire.values_size() != wire.sites_size()) {
    return Invalid("samples.values has {} entries, not {}", wire.values_size(), wire.sites_size());
  }
  Get(wire.values(), samples.values);
  RUNVOW_RETURN_IF_ERROR(
      GetOptional(wire.counts(), "samples.counts", wire.sites_size(), samples.counts));
  RUNVOW_RETURN_IF_ERROR(
      GetOptional(wire.positions(), "samples.positions", wire.sites_size(), samples.positions));
  if (!std::ranges::is_sorted(samples.positions) ||
      (!samples.positions.empty() && samples.positions.back() > out.size())) {
    return Invalid("samples.positions is out of order, or goes past the last event");
  }
  for (const v1::HeldBack& held : in.held_back()) {
    if (!IsSampleSite(held.site())) {
      return Invalid("held_back[{}].site is {}, which is not defined as a sample's site",
                     out.held_back.size(), held.site());
    }
    out.held_back.push_back({held.site(), held.count()});
  }
  return absl::OkStatus();
}

}  // namespace runvow
