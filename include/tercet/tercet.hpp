// Tercet's C++20 API, header-only over the C ABI. The C headers give each op's shapes and dtypes.
// A failure in the library throws tercet::Error.
#pragma once

#include "tercet/array.hpp"
#include "tercet/base.hpp"
#include "tercet/blur.hpp"
#include "tercet/device.hpp"
#include "tercet/dtype.hpp"
#include "tercet/image.hpp"
#include "tercet/pool.hpp"
#include "tercet/roi.hpp"
#include "tercet/sample.hpp"
#include "tercet/sift.hpp"
#include "tercet/size.hpp"
#include "tercet/unwrap.hpp"
#include "tercet/view.hpp"
