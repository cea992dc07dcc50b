#pragma once

#include <string_view>

#include "backend/backend.hpp"

namespace tercet::impl {

// Loads a backend's module from the library's own folder, for good, and asks it for its devices.
// Throws, saying why, if there are none.
Drivers load_module(std::string_view backend);

}  // namespace tercet::impl
