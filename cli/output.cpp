#include "output.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "status.hpp"
#include "tercet/image.hpp"

namespace tercet::cli {
namespace {

// A writer and a signal each announce themselves before they look for the other, so neither is
// missed.
std::atomic<int> writers = 0;
std::atomic<int> waiting_signal = 0;

void stop_if_signalled() {
  const int signal = waiting_signal;
  if (signal == 0) return;
  // By the signal itself, so that a shell's loop stops too.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  waiting_signal = signal;
  if (writers == 0) stop_if_signalled();
}

}  // namespace

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail("cannot make the folder '{}': {}", folder.native(), error.message());
}

void prepare_output(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!file.has_filename() || is_directory(file, ignored)) {
    fail("cannot write '{}': it is a folder", file.native());
  }
  const std::filesystem::path folder = file.has_parent_path() ? file.parent_path() : ".";
  make_folder(folder);
  if (access(folder.c_str(), W_OK) != 0) {
    fail("cannot write '{}': {}", file.native(), std::generic_category().message(errno));
  }
}

void check_picture_name(const std::filesystem::path& file) {
  // The library judges the name first, and then refuses the dtype before it touches a file.
  try {
    check_usage([&] { write_image(file, zeros({1, 1}, float32, "cpu")); });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::type) throw;
  }
}

void handle_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    // One that nohup or a shell has turned off stays off.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A limit on the size of files is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

Uninterrupted::Uninterrupted() {
  if (writers++ == 0) stop_if_signalled();
}

Uninterrupted::~Uninterrupted() {
  if (--writers == 0) stop_if_signalled();
}

void write_picture(const std::filesystem::path& file, const Array& picture) {
  const Uninterrupted writing;
  write_image(file, picture);
}

}  // namespace tercet::cli
