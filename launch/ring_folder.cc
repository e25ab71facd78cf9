#include "launch/ring_folder.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace runvow {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> List(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

Descriptor LockFolder(const fs::path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return folder.is_open() && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder)
                                                                         : Descriptor();
}

// A relay that was killed could not clean up. A live one locks its folder before it adds the
// control file.
void RemoveOrphans(const fs::path& parent, const std::string& prefix) {
  for (const fs::path& path : List(parent, prefix)) {
    std::error_code error;
    struct stat info{};
    if (lstat(path.c_str(), &info) == 0 && info.st_uid == geteuid() &&
        fs::exists(path / ring::kControlName, error) && LockFolder(path).is_open()) {
      fs::remove_all(path, error);
    }
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<RingFolder>> RingFolder::Create(bool samples) {
  const char* chosen = std::getenv("RUNVOW_SHM");
  std::error_code error;
  const fs::path parent = fs::absolute(chosen != nullptr ? chosen : "/dev/shm", error);
  const std::string prefix = fmt::format("runvow-rings-{}-", geteuid());
  RemoveOrphans(parent, prefix);
  std::string path = parent / (prefix + "XXXXXX");
  const std::string place =
      fmt::format("cannot make rings in {} (RUNVOW_SHM names another folder)", parent.string());
  if (mkdtemp(path.data()) == nullptr) return SystemError(place);

  Descriptor lock = LockFolder(path);
  Descriptor file(
      openat(lock.get(), ring::kControlName, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  const int failure =
      file.is_open() ? posix_fallocate(file.get(), 0, sizeof(ring::Control)) : errno;
  auto control = failure == 0 ? SharedFile<ring::Control>::Map(std::move(file))
                              : SystemError("cannot make a file", failure);
  if (!control.ok()) {
    fs::remove_all(path, error);
    return At(place, control.status());
  }
  (*control)->version = ring::kVersion;
  (*control)->samples = samples ? 1 : 0;
  return std::unique_ptr<RingFolder>(new RingFolder(path, std::move(lock), *std::move(control)));
}

RingFolder::~RingFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<absl::StatusOr<SharedFile<ring::Ring>>> RingFolder::TakeRings() {
  std::vector<absl::StatusOr<SharedFile<ring::Ring>>> rings;
  const uint32_t ready = control_->ready_rings;
  if (std::exchange(seen_rings_, ready) == ready) return rings;
  for (const fs::path& path : List(path_, ring::kRingPrefix)) {
    rings.push_back(SharedFile<ring::Ring>::Map(
        Descriptor(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC))));
    unlink(path.c_str());
  }
  return rings;
}

void RingFolder::AwaitBell(uint32_t seen, std::chrono::nanoseconds longest) const {
  const timespec timeout{0, longest.count()};
  syscall(SYS_futex, &control_->bell, FUTEX_WAIT, seen, &timeout, nullptr, 0);
}

}  // namespace runvow
