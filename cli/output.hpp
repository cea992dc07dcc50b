// Where results go. The library replaces a file only once the new one is whole; these see to it
// that there is a place for it, and that Ctrl-C leaves no hidden part of one behind.
#pragma once

#include <filesystem>

#include "tercet/array.hpp"

namespace tercet::cli {

void make_folder(const std::filesystem::path& folder);

// Makes the file's folder, and finds out before the work is done whether it can be written.
void prepare_output(const std::filesystem::path& file);

// Throws a UsageError if the file's extension names no format that can be written.
void check_picture_name(const std::filesystem::path& file);

// Call it once, before any write.
void handle_signals();

// While one exists, in any thread, a signal to stop the command waits.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

void write_picture(const std::filesystem::path& file, const Array& picture);

}  // namespace tercet::cli
