// Attaches source lines to sites, so that no server has to open a file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "events/site.h"

namespace runvow {

class Sources {
 public:
  // The project's root is the nearest folder with a .git above the working directory, or else that.
  Sources();

  // Adds the line's text if the file can be read, and makes a path within the project relative to
  // its root.
  void Complete(Location& location);

 private:
  struct File {
    std::string name;
    std::vector<std::string> lines;
  };

  File Load(const std::string& name) const;

  std::filesystem::path directory_;
  std::filesystem::path root_;
  std::map<std::string, File> files_;
};

}  // namespace runvow
