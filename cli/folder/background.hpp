#pragma once

#include <future>

namespace tercet::cli {

// If no thread can be had, whoever waits for the result does the work. It is taken as a constant,
// since libstdc++ would move from it a second time then.
template <class Work>
auto in_background(const Work& work) {
  return std::async(std::launch::async | std::launch::deferred, work);
}

}  // namespace tercet::cli
