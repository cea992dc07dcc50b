// The products that OpenBLAS does not take. A task sums one block of c. For a slice of
// the terms at a time it copies the block's columns of b into panels, which stay in the
// second-level cache. A few rows of a then stay in the first, while they pass along all the panels.
#if defined(TERCET_CPU_MATMUL_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_MATMUL_TILES_INL
#undef TERCET_CPU_MATMUL_TILES_INL
#else
#define TERCET_CPU_MATMUL_TILES_INL
#endif

#include <algorithm>
#include <array>
#include <cstdlib>

#include "backend/cpu/matmul/tile-inl.hpp"
#include "backend/cpu/parallel.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::products {

// The sums of a block are [rows / kTileRows, parts of a, kTileRows, parts of b, columns].
template <class Lane>
class Tiles {
 public:
  explicit Tiles(const MatrixProduct& product)
      : product_(product),
        batch_(batch_of(product)),
        a_(product.a.corners),
        b_(product.b.corners),
        c_(product.c.corners),
        parts_(c_.parts()),
        terms_(even_part(product.depth, kSliceTerms, 1)),
        is_a_along_depth_(std::abs(product.a.column_stride) <= std::abs(product.a.row_stride)) {
    // Large blocks copy least, but every thread needs as many. The cut does not change any sum.
    cut(kBlockRows / parts_, kBlockColumns / parts_);
    const std::int64_t threads = thread_count();
    while (task_count() % threads != 0 && task_count() < 4 * threads &&
           std::max(rows_, columns_) > 2 * kWidth) {
      rows_ > columns_ ? cut(rows_ / 2, columns_) : cut(rows_, columns_ / 2);
    }
    for (int term = 0; term < terms_; ++term) runs_[term] = term * kWidth;
  }

  void compute() const {
    const std::int64_t cost = rows_ * columns_ * (product_.depth / 4 + sizeof(Lane));
    parallel_for(task_count(), cost, [&](std::int64_t begin, std::int64_t end) {
      const std::int64_t held_rows = is_sliced() ? rows_ : kTileRows;
      const Buffers buffers{zeroed_buffer<Lane>(parts_ * strip_size()),
                            zeroed_buffer<Lane>(parts_ * columns_ * terms_),
                            raw_buffer<Lane>(parts_ * held_rows * sums_pitch())};
      for (std::int64_t task = begin; task < end; ++task) {
        const Block block = block_of(task);
        for (std::int64_t term = 0; term < product_.depth; term += terms_) {
          add_slice(block, term, buffers);
        }
      }
    });
  }

 private:
  static constexpr int kWidth = kTileColumns<Lane>;
  static constexpr int kSliceTerms = 352;
  static constexpr int kBlockRows = 1032, kBlockColumns = 2112 / sizeof(Lane);
  static constexpr int kSkew = 16;  // Keeps the rows of a buffer in different sets of the cache.

  struct Block {
    ProductOffsets corner;
    int rows, columns;
  };

  struct Buffers {
    Buffer<Lane> strip, panels, sums;
  };

  // Where the sums of a row of tiles are.
  struct Target {
    Lane* sums;
    std::int64_t pitch;
    bool is_c;
  };

  void cut(int rows, int columns) {
    rows_ = even_part(product_.rows, rows, kTileRows);
    columns_ = even_part(product_.columns, columns, kWidth);
    down_ = divide_up(product_.rows, rows_);
    across_ = divide_up(product_.columns, columns_);
  }

  std::int64_t task_count() const { return batch_.count * down_ * across_; }
  bool is_sliced() const { return terms_ < product_.depth; }
  int sums_pitch() const { return parts_ * columns_ + kSkew; }

  // A strip of a is copied in the orientation that it has in memory, in runs of whole cache lines.
  int strip_rows() const { return is_a_along_depth_ ? kTileRows : 48; }
  int row_step() const { return is_a_along_depth_ ? terms_ + kSkew : 1; }
  int term_step() const { return is_a_along_depth_ ? 1 : strip_rows(); }
  int strip_size() const { return strip_rows() * (terms_ + kSkew); }

  Block block_of(std::int64_t task) const {
    const std::int64_t row = task / across_ % down_ * rows_, column = task % across_ * columns_;
    const ProductOffsets corners = batch_offsets(&batch_, task / across_ / down_);
    return {element_offsets(product_, corners, row, column),
            static_cast<int>(std::min<std::int64_t>(rows_, product_.rows - row)),
            static_cast<int>(std::min<std::int64_t>(columns_, product_.columns - column))};
  }

  void copy_strip(std::int64_t first, int rows, int terms, Lane* to) const {
    const std::int64_t down = product_.a.row_stride, along = product_.a.column_stride;
    for (int part = 0; part < parts_; ++part, to += strip_size()) {
      if (is_a_along_depth_) {
        for (int row = 0; row < rows; ++row) {
          a_.read({first + row * down, along, terms, part}, to + row * row_step());
        }
      } else {
        for (int term = 0; term < terms; ++term) {
          a_.read({first + term * along, down, rows, part}, to + term * term_step());
        }
      }
    }
  }

