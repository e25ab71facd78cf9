#include "launch/sources.h"

#include <fstream>

#include "absl/strings/ascii.h"

namespace runvow {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileBytes = size_t{16} << 20;
constexpr size_t kMaxExcerptBytes = 240;

}  // namespace

Sources::Sources() {
  std::error_code error;
  root_ = directory_ = fs::current_path(error);
  for (fs::path folder = directory_; folder.has_relative_path(); folder = folder.parent_path()) {
    if (!fs::exists(folder / ".git", error)) continue;
    root_ = folder;
    break;
  }
}

Sources::File Sources::Load(const std::string& name) const {
  File file{.name = name};
  // A compiler that runs in a build folder is given paths such as ../src/main.c.
  std::string_view inner = name;
  while (inner.starts_with("../")) inner.remove_prefix(3);
  for (const fs::path& candidate : {directory_ / name, root_ / inner}) {
    const fs::path path = candidate.lexically_normal();
    std::error_code error;
    if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > kMaxFileBytes) continue;
    const fs::path relative = path.lexically_relative(root_);
    if (!relative.empty() && *relative.begin() != "..") {
      file.name = relative.string().substr(0, kMaxNameBytes);
    }
    std::ifstream in(path);
    for (std::string line; std::getline(in, line);) {
      file.lines.emplace_back(absl::StripAsciiWhitespace(line).substr(0, kMaxExcerptBytes));
    }
    break;
  }
  return file;
}

void Sources::Complete(Location& location) {
  const auto [entry, is_new] = files_.try_emplace(location.file);
  if (is_new) entry->second = Load(location.file);
  const File& file = entry->second;
  location.file = file.name;
  if (location.line >= 1 && location.line <= file.lines.size()) {
    location.source = file.lines[location.line - 1];
  }
}

}  // namespace runvow
