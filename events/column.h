// A vector for bulk data.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace runvow {

// Leaves plain data unset on resize(), and puts large arrays on huge pages, where random access
// misses the TLB far less.
template <typename T>
struct ColumnAllocator {
  using value_type = T;
  static constexpr size_t kHugePage = size_t{2} << 20;

  ColumnAllocator() = default;
  template <typename U>
  explicit ColumnAllocator(const ColumnAllocator<U>& /*other*/) {}

  T* allocate(size_t count) {
    const size_t bytes = count * sizeof(T);
    if (bytes < kHugePage) return std::allocator<T>().allocate(count);
    void* memory = mmap(nullptr, WholePages(bytes), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, WholePages(bytes), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) {
    const size_t bytes = count * sizeof(T);
    if (bytes < kHugePage) return std::allocator<T>().deallocate(memory, count);
    munmap(memory, WholePages(bytes));
  }

  template <typename U, typename... Args>
  void construct(U* place, Args&&... args) {
    if constexpr (sizeof...(Args) > 0 || !std::is_trivially_copyable_v<U>) {
      new (place) U(std::forward<Args>(args)...);
    }
  }

  friend bool operator==(ColumnAllocator, ColumnAllocator) { return true; }

 private:
  static size_t WholePages(size_t bytes) { return (bytes + kHugePage - 1) & ~(kHugePage - 1); }
};

template <typename T>
using Column = std::vector<T, ColumnAllocator<T>>;

// Adds `count` entries that are not set. A large column grows in few steps: pages cost nothing
// until they are touched, while each move touches all of them anew.
template <typename T>
T* Extend(Column<T>& column, size_t count) {
  constexpr size_t kLeap = 8;
  constexpr size_t kLongestLeap = (size_t{1} << 30) / sizeof(T);
  const size_t size = column.size();
  if (size + count > column.capacity() && size * sizeof(T) >= ColumnAllocator<T>::kHugePage / 2) {
    column.reserve(std::min(size * kLeap, size + kLongestLeap) + count);
  }
  column.resize(size + count);
  return column.data() + size;
}

}  // namespace runvow
