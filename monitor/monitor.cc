#include "monitor/monitor.h"

#include "monitor/general_monitor.h"
#include "monitor/keyed_monitor.h"

namespace runvow {

Symbol SymbolOf(const Plan& plan, const EventName& name) {
  if (name.name == kGarbageEvent) return kGarbageSymbol;
  for (size_t event = 0; event < plan.property.events.size(); ++event) {
    if (plan.property.events[event].name.name == name.name) return event;
  }
  return kUnusedSymbol;
}

std::unique_ptr<Monitor> MakeMonitor(const Plan& plan, const MonitorOptions& options) {
  return plan.keyed_width ? MakeKeyedMonitor(plan, options) : MakeGeneralMonitor(plan, options);
}

}  // namespace runvow
