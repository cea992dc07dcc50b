/* Tercet's C ABI. Valid C99.
 *
 * - A function that can fail returns a tercet_status. After a failure, tercet_last_error() names
 *   the cause and no output has been written.
 * - Outputs come last. Whatever has a release function, and comes back through an output pointer,
 *   belongs to the caller. Inputs are only borrowed, unless a function says otherwise.
 * - Options travel in a struct that starts with its own size, so that it can grow. Give one and its
 *   sizeof to its init function and change what you need, or pass NULL for the defaults, with which
 *   each field's comment starts. No struct has padding, in which a later field could hide without
 *   changing its size.
 * - Any thread may call any function. */
#ifndef TERCET_C_TERCET_H
#define TERCET_C_TERCET_H

#include "tercet/c/arrange.h"
#include "tercet/c/array.h"
#include "tercet/c/base.h"
#include "tercet/c/blur.h"
#include "tercet/c/colmap.h"
#include "tercet/c/color.h"
#include "tercet/c/conv.h"
#include "tercet/c/create.h"
#include "tercet/c/device.h"
#include "tercet/c/dlpack.h"
#include "tercet/c/elementwise.h"
#include "tercet/c/homography.h"
#include "tercet/c/image.h"
#include "tercet/c/index.h"
#include "tercet/c/interop.h"
#include "tercet/c/match.h"
#include "tercet/c/matmul.h"
#include "tercet/c/nms.h"
#include "tercet/c/npy.h"
#include "tercet/c/pool.h"
#include "tercet/c/print.h"
#include "tercet/c/promotion.h"
#include "tercet/c/random.h"
#include "tercet/c/reduce.h"
#include "tercet/c/resize.h"
#include "tercet/c/roi.h"
#include "tercet/c/sample.h"
#include "tercet/c/scan.h"
#include "tercet/c/sift.h"
#include "tercet/c/sort.h"
#include "tercet/c/unique.h"
#include "tercet/c/unwrap.h"
#include "tercet/c/view.h"

#endif