  // Reads b along its denser axis.
  void copy_panels(std::int64_t first, int columns, int terms, int part, Lane* to) const {
    const std::int64_t down = product_.b.row_stride, across = product_.b.column_stride;
    std::array<Lane, std::max(kSliceTerms, kBlockColumns + kWidth)> buffer;
    if (std::abs(down) < std::abs(across)) {
      for (int column = 0; column < columns; ++column) {
        const Lane* from = b_.fetch({first + column * across, down, terms, part}, buffer.data());
        Lane* line = to + column / kWidth * kWidth * terms_ + column % kWidth;
        for (int term = 0; term < terms; ++term) line[term * kWidth] = from[term];
      }
      return;
    }
    for (int term = 0; term < terms; ++term, to += kWidth) {
      const Lane* from = b_.fetch({first + term * down, across, columns, part}, buffer.data());
      for_each_vector<kLanes<Lane>>(0, columns, [&](int at, int lanes) {
        store(load_first(Tag<Lane>(), from + at, lanes),
              to + at / kWidth * kWidth * terms_ + at % kWidth);
      });
    }
  }

  // Tiles at the edge also multiply what the buffers held before, into sums that nobody reads.
  void add_slice(const Block& block, std::int64_t first, const Buffers& buffers) const {
    const auto count = static_cast<int>(std::min<std::int64_t>(terms_, product_.depth - first));
    const ProductOffsets corner = advanced(block.corner, depth_strides(product_), first);
    for (int part = 0; part < parts_; ++part) {
      copy_panels(corner.b, block.columns, count, part,
                  buffers.panels.get() + part * columns_ * terms_);
    }
    for (int row = 0; row < block.rows; row += kTileRows) {
      const int in_strip = row % strip_rows();
      if (in_strip == 0) {
        copy_strip(corner.a + row * product_.a.row_stride, least(strip_rows(), block.rows - row),
                   count, buffers.strip.get());
      }
      const Target target = target_of(block, row, buffers);
      const bool has_next = is_a_along_depth_ && row + 2 * kTileRows <= block.rows;
      for (int part = 0; part < parts_; ++part) {
        const Lane* a = buffers.strip.get() + part * strip_size() + in_strip;
        add_rows({a, row_step(), term_step(), runs_.data(), count, first == 0},
                 buffers.panels.get(), block.columns,
                 {target.sums + part * kTileRows * target.pitch, target.pitch, false},
                 has_next ? plain_rows(corner.a, row + kTileRows) : nullptr);
      }
      if (first + count == product_.depth && !target.is_c) write_rows(block, row, target.sums);
    }
  }

  // Whole tiles are summed in c itself if that gives the same bits.
  Target target_of(const Block& block, int row, const Buffers& buffers) const {
    const Matrices& c = product_.c;
    const bool is_whole = row + kTileRows <= block.rows && block.columns % kLanes<Lane> == 0;
    if (is_whole && parts_ == 1 && c_.is_plain(c.column_stride) && !product_.adds) {
      return {c_.plain_run(block.corner.c + row * c.row_stride), c.row_stride, true};
    }
    return {buffers.sums.get() + (is_sliced() ? row * parts_ * sums_pitch() : 0), sums_pitch(),
            false};
  }

  // Null unless the rows of a are dense runs of lanes.
  const Lane* plain_rows(std::int64_t corner, int row) const {
    if (parts_ > 1 || !a_.is_plain(product_.a.column_stride)) return nullptr;
    return a_.plain_run(corner + row * product_.a.row_stride);
  }

  // Each tile first asks for its share of the next rows of a, if those are given.
  void add_rows(const TileTerms<Lane>& terms, const Lane* panels, int columns, Target target,
                const Lane* next) const {
    constexpr int kLine = 64 / sizeof(Lane);
    const int share = next != nullptr ? terms.count * kWidth / columns + 1 : 0;
    for (int part = 0, asked = 0; part < parts_; ++part, panels += columns_ * terms_) {
      Lane* sums = target.sums + part * columns_;
      for (int column = 0, due = share; column < columns; column += kWidth, due += share) {
        for (; asked < least(due, terms.count); asked += kLine) {
          for (int row = 0; row < kTileRows; ++row) {
            __builtin_prefetch(next + row * product_.a.row_stride + asked, 0, 2);
          }
        }
        add_tile(terms, panels + column * terms_, columns - column, sums + column, target.pitch);
      }
    }
  }

  void write_rows(const Block& block, int first, Lane* sums) const {
    const Matrices& c = product_.c;
    for (int row = first; row < least(first + kTileRows, block.rows); ++row, sums += sums_pitch()) {
      c_.write_sums(product_, sums, kTileRows * sums_pitch(), columns_,
                    {block.corner.c + row * c.row_stride, c.column_stride, block.columns});
    }
  }

  const MatrixProduct& product_;
  ProductBatch batch_;
  Runs<Lane> a_, b_, c_;
  int parts_;
  int terms_;  // In a slice.
  bool is_a_along_depth_;
  int rows_ = 0, columns_ = 0;          // In a block.
  std::int64_t down_ = 0, across_ = 0;  // Blocks in a matrix.
  std::array<std::int64_t, kSliceTerms> runs_{};
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::products
HWY_AFTER_NAMESPACE();

#endif
