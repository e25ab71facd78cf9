// The fast path, for plans with a keyed_width: one variable that every event binds, and one
// configuration for each slice. An event is one table row and one table step.
#pragma once

#include <memory>

#include "monitor/monitor.h"

namespace runvow {

std::unique_ptr<Monitor> MakeKeyedMonitor(const Plan& plan, const MonitorOptions& options);

}  // namespace runvow
