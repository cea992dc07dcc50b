// Makes operator new or malloc fail on request. That takes a program of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>

namespace tercet::test {

enum class Shortage : std::uint8_t {
  lasting,  // Shows that cleaning up needs no memory.
  single,   // Shows that no failure is swallowed.
  in_c,     // A single failure of malloc, which OpenMP would not survive.
};

struct Attempt {
  bool has_run_out;
  bool has_failed;  // Some work does without the memory that it asked for.
};

// Grants the body so many requests before the shortage. Expects any error to be a memory error.
Attempt attempt(std::int64_t allowed, Shortage shortage, const std::function<void()>& body);

// Attempts the body with each of its requests refused in turn, and checks after each attempt.
void refuse_each_request(std::initializer_list<Shortage> shortages,
                         const std::function<void()>& body,
                         const std::function<void(bool has_failed)>& check);

std::int64_t count_requests(Shortage shortage, const std::function<void()>& body);

// Near a limit on its address space, malloc sets errno to ENOMEM and then succeeds by other means.
void with_false_alarms(const std::function<void()>& body);

std::int64_t live_blocks();

// From now on, freed blocks are filled with ones and never used again, so a stale pointer shows.
void spoil_freed_blocks();

}  // namespace tercet::test
