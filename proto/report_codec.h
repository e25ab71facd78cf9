// Findings, summaries and specs to and from their wire form.
#pragma once

#include <vector>

#include "events/finding.h"
#include "events/vocabulary.h"
#include "proto/runvow.pb.h"

namespace runvow {

void Encode(const Finding& finding, v1::Finding& out);
Finding Decode(const v1::Finding& finding);

void Encode(const Summary& summary, v1::Summary& out);
Summary Decode(const v1::Summary& summary);

using SpecFiles = google::protobuf::RepeatedPtrField<v1::SpecFile>;
void Encode(const std::vector<SpecSource>& sources, SpecFiles& out);
std::vector<SpecSource> Decode(const SpecFiles& files);

}  // namespace runvow
