// Whatever the decoder lets through is safe for the engine, and survives being encoded again.
#include <cstdlib>

#include "proto/batch_codec.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

// The fuzzer need not find out how sites are defined before it can use some.
absl::StatusOr<BatchPtr> Decode(const v1::Batch& wire) {
  v1::Batch whole;
  for (const char* name : {"open", "close", "garbage", "n"}) {
    v1::Site& site = *whole.add_new_sites();
    site.set_name(name);
    site.set_arity(1);
  }
  whole.mutable_new_sites(3)->set_kind(v1::Site::KIND_SAMPLE);
  whole.MergeFrom(wire);
  return BatchDecoder().Decode(whole);
}

std::string Report(const BatchPtr& batch, uint32_t shards) {
  static const Spec kSpec = MustCompile(kOpenClose);
  return RunEngine(kSpec, shards, [&](Engine& engine) { return engine.Open({})->Push(batch); })
      .Report();
}

void Try(const std::string& bytes) {
  v1::Batch wire;
  if (!wire.ParseFromString(bytes)) return;
  const absl::StatusOr<BatchPtr> batch = Decode(wire);
  if (!batch.ok()) return;
  Encode(**batch, wire);
  if (Report(*batch, 1) != Report(BatchDecoder().Decode(wire).value(), 2)) std::abort();
}

}  // namespace
}  // namespace runvow::testing

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  runvow::testing::Try({data, size});
  return 0;
}
