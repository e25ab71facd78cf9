// Turns what the shards found in one job into findings.
#pragma once

#include <vector>

#include "events/finding.h"
#include "shards/job.h"
#include "shards/stream_record.h"

namespace runvow {

// Their order and content do not depend on which shard found which. `stream` has the job's sites.
std::vector<Finding> CollectFindings(const Spec& spec, const StreamRecord& stream, Job& job);

}  // namespace runvow
