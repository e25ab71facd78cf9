// The verdict of a property with Exists or Negated, at the stream's end.
#pragma once

#include <vector>

#include "monitor/domains.h"
#include "monitor/slice_store.h"
#include "monitor/stepper.h"

namespace runvow {

// Adds to `failing` each failing binding of the leading Forall variables. If there are none, or the
// property is negated, a failure is the empty binding.
Truth EvaluateQuantifiers(const Plan& plan, SliceStore& store, Domains& domains,
                          const Stepper& stepper, std::vector<Key>& failing);

}  // namespace runvow
