// A file that the relay maps together with watched processes.
#pragma once

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <memory>

#include "events/descriptor.h"
#include "events/status.h"

namespace runvow {

template <typename T>
class SharedFile {
 public:
  static absl::StatusOr<SharedFile> Map(Descriptor file) {
    struct stat info{};
    if (!file.is_open() || fstat(file.get(), &info) != 0) return SystemError("cannot open it");
    if (info.st_size != sizeof(T)) return Invalid("it has the wrong size");
    void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) return SystemError("cannot map it");
    return SharedFile(std::move(file), static_cast<T*>(memory));
  }

  T& operator*() const { return *memory_; }
  T* operator->() const { return memory_.get(); }

  // Whether no watched process has it mapped any more.
  bool IsAbandoned() const {
    return flock(file_.get(), LOCK_EX | LOCK_NB) == 0 && flock(file_.get(), LOCK_UN) == 0;
  }

 private:
  struct Unmap {
    void operator()(T* memory) const { munmap(memory, sizeof(T)); }
  };

  SharedFile(Descriptor file, T* memory) : file_(std::move(file)), memory_(memory) {}

  Descriptor file_;
  std::unique_ptr<T, Unmap> memory_;
};

}  // namespace runvow
