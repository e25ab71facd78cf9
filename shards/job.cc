#include "shards/job.h"

namespace runvow {

std::span<const uint32_t> Selection::Ascending(size_t count) {
  static thread_local std::vector<uint32_t> ascending;
  while (ascending.size() < count) ascending.push_back(ascending.size());
  return std::span(ascending).first(count);
}

}  // namespace runvow
