// Each lane of a vector is one query, so the two nearest are kept without any work across lanes,
// and a float sum runs in the order of its terms. A task transposes its queries into panels, which
// stay in the second-level cache, and passes a few candidates at a time through the first.
#define HWY_TARGET_INCLUDE "backend/cpu/match.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "backend/common/match.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/match_metric-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/match.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

using matching::Keys;

// The sums of one panel of queries and this many candidates are held in registers.
constexpr int kRows = HWY_TARGET == HWY_AVX2 ? 5 : 8;
constexpr int kPanelVectors = 2;
constexpr int kPanel = kPanelVectors * kLanes<float>;

constexpr int kQueryBytes = 64 << 10, kCandidateBytes = 12 << 10;

template <class T>
struct alignas(64) Line : std::array<T, kPanel> {};

// What the queries of a panel have seen so far.
struct PanelState {
  Line<std::int32_t> best, second, index, norm;
};

template <class Metric>
class Search {
 public:
  using Element = typename Metric::Element;
  using Term = typename Metric::Term;
  using Word = typename Metric::Word;
  static constexpr bool kIsWidened = !std::is_same_v<Element, Term>;
  static constexpr int kTermsInWord = kIsWidened ? 2 : 1;

  // A multiple of `step` rows that comes close to so many bytes, but is not many more than needed.
  static int rows_in(int bytes, const View& rows, int step) {
    const std::int64_t fitting = bytes / (rows.shape[1] * std::int64_t{sizeof(Term)});
    return static_cast<int>(round_up(std::clamp<std::int64_t>(fitting, 1, rows.shape[0]), step));
  }

  Search(const View& queries, const View& candidates, int tile_queries)
      : queries_(queries.data<Element>()),
        candidates_(candidates.data<Element>()),
        length_(static_cast<int>(queries.shape[1])),
        words_(length_ / kTermsInWord),
        block_rows_(rows_in(kCandidateBytes, candidates, kRows)),
        panels_(tile_queries / kPanel * words_),
        states_(tile_queries / kPanel),
        widened_(kIsWidened ? block_rows_ * length_ : 0),
        rows_(block_rows_),
        norms_(block_rows_) {}

  void run(const MatchTask& task, Nearest* found) {
    pack_queries(task);
    for (int first = task.begin; first < task.end; first += block_rows_) {
      const int count = std::min(block_rows_, task.end - first);
      // The last candidate is repeated to fill a step, but ranked only once.
      for (int row = 0; row < round_up(count, kRows); ++row) {
        stage(candidates_, first + std::min(row, count - 1), row);
      }
      for (int query = 0; query < task.query_count; query += kPanel) {
        if (task.query_count - query > kLanes<Word>) {
          rank_block<kPanelVectors>(query / kPanel, first, count);
        } else {
          rank_block<1>(query / kPanel, first, count);
        }
      }
    }
    for (int query = 0; query < task.query_count; ++query) {
      const PanelState& state = states_[query / kPanel];
      const int lane = query % kPanel;
      found[task.output + query] = with_query_norm(
          {state.best[lane], state.second[lane], state.index[lane]}, state.norm[lane]);
    }
  }

 private:
  template <int vectors>
  using Sums = std::array<std::array<Vector<Word>, vectors>, kRows>;

  void stage(const Element* descriptors, std::int64_t source, int row) {
    const Element* elements = descriptors + source * length_;
    if constexpr (kIsWidened) {
      Term* terms = &widened_[row * length_];
      std::copy_n(elements, length_, terms);
      int norm = 0;
      for (int at = 0; at < length_; ++at) norm += terms[at] * terms[at];
      rows_[row] = terms;
      norms_[row] = norm;
    } else {
      rows_[row] = elements;
    }
  }

  static HWY_INLINE Word word_at(const Term* row, std::int64_t word) {
    Word value;
    std::memcpy(&value, row + word * kTermsInWord, sizeof value);
    return value;
  }

  void pack_queries(const MatchTask& task) {
    for (int query = 0; query < task.query_count; ++query) {
      const int panel = query / kPanel, lane = query % kPanel;
      stage(queries_, task.first_query + query, 0);
      for (int word = 0; word < words_; ++word) {
        panels_[panel * words_ + word][lane] = word_at(rows_[0], word);
      }
      states_[panel].best[lane] = states_[panel].second[lane] = kFar;
      states_[panel].norm[lane] = norms_[0];
    }
  }

