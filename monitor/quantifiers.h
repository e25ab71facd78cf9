// Evaluates the quantifiers of a property with Exists or Negated.
#pragma once

#include <vector>

#include "monitor/domains.h"
#include "monitor/slice_store.h"
#include "monitor/stepper.h"

namespace runvow {

// How many Forall variables a report names.
uint32_t LeadingForalls(const Plan& plan);

Truth Acceptance(const Slice& slice, const Stepper& stepper);

// The dead values of an outermost Forall variable for which the rest of the property holds, and
// will whatever events and values are to come. The property must have no Where.
std::vector<ObjectId> DeadAndSatisfied(const Plan& plan, SliceStore& store, Domains& domains,
                                       const Stepper& stepper);

// Adds to `failing` each failing binding of the leading Forall variables. If there are none, or the
// property is negated, a failure is the empty binding.
Truth EvaluateQuantifiers(const Plan& plan, SliceStore& store, Domains& domains,
                          const Stepper& stepper, std::vector<Key>& failing);

}  // namespace runvow
