// backend/portable/sample_backward.h says how the work is laid out, and
// backend/common/sample_backward.hpp has the order of these passes.
#include "backend/opencl/footprint.h"
#include "backend/portable/group_prelude.h"
#include "backend/portable/sample_backward.h"

#define TERCET_KNOWN_GLOBAL(pointer) (pointer)
#define TERCET_SYNC_GLOBAL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// PoCL gets barriers under a condition wrong, even where the whole group agrees on it.
#define TERCET_SYNC_IF(condition) SYNC()

enum { kGroup = GROUP };

#include "backend/portable/sample_backward_group.h"

KERNEL survey_patches(IN(T, grad), IN(T, images), IN(Real, maps), OUT(Real, grad_grid),
                      OUT(int, ledger), Sampling sampling, BackwardPlan plan) {
  SEEK(grad), SEEK(images), SEEK(maps), SEEK(grad_grid), SEEK(ledger);
  local Survey survey;
  FOR_EACH_GROUP(patch, plan.patches) {
    if (get_local_id(0) == 0) {
      place_patch(&survey.patch, grad, images, maps, grad_grid, ledger_in(ledger, plan), sampling,
                  plan, patch);
    }
    survey_patch(&survey, sampling, plan, grad_grid != 0, ledger != 0);
  }
}

KERNEL gather_tiles(IN(T, grad), IN(Real, maps), OUT(int, ledger), OUT(int, lists),
                    OUT(Real, parts), OUT(T, grad_images), Sampling sampling, BackwardPlan plan,
                    int is_late) {
  SEEK(grad), SEEK(maps), SEEK(ledger), SEEK(lists), SEEK(parts), SEEK(grad_images);
  local Stage stage;
  const long count = (is_late ? ledger[kSliceCount] : plan.tiles) * plan.by_series.divisor;
  FOR_EACH_GROUP(series, count) {
    if (get_local_id(0) == 0) {
      place_job(&stage.job, grad, maps, ledger_in(ledger, plan), lists_in(lists, plan), parts,
                grad_images, sampling, plan, is_late, series);
    }
    gather_job(&stage, sampling, plan);
  }
}

// The second time, this also cuts the slices.
KERNEL sort_blocks(IN(Real, maps), OUT(int, ledger), OUT(int, lists), Sampling sampling,
                   BackwardPlan plan, int is_counting) {
  SEEK(maps), SEEK(ledger), SEEK(lists);
  local int bins[GROUP];
  const bool is_needed = ledger[kIsAnyPutOff] != 0;
  FOR_EACH_ITEM(tile, is_needed && !is_counting ? plan.tiles : 0) {
    cut_slices(ledger_in(ledger, plan), lists_in(lists, plan), sampling, plan, tile);
  }
  FOR_EACH_GROUP(block, is_needed ? plan.blocks : 0) {
    sort_block(bins, maps, ledger_in(ledger, plan), lists_in(lists, plan), sampling, plan,
               is_counting, block);
  }
}

KERNEL place_bins(OUT(int, ledger), OUT(int, lists), BackwardPlan plan) {
  SEEK(ledger), SEEK(lists);
  FOR_EACH_ITEM(tile, plan.tiles) {
    place_bin(ledger_in(ledger, plan), lists_in(lists, plan), plan, tile);
  }
}

KERNEL add_slices(IN(int, ledger), OUT(int, lists), IN(Real, parts), OUT(T, grad_images),
                  Sampling sampling, BackwardPlan plan) {
  SEEK(ledger), SEEK(lists), SEEK(parts), SEEK(grad_images);
  if (ledger[kPartCount] == 0) return;
  FOR_EACH_ITEM(index, (long)ledger[kSliceCount] * sampling.channels * kTilePixels) {
    add_parts(lists_in(lists, plan), parts, grad_images, sampling, plan, index);
  }
}

KERNEL sum_strips(IN(Real, grad), OUT(Real, parts), StripPlan plan) {
  SEEK(grad), SEEK(parts);
  FOR_EACH_ITEM(strip, plan.count) sum_strip(grad, parts, plan, strip);
}
