#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace tercet::python {

// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // Python is exiting, and ends a daemon thread by unwinding it. That would abort the process
      // in a destructor, so the thread sleeps instead, as it does by itself from Python 3.14 on.
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace tercet::python
