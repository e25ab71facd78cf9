// The monitor for any property.
#pragma once

#include <memory>

#include "monitor/monitor.h"

namespace runvow {

std::unique_ptr<Monitor> MakeGeneralMonitor(const Plan& plan, const MonitorOptions& options);

}  // namespace runvow
