// The products that OpenBLAS does not take. A task sums one block of c in a buffer. For a slice of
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
      Lane* sums = buffers.sums.get() + (is_sliced() ? row * parts_ * sums_pitch() : 0);
      for (int part = 0; part < parts_; ++part) {
        const Lane* a = buffers.strip.get() + part * strip_size() + in_strip;
        add_rows({a, row_step(), term_step(), runs_.data(), count, first == 0},
                 buffers.panels.get(), block.columns, sums + part * kTileRows * sums_pitch());
      }
      if (first + count == product_.depth) write_rows(block, row, sums);
    }
  }

  void add_rows(const TileTerms<Lane>& terms, const Lane* panels, int columns, Lane* sums) const {
    for (int part = 0; part < parts_; ++part, panels += columns_ * terms_, sums += columns_) {
      for (int column = 0; column < columns; column += kWidth) {
        add_tile(terms, panels + column * terms_, columns - column, sums + column, sums_pitch());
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
