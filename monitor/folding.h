// With Exists or Negated no slice decides anything alone, so garbage cannot simply free it. Folding
// takes dead objects out of their domains, with their slices, where that cannot change the report.
#pragma once

#include "monitor/domains.h"
#include "monitor/slice_store.h"
#include "monitor/stepper.h"

namespace runvow {

// Takes time in proportion to the store. It leaves a property that has a Where alone.
void FoldDeadObjects(const Plan& plan, SliceStore& store, Domains& domains, const Stepper& stepper);

}  // namespace runvow
