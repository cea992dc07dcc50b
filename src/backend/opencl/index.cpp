#include "backend/common/index.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kIndexSource;
extern const char* const kIndexCheckSource;

namespace {

constexpr int kWordsPerItem = 4;

void move_words(Launch& launch, const Lookup& given, bool gathers) {
  const Lookup lookup = with_wide_elements(given);
  const LookupPlan plan = plan_lookup(lookup);
  const Program program{kIndexSource, define_word("Word", lookup.table.dtype) +
                                          define("WORDS_PER_ITEM", kWordsPerItem) +
                                          define("GATHERS", gathers ? 1 : 0)};
  run(launch, program, "look_up", Items{divide_up(plan.count, kWordsPerItem)}, lookup.table,
      lookup.indices, lookup.picked, plan);
}

struct Indexing final : IndexKernels {
  void gather(Launch& launch, const Lookup& lookup) const override {
    move_words(launch, lookup, true);
  }
  void scatter(Launch& launch, const Lookup& lookup) const override {
    move_words(launch, lookup, false);
  }

  void flag_outside(Launch& launch, const View& indices, std::int64_t low, std::int64_t high,
                    const View& flag) const override {
    run(launch, {kIndexCheckSource}, "raise_flag", Items{indices.size()}, indices, indices.size(),
        low, high, flag);
  }

  void drop_repeats(Launch& launch, const View& indices, std::int64_t extent, const View& latest,
                    const View& kept) const override {
    const Program program{kIndexCheckSource};
    const Items items{indices.size()};
    run(launch, program, "note_uses", items, indices, indices.size(), extent, latest,
        latest.size());
    run(launch, program, "keep_latest", items, indices, indices.size(), extent, latest,
        latest.size(), kept);
  }
};

}  // namespace

const IndexKernels& index_kernels() { return instance<Indexing>(); }

}  // namespace tercet::impl::opencl
