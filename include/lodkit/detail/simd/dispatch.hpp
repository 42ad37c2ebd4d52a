#pragma once

#include "../../core/executor.hpp"
#include "lanes.hpp"

// Runs a kernel on the widest lanes that the processor has, and on the caller's job system.

namespace lodkit::detail {

template <int Width, class Kernel>
LODKIT_FLATTEN void run_at_width(Kernel& kernel) {
  kernel.template run<Width>();
}

#ifdef LODKIT_X86
template <class Kernel>
LODKIT_AVX2 LODKIT_FLATTEN void run_with_avx2(Kernel& kernel) {
  kernel.template run<8>();
}

template <class Kernel>
LODKIT_AVX512 LODKIT_FLATTEN void run_with_avx512(Kernel& kernel) {
  kernel.template run<16>();
}
#endif

/// Calls `kernel.run<Width>()`. That and all that it passes lanes to must be LODKIT_INLINE, so that they are compiled
/// for the path's instruction set. Each width costs compile time, so a kernel gets at most 8 lanes unless it declares
/// `static constexpr int max_width = 16`.
template <class Kernel>
void run_on_lanes([[maybe_unused]] VectorPath limit, Kernel&& kernel) {
#ifdef LODKIT_X86
  const VectorPath path = vector_path(limit);
  if constexpr (requires { requires std::remove_cvref_t<Kernel>::max_width >= 16; }) {
    if (path == VectorPath::avx512) return run_with_avx512(kernel);
  }
  if (path >= VectorPath::avx2) return run_with_avx2(kernel);
#endif
#ifdef LODKIT_LANES
  if (limit != VectorPath::scalar) return run_at_width<4>(kernel);
#endif
  run_at_width<1>(kernel);
}

template <int Width>
using LaneCount = std::integral_constant<int, Width>;

template <class Body>
struct LambdaKernel {
  static constexpr int max_width = 16;
  const Body& body;

  template <int Width>
  LODKIT_INLINE void run() const {
    body(LaneCount<Width>());
  }
};

/// `run_on_lanes` for a lambda, which is marked LODKIT_INLINE_LAMBDA and takes a LaneCount.
template <class Body>
void with_lanes(VectorPath limit, const Body& body) {
  run_on_lanes(limit, LambdaKernel<Body>{body});
}

/// About 10 microseconds of selection. Less would not repay a job system's overhead.
inline constexpr std::size_t items_per_job = 32768;

/// Calls `work(std::size_t first, std::size_t count)` on slices that cover `total` items. Without an executor there is
/// one slice.
void run_in_slices(std::size_t total, const Executor& executor, const auto& work) {
  if (!executor) return work(std::size_t{0}, total);
  const std::size_t job_count = (total + items_per_job - 1) / items_per_job;
  executor.run(job_count, [&](std::size_t job) {
    const std::size_t first = job * items_per_job;
    work(first, lesser(items_per_job, total - first));
  });
}

}  // namespace lodkit::detail
