// Threads share out rows, values or chunks. The loops over words are plain enough for the compiler
// to vectorise. Searches advance a batch at a time, so that their loads overlap.
#define HWY_TARGET_INCLUDE "backend/cpu/sort/sort.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/sort/rows-inl.hpp"
#include "backend/sort.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// As find_rank, for each value.
template <class Word>
void find_ranks(const Word* sorted, const std::int64_t* sorter, Search search, const Word* values,
                std::int64_t count, std::int64_t* ranks) {
  constexpr std::int64_t kBatch = 128;
  std::array<Word, kBatch> keys{}, probes{};
  for (std::int64_t first = 0; first < count; first += kBatch) {
    const int batch = static_cast<int>(std::min(kBatch, count - first));
    make_keys(values + first, batch, search.ordering, keys.data());
    std::array<std::int64_t, kBatch> found{};
    for (std::int64_t choices = search.length + 1; choices > 1; choices -= choices / 2) {
      const std::int64_t step = choices / 2;
      std::array<Word, kBatch> elements;
      for (int at = 0; at < batch; ++at) {
        elements[at] = sorted[position_of_rank(found[at] + step - 1, sorter, search)];
      }
      make_keys(elements.data(), batch, search.ordering, probes.data());
      for (int at = 0; at < kBatch; ++at) {
        found[at] += step & -std::int64_t{goes_after(keys[at], probes[at], search)};
      }
    }
    std::copy_n(found.data(), batch, ranks + first);
  }
}

template <class Word>
void scan_chunks(const Word* x, std::int64_t begin, std::int64_t end, Chunking chunking,
                 Word* keys) {
  for (std::int64_t chunk = begin; chunk < end; ++chunk) {
    const Division place = divide(chunk, chunking.chunks);
    const std::int64_t column = place.remainder << chunking.shift;
    const Word* words = x + place.quotient * chunking.length + column;
    const std::int64_t count =
        std::min(std::int64_t{1} << chunking.shift, chunking.length - column);
    Word best = std::numeric_limits<Word>::max();
    for (int at = 0; at < count; ++at)
      best = std::min(best, sort_key(words[at], chunking.ordering));
    keys[chunk] = best;
  }
}

// As key_of_candidate, a chunk at a time.
template <class Word>
void gather_chunks(const Word* x, const std::int64_t* chosen, std::int64_t begin, std::int64_t end,
                   Chunking chunking, Word* keys) {
  const std::int64_t size = std::int64_t{1} << chunking.shift;
  for (std::int64_t chunk = begin; chunk < end; ++chunk) {
    const std::int64_t row = divide(chunk, chunking.chosen).quotient, column = chosen[chunk] * size;
    const int count = static_cast<int>(std::min(size, chunking.length - column));
    Word* to = keys + chunk * size;
    make_keys(x + row * chunking.length + column, count, chunking.ordering, to);
    std::fill(to + count, to + size, std::numeric_limits<Word>::max());
  }
}

struct Sort final : SortKernels {
  void sort(Launch& launch, const SortViews& views, Ordering ordering) const override {
    visit_sorted_word(views.x.dtype,
                      [&]<class Word>() { sort_rows<Word>(launch, views, ordering); });
  }

  void search(Launch& /*launch*/, const View& sorted, const std::optional<View>& sorter,
              const View& values, const View& ranks, Search search) const override {
    const std::int64_t* positions = sorter ? sorter->data<std::int64_t>() : nullptr;
    const std::int64_t cost = 8 * std::bit_width<std::uint64_t>(search.length);
    visit_sorted_word(sorted.dtype, [&]<class Word>() {
      parallel_for(ranks.size(), cost, [&](auto begin, auto end) {
        find_ranks(sorted.data<Word>(), positions, search, values.data<Word>() + begin, end - begin,
                   ranks.data<std::int64_t>() + begin);
      });
    });
  }

  void find_least_keys(Launch& /*launch*/, const View& x, const View& keys,
                       const Chunking& chunking) const override {
    visit_sorted_word(x.dtype, [&]<class Word>() {
      parallel_for(keys.size(), sizeof(Word) << chunking.shift, [&](auto begin, auto end) {
        scan_chunks(x.data<Word>(), begin, end, chunking, keys.data<Word>());
      });
    });
  }

  void gather_candidates(Launch& /*launch*/, const View& x, const View& chosen, const View& keys,
                         const Chunking& chunking) const override {
    visit_sorted_word(x.dtype, [&]<class Word>() {
      parallel_for(chosen.size(), 2 * sizeof(Word) << chunking.shift, [&](auto begin, auto end) {
        gather_chunks(x.data<Word>(), chosen.data<std::int64_t>(), begin, end, chunking,
                      keys.data<Word>());
      });
    });
  }

  void trace_winners(Launch& /*launch*/, const View& x, const View& chosen, const View& values,
                     const View& indices, const Chunking& chunking) const override {
    constexpr std::int64_t kCacheLine = 64;
    visit_sorted_word(x.dtype, [&]<class Word>() {
      parallel_for(indices.size(), kCacheLine, [&](auto begin, auto end) {
        for (auto at = begin; at < end; ++at) {
          trace_winner(at, x.data<Word>(), chosen.data<std::int64_t>(), values.data<Word>(),
                       indices.data<std::int64_t>(), chunking);
        }
      });
    });
  }
};

}  // namespace

const SortKernels& sort_kernels() { return instance<Sort>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