  template <int vectors>
  HWY_INLINE Sums<vectors> sum_rows(const Line<Word>* panel, int top) const {
    Sums<vectors> sums;
    for (auto& row : sums) row.fill(splat(Word{0}));
    for (std::int64_t word = 0; word < words_; ++word) {
      for (int row = 0; row < kRows; ++row) {
        const Vector<Word> candidate = splat(word_at(rows_[top + row], word));
        for (int at = 0; at < vectors; ++at) {
          sums[row][at] = matching::computed_here(
              Metric::add(load(&panel[word][at * kLanes<Word>]), candidate, sums[row][at]));
        }
      }
    }
    return sums;
  }

  // As with_candidate.
  static HWY_INLINE void rank(Keys key, int candidate, int lane, PanelState& state) {
    const Keys best = load(&state.best[lane]);
    store(hn::Min(load(&state.second[lane]), hn::Max(best, key)), &state.second[lane]);
    store(hn::IfThenElse(key < best, splat(candidate), load(&state.index[lane])),
          &state.index[lane]);
    store(hn::Min(best, key), &state.best[lane]);
  }

  template <int vectors>
  HWY_NOINLINE void rank_block(int panel, int first, int count) {
    PanelState& state = states_[panel];
    for (int top = 0; top < count; top += kRows) {
      const Sums<vectors> sums = sum_rows<vectors>(&panels_[panel * words_], top);
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) {
        if (top + row >= count) break;
        for (int at = 0; at < vectors; ++at) {
          rank(Metric::key(sums[row][at], norms_[top + row]), first + top + row, at * kLanes<Word>,
               state);
        }
      }
    }
  }

  const Element* queries_;
  const Element* candidates_;
  int length_, words_, block_rows_;
  std::vector<Line<Word>> panels_;
  std::vector<PanelState> states_;
  std::vector<Term> widened_;
  std::vector<const Term*> rows_;
  std::vector<int> norms_;
};

template <class Metric>
void search_all(Launch& launch, const View& queries, const View& candidates, const View& nearest) {
  const int tile = Search<Metric>::rows_in(kQueryBytes, queries, kPanel);
  const MatchPlan plan = plan_match(queries, candidates, tile, 8 * thread_count());
  const auto search = [&](const View& found) {
    const std::int64_t cost = std::int64_t{plan.part_candidates} * plan.chunks * tile;
    parallel_for(plan.tiles * plan.parts, cost, [&](std::int64_t begin, std::int64_t end) {
      Search<Metric> worker(queries, candidates, tile);
      for (auto task = static_cast<int>(begin); task < end; ++task) {
        worker.run(match_task(plan, task), found.data<Nearest>());
      }
    });
  };
  const auto merge = [&](const View& found, int parts, const View& merged, int count) {
    for (int at = 0; at < count; ++at) {
      merged.data<Nearest>()[at] = merge_parts_at(found.data<Nearest>(), parts, plan.queries, at);
    }
  };
  search_in_parts(launch, plan, nearest, search, merge);
}

struct Match final : MatchKernels {
  void find_nearest(Launch& launch, const View& queries, const View& candidates,
                    const View& nearest) const override {
    if (queries.dtype == DType::float32) {
      search_all<matching::Floats>(launch, queries, candidates, nearest);
    } else {
      search_all<matching::Bytes>(launch, queries, candidates, nearest);
    }
  }

  void choose(Launch& /*launch*/, const View& nearest, const View& reverse,
              const MatchCriteria& criteria, const View& is_chosen) const override {
    const Nearest *forward = nearest.data<Nearest>(), *backward = reverse.data<Nearest>();
    bool* flags = is_chosen.data<bool>();
    for (std::int64_t query = 0; query < is_chosen.shape[0]; ++query) {
      flags[query] = has_match(forward, backward, criteria, query);
    }
  }

  void collect(Launch& /*launch*/, const View& nearest, const View& chosen,
               const MatchCriteria& criteria, const View& pairs,
               const View& distance) const override {
    for (std::int64_t at = 0; at < chosen.shape[0]; ++at) {
      write_match(nearest.data<Nearest>(), criteria, chosen.data<std::int64_t>()[at],
                  pairs.data<std::int64_t>() + 2 * at, distance.data<float>() + at);
    }
  }
};

}  // namespace

const MatchKernels& match_kernels() { return instance<Match>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
