#include "site/staging_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <fstream>

#include "support/error.hpp"
#include "support/files.hpp"

namespace warpgauge::site {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = "built-by-warpgauge.txt";

void require_written(const fs::path& path, const std::error_code& error) {
  if (!error) return;
  throw Error{"cannot write " + path.string() + ": " + error.message() +
              ". Check that --out names a writable folder with room for the site"};
}

std::error_code last_error() {
  return {errno, std::generic_category()};
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  require_written(path, error);
}

}  // namespace

StagingFolder::StagingFolder(const fs::path& out)
    : site_(out / "benchmarks"), staging_(out / ".benchmarks.draft") {
  make_folder(out);
  lock_ = Descriptor{::open(out.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error{"another build is writing " + out.string() + ". Try again when it has ended"};
  }
  if (fs::exists(site_) && !fs::is_empty(site_) && !fs::exists(site_ / kMarker)) {
    throw Error{site_.string() + " is not a site that warpgauge built, and would be replaced. " +
                "Move it away, or choose another --out"};
  }
  fs::remove_all(staging_);  // Left by a build that was killed.
  write(kMarker, "`warpgauge site` replaces this folder whole. Keep nothing of your own in it.\n");
}

StagingFolder::~StagingFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

fs::path StagingFolder::place_for(const fs::path& path) const {
  fs::path place = staging_ / path;
  make_folder(place.parent_path());
  return place;
}

void StagingFolder::write(const fs::path& path, std::string_view content) const {
  const fs::path place = place_for(path);
  std::ofstream file{place, std::ios::binary};
  file << content;
  file.close();
  if (!file) require_written(place, last_error());
}

void StagingFolder::copy(const fs::path& source, const fs::path& path) const {
  const fs::path place = place_for(path);
  std::error_code error;
  fs::copy_file(source, place, error);
  require_written(place, error);
}

void StagingFolder::link(const fs::path& source, const fs::path& path) const {
  const fs::path place = place_for(path);
  if (::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, place.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    copy(source, path);
  }
}

fs::path StagingFolder::publish(std::string_view entrance) {
  const fs::path index = site_.parent_path() / "index.html";
  if (!fs::exists(index)) write_file_atomically(index, entrance);
  if (::renameat2(AT_FDCWD, staging_.c_str(), AT_FDCWD, site_.c_str(), RENAME_EXCHANGE) != 0) {
    // There is no last site, or the file system (NFS) cannot swap.
    if (errno != ENOENT && errno != EINVAL) require_written(site_, last_error());
    fs::remove_all(site_);
    fs::rename(staging_, site_);
  }
  return site_;
}

}  // namespace warpgauge::site
