// From keypoints to features. A group takes one keypoint, and adds its votes to integer histograms
// in local memory.
#include "backend/opencl/list.h"
#include "backend/portable/sift_plan.h"

TERCET_FUNCTION int sum_of_copies(local const int* copies) {
  int sum = 0;
#pragma unroll
  for (int i = 0; i < kHistogramCopies; ++i)
    sum += copies[(i + get_local_id(0) / 4) % kHistogramCopies];
  return sum;
}

KERNEL orient_keypoints(IN(float, levels), SiftPyramid layout, LIST(keypoints), LIST(oriented)) {
  SEEK(levels);
  local int copies[kSiftAngleSlots * kHistogramCopies];
  local int slots[kSiftAngleSlots];
  local float smoothed[kSiftAngleBins];
  const int item = get_local_id(0);
  local int* copy = copies + item % kHistogramCopies;

  FOR_EACH_GROUP(index, STORED(keypoints)) {
    FOR_EACH_IN_GROUP(i, kSiftAngleSlots * kHistogramCopies) copies[i] = 0;
    SYNC();
    SiftKeypoint keypoint = RECORDS_OF(SiftKeypoint, keypoints)[index];
    const SiftPatch patch = sift_angle_patch(levels, octave_at(&layout, keypoint.octave), keypoint);
    const float falloff = sift_angle_falloff(keypoint);
    for (PatchWalk at = patch_walk(patch, item, GROUP); is_before_end(patch, at.y);
         at = walk_on(at, patch)) {
      const SiftAngleVote vote = sift_angle_vote(patch, falloff, at.y, at.x);
      atomic_add(copy + vote.bin * kHistogramCopies, vote.first);
      atomic_add(copy + (vote.bin + 1) * kHistogramCopies, vote.second);
    }
    SYNC();
    FOR_EACH_IN_GROUP(slot, kSiftAngleSlots)
    slots[slot] = sum_of_copies(copies + slot * kHistogramCopies);
    SYNC();
    FOR_EACH_IN_GROUP(bin, kSiftAngleBins) smoothed[bin] = sift_smoothed_bin(slots, bin);
    SYNC();
    FOR_EACH_IN_GROUP(bin, kSiftAngleBins) {
      keypoint.angle = sift_peak_angle(smoothed, bin);
      if (keypoint.angle >= 0) APPEND(SiftKeypoint, oriented, keypoint);
    }
  }
}

KERNEL merge_runs(RECORDS(source), RECORDS(target), long count, long run) {
  global const SiftKeypoint* records = RECORDS_OF(SiftKeypoint, source);
  FOR_EACH_ITEM(index, count) {
    RECORDS_OF(SiftKeypoint, target)[merged_place(records, count, index, run)] = records[index];
  }
}

enum { kPartialSums = 16 };

// Of the clipped elements, or their roots. The elements must be in place; all items get the sum.
TERCET_FUNCTION ulong sum_of_squares(local const int* elements, int clip, bool of_roots,
                                     local ulong* partials) {
  FOR_EACH_IN_GROUP(first, kPartialSums) {
    ulong partial = 0;
    for (int i = first; i < kSiftDescriptorSize; i += kPartialSums) {
      partial += sift_square(least(elements[i], clip), of_roots);
    }
    partials[first] = partial;
  }
  SYNC();
  ulong sum = 0;
  for (int i = 0; i < kPartialSums; ++i) sum += partials[i];
  SYNC();
  return sum;
}

KERNEL describe_keypoints(IN(float, levels), SiftPyramid layout, RECORDS(keypoints), long count,
                          SiftStyle style, OUT(uchar, descriptors)) {
  SEEK(levels), SEEK(descriptors);
  local int copies[kSiftDescriptorSize * kHistogramCopies];
  local int elements[kSiftDescriptorSize];
  local ulong partials[kPartialSums];
  const int item = get_local_id(0);

  FOR_EACH_GROUP(index, count) {
    FOR_EACH_IN_GROUP(i, kSiftDescriptorSize * kHistogramCopies) copies[i] = 0;
    SYNC();
    const SiftKeypoint keypoint = RECORDS_OF(SiftKeypoint, keypoints)[index];
    const SiftFrame frame =
        sift_frame(levels, octave_at(&layout, keypoint.octave), keypoint, style);
    for (FrameWalk at = frame_walk(frame, item); is_before_end(frame.patch, at.y);
         at = walk_ahead(at, frame.patch, GROUP)) {
      SiftVote vote;
      if (!sift_vote(frame, at.y, at.x, &vote)) continue;
#pragma unroll
      for (int part = 0; part < 8; ++part) {
        const int element = sift_vote_element(vote, part);
        if (element < 0) continue;
        atomic_add(copies + element * kHistogramCopies + item % kHistogramCopies,
                   sift_vote_part(vote, part));
      }
    }
    SYNC();
    FOR_EACH_IN_GROUP(i, kSiftDescriptorSize)
    elements[i] = sum_of_copies(copies + i * kHistogramCopies);
    SYNC();

    const int clip = sift_clip_level(sum_of_squares(elements, INT_MAX, false, partials));
    const float scale = sift_byte_scale(sum_of_squares(elements, clip, style.is_root, partials));
    FOR_EACH_IN_GROUP(i, kSiftDescriptorSize) {
      descriptors[index * kSiftDescriptorSize + i] =
          sift_byte(least(elements[i], clip), scale, style.is_root);
    }
  }
}

KERNEL locate_keypoints(RECORDS(keypoints), long count, int upscale, OUT(float, xy),
                        OUT(float, scale), OUT(float, angle), OUT(float, response)) {
  SEEK(xy), SEEK(scale), SEEK(angle), SEEK(response);
  FOR_EACH_ITEM(index, count) {
    sift_write_geometry(RECORDS_OF(SiftKeypoint, keypoints)[index], upscale, index, xy, scale,
                        angle, response);
  }
}
