// {"event":"bid","args":[7,120]}
#include <simdjson.h>

#include <charconv>

#include "events/status.h"
#include "ingest/trace/parsers.h"

namespace runvow {
namespace {

namespace json = simdjson::ondemand;

static_assert(kChunkPadding >= simdjson::SIMDJSON_PADDING);

// A value's identity is its text, so a number is taken as it was written.
absl::Status ReadValue(json::value value, Batch& batch) {
  const json::json_type type = value.type();
  if (type == json::json_type::array || type == json::json_type::object) {
    return Invalid("a value in \"args\" must not be an array or an object");
  }
  const std::string_view text = type == json::json_type::string
                                    ? std::string_view(value.get_string())
                                    : Trimmed(value.raw_json_token());
  const Value encoded = batch.EncodeText(text);
  batch.values.push_back(encoded);
  if (type == json::json_type::string || encoded.is_integer() || encoded == kTrue ||
      encoded == kFalse || text == "null") {
    return absl::OkStatus();
  }
  double number = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  return is_number ? absl::OkStatus() : Invalid("'{:.40}' is not a JSON value", text);
}

absl::Status ReadEvent(std::string_view line, SiteCache& sites, ParsedChunk& out) {
  static thread_local json::parser parser;
  json::document document = parser.iterate(line.data(), line.size(), line.size() + kChunkPadding);
  const size_t start = out.batch->values.size();
  std::optional<std::string_view> name;
  for (json::field field : document.get_object()) {
    const std::string_view key = field.unescaped_key();
    if (key == "event") {
      if (field.value().type() != json::json_type::string) {
        return Invalid("\"event\" must be a string");
      }
      name = field.value().get_string();
    } else if (key == "args") {
      if (field.value().type() != json::json_type::array) {
        return Invalid("\"args\" must be an array");
      }
      for (const json::value value : field.value().get_array()) {
        RUNVOW_RETURN_IF_ERROR(ReadValue(value, *out.batch));
      }
    }
  }
  if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
    return Invalid("more follows the object on this line");
  }
  return name ? out.FinishEvent(*name, start, sites) : Invalid("this object has no \"event\"");
}

}  // namespace

absl::Status ParseJsonLine(std::string_view line, SiteCache& sites, ParsedChunk& out) {
  try {
    return ReadEvent(line, sites, out);
  } catch (const simdjson::simdjson_error& error) {
    return Invalid("this line is not one JSON object: {}", error.what());
  }
}

}  // namespace runvow
