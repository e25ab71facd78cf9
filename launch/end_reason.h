// Why a process let go of its ring.
#pragma once

#include "events/batch.h"
#include "probes/ring/layout.h"

namespace runvow {

// `has_successor` says that a later ring has the same process id. Where no evidence is left, as
// after _exit(), the reason is kBroken, which fails no obligation.
EndReason FindEndReason(const ring::Ring& ring, bool has_successor);

}  // namespace runvow
