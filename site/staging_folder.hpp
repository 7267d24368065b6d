#pragma once

#include <filesystem>
#include <string_view>

#include "support/descriptor.hpp"

namespace warpgauge::site {

/// The next `benchmarks/` of an output folder, hidden until it is published and removed if it never
/// is. Paths are relative to it. Several threads may write at once. Everything throws Error.
class StagingFolder {
 public:
  /// Refuses a folder whose `benchmarks/` is not an earlier site.
  explicit StagingFolder(const std::filesystem::path& out);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  void write(const std::filesystem::path& path, std::string_view content) const;
  void copy(const std::filesystem::path& source, const std::filesystem::path& path) const;
  /// A hard link, or a copy where the file system allows none.
  void link(const std::filesystem::path& source, const std::filesystem::path& path) const;

  /// Takes the last site's place, and returns that. `entrance` becomes the output folder's own
  /// `index.html`, unless it has one.
  std::filesystem::path publish(std::string_view entrance);

 private:
  [[nodiscard]] std::filesystem::path place_for(const std::filesystem::path& path) const;

  std::filesystem::path site_, staging_;
  Descriptor lock_;
};

}  // namespace warpgauge::site
