// Three things go on at once: the next photos are decoded, the device finds the features of one,
// and those of the one before are written.
#include "sift.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <future>
#include <system_error>
#include <utility>

#include "colmap.hpp"
#include "draw/marks.hpp"
#include "folder/background.hpp"
#include "folder/journal.hpp"
#include "folder/listing.hpp"
#include "folder/progress.hpp"
#include "folder/read_ahead.hpp"
#include "output.hpp"
#include "tercet/colmap.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

// By then it is the disk, and not the files.
constexpr int kMostFailedWritesInARow = 3;

struct Job {
  Entry photo;
  std::string origin;  // From before the photo is read, in case it changes meanwhile.
};

FindOptions find_options(const SiftCommand& command) {
  FindOptions options = command.find;
  if (command.format != "colmap") return options;
  if (!options.sift.descriptors) throw UsageError("--format colmap needs descriptors");
  // As in COLMAP itself.
  options.sift.root = true;
  options.apply_orientation = false;
  return options;
}

// `tercet match DIR` would take such files up. A photo that this run was not given is not gone.
void note_orphans(const std::filesystem::path& out, Listing& photos) {
  const auto roots = roots_of(photos.entries);
  for (const Entry& file : list_files(out).entries) {
    const std::filesystem::path name = std::filesystem::path(file.name).replace_extension();
    const auto has_photo = [&](const std::filesystem::path& root) {
      std::error_code ignored;
      return exists(root / name, ignored);
    };
    const bool is_npz = file.path.extension() == ".npz" && has_photo_extension(name);
    if ((is_npz || is_meant_as_colmap_features(file.path)) &&
        std::ranges::none_of(roots, has_photo)) {
      photos.notes.push_back(fmt::format("delete '{}' if its photo is gone: it is not among these",
                                         file.path.native()));
    }
  }
}

// The files of the output folder.
class Store {
 public:
  explicit Store(const SiftCommand& command)
      : folder_(command.out),
        is_colmap_(command.format == "colmap"),
        draws_(command.draw),
        journal_(folder_) {}

  bool has(const Job& job) const {
    return journal_.is_current(features_name(job), job.origin) &&
           (!draws_ || journal_.is_current(picture_name(job), job.origin));
  }

  void put(const Job& job, const Array& photo, const Features& features) const {
    const std::filesystem::path file = folder_ / features_name(job);
    make_folder(file.parent_path());
    {
      const Uninterrupted writing;
      is_colmap_ ? write_colmap_features(file, features) : save_features(file, features);
      journal_.record(features_name(job), job.origin);
    }
    if (!draws_) return;
    write_picture(folder_ / picture_name(job), draw_keypoints(photo, features));
    journal_.record(picture_name(job), job.origin);
  }

 private:
  std::string features_name(const Job& job) const {
    return std::string(job.photo.name).append(is_colmap_ ? kColmapSuffix : ".npz");
  }
  static std::string picture_name(const Job& job) {
    return std::string(job.photo.name).append(kPictureSuffix);
  }

  std::filesystem::path folder_;
  bool is_colmap_, draws_;
  Journal journal_;
};

class Run {
 public:
  Run(const Finder& finder, const Store& store, std::vector<std::string>& problems)
      : finder_(finder), store_(store), problems_(problems) {}

  void work_through(const std::vector<Job>& jobs) {
    std::vector<std::filesystem::path> paths;
    paths.reserve(jobs.size());
    for (const Job& job : jobs) paths.push_back(job.photo.path);
    ReadAhead photos(std::move(paths), finder_.reading());
    Progress progress(std::ssize(jobs), "photos");
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      if (failed_writes_ >= kMostFailedWritesInARow) {
        finish_write();
        problems_.push_back(fmt::format("stopped with {} to go, since files cannot be written",
                                        counted(jobs.size() - at, "photo")));
        return;
      }
      try {
        work_on(jobs[at], photos.next());
      } catch (const std::exception& error) {
        problems_.emplace_back(error.what());
      }
      progress.advance();
    }
    finish_write();
  }

  std::int64_t photos_done() const { return photos_done_; }
  std::int64_t features_found() const { return features_found_; }

 private:
  void work_on(const Job& job, const Array& photo) {
    Features features;
    try {
      features = finder_.find(photo).to_device("cpu");
    } catch (const Error& error) {
      fail("in '{}', {}", job.photo.path.native(), error.what());
    }
    finish_write();
    write_ = in_background([this, job, photo, features] {
      store_.put(job, photo, features);
      return features.size();
    });
  }

  void finish_write() {
    if (!write_.valid()) return;
    try {
      features_found_ += write_.get();
      ++photos_done_;
      failed_writes_ = 0;
    } catch (const std::exception& error) {
      problems_.emplace_back(error.what());
      ++failed_writes_;
    }
  }

  const Finder& finder_;
  const Store& store_;
  std::vector<std::string>& problems_;
  std::int64_t photos_done_ = 0;
  std::int64_t features_found_ = 0;
  int failed_writes_ = 0;
  std::future<std::int64_t> write_;
};

}  // namespace

Status run_sift(const SiftCommand& command, Device device) {
  const Finder finder(find_options(command), device);
  Listing photos = list_photos(command.inputs);
  if (photos.entries.empty()) {
    photos.problems.emplace_back("found no photos");
    return conclude(photos.notes, photos.problems);
  }
  make_folder(command.out);
  const Store store(command);

  std::vector<Job> jobs;
  for (const Entry& photo : photos.entries) {
    Job job{.photo = photo, .origin = stamp_of(photo.path) + '\t' + finder.recipe()};
    if (!store.has(job)) jobs.push_back(std::move(job));
    if (command.format == "colmap" && !fits_match_list(photo.name)) {
      photos.notes.push_back(fmt::format("rename '{}' if it is to be matched: {}",
                                         photo.path.native(), kMatchListLimit));
    }
  }
  Run run(finder, store, photos.problems);
  run.work_through(jobs);
  note_orphans(command.out, photos);

  std::string summary =
      fmt::format("wrote {} of {} to {}", counted(run.features_found(), "feature"),
                  counted(run.photos_done(), "photo"), command.out);
  if (const std::size_t skipped = photos.entries.size() - jobs.size(); skipped > 0) {
    summary += fmt::format("; skipped {} already done", skipped);
  }
  if (const std::int64_t failed = std::ssize(jobs) - run.photos_done(); failed > 0) {
    summary += fmt::format("; {} failed", failed);
  }
  fmt::print("{}\n", printable(summary));
  return conclude(photos.notes, photos.problems);
}

}  // namespace tercet::cli
