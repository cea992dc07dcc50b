// Keeps things alive until a stream is done with them, without waiting for it. No thread watches
// the streams: a deleter may need a lock, such as Python's, that only the caller's threads can
// take.
#pragma once

#include <memory>

#include "core/stream.hpp"

namespace tercet::impl {

// Keeps a reference until the work that the stream holds now is done.
void hold_until_done(const std::shared_ptr<Stream>& stream,
                     const std::shared_ptr<void>& held) noexcept;

bool has_holds() noexcept;

// May run a host program's deleters.
void drop_finished_holds() noexcept;

}  // namespace tercet::impl
