#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "../detail/config.hpp"
#include "../detail/simd/target.hpp"

namespace lodkit {

/// One piece of parallel work, to be called with an index. Cheap to copy; valid until the executor returns.
class Job {
 public:
  /// Refers to a callable `void(std::size_t index)`.
  template <class Work>
  explicit Job(const Work* work)
      : work_(work), call_([](const void* self, std::size_t index) { (*static_cast<const Work*>(self))(index); }) {}

  void operator()(std::size_t index) const { call_(work_, index); }

 private:
  const void* work_;
  void (*call_)(const void*, std::size_t);
};

/// A callable `void(std::size_t count, Job job)`.
template <class F>
concept ParallelFor = std::is_invocable_v<F&, std::size_t, Job> && !std::is_reference_v<F>;

/// The caller's job system: any callable `(count, job)` that runs `job(i)` once for each i below `count`, on any
/// threads and in any order, and returns when all have finished. The default runs them on the calling thread.
class Executor {
 public:
  Executor() = default;

  /// Refers to a named callable, which must outlive the Executor.
  template <ParallelFor F>
  Executor(F& parallel_for) : Executor([&parallel_for](std::size_t count, Job job) { parallel_for(count, job); }) {}

  /// Copies a temporary one, such as a lambda that captures a few references.
  template <ParallelFor F>
  Executor(F&& parallel_for) {  // NOLINT(bugprone-forwarding-reference-overload): an Executor is no ParallelFor
    static_assert(std::is_trivially_copyable_v<F> && sizeof(F) <= sizeof storage_ && alignof(F) <= alignof(void*),
                  "this executor is too large to copy: keep it in a variable, and pass that");
    ::new (static_cast<void*>(storage_)) F(parallel_for);
    call_ = [](const void* self, std::size_t count, Job job) { (*static_cast<const F*>(self))(count, job); };
  }

  explicit operator bool() const { return call_ != nullptr; }

  /// Calls `work(std::size_t index)` once for each index below `count`.
  template <class Work>
  void run(std::size_t count, const Work& work) const {
    if (call_ != nullptr && count > 1) return call_(storage_, count, Job(&work));
    for (std::size_t index = 0; index < count; ++index) work(index);
  }

 private:
  alignas(void*) unsigned char storage_[4 * sizeof(void*)]{};
  void (*call_)(const void*, std::size_t, Job) = nullptr;
};

/// The instructions that bulk calls run on. Every path gives the same results.
enum class VectorPath : std::uint8_t {
  scalar,
  simd128,  ///< SSE2 or NEON.
  avx2,
  avx512,  ///< F, VL, DQ and BW. Calls that have no such form run on AVX2.
};

/// The widest path of this build on this processor, up to `limit`.
[[nodiscard]] inline VectorPath vector_path(VectorPath limit = VectorPath::avx512) {
  if (limit >= VectorPath::avx512 && detail::isa::has_avx512()) return VectorPath::avx512;
  if (limit >= VectorPath::avx2 && detail::isa::has_avx2()) return VectorPath::avx2;
#ifdef LODKIT_LANES
  if (limit != VectorPath::scalar) return VectorPath::simd128;
#endif
  return VectorPath::scalar;
}

[[nodiscard]] constexpr const char* name_of(VectorPath path) {
  if (path == VectorPath::avx512) return "avx512";
  if (path == VectorPath::avx2) return "avx2";
#ifdef LODKIT_NEON
  if (path == VectorPath::simd128) return "neon";
#else
  if (path == VectorPath::simd128) return "sse2";
#endif
  return "scalar";
}

/// The trailing options of `select_all` and of every `update`. Results do not depend on them.
struct RunOptions {
  Executor executor{};
  VectorPath widest_path = VectorPath::avx512;  ///< Lower it to test or time a narrower path.
};

/// Gives a bulk call what it needs from one of the caller's records: a callable `(const Record&)`, or a pointer to a
/// member. The concept only tells it from the options that may stand in its place.
template <class T>
concept AnyProjection = !std::is_same_v<T, RunOptions>;

/// The projection of records that are already what the call needs. std::identity would bring in <functional>.
struct Identity {
  template <class T>
  LODKIT_INLINE constexpr const T& operator()(const T& item) const {
    return item;
  }
};

}  // namespace lodkit
