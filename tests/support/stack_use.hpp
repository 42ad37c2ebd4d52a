#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

// Frames are much larger without the optimiser, and with a sanitizer.
#if defined(__linux__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define CAN_MEASURE_STACK
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#undef CAN_MEASURE_STACK
#endif
#endif
#endif

#ifdef CAN_MEASURE_STACK
#include <pthread.h>

namespace testing {

/// What any call may use, so that jobs can run on fibres.
inline constexpr std::size_t most_stack = 8192;

/// Runs `work` on a thread whose stack was filled with a pattern, and says how deep the pattern was overwritten.
template <class Work>
std::size_t stack_depth_of(Work work) {
  constexpr unsigned char pattern = 0xa5;
  std::vector<unsigned char> stack(std::size_t{1} << 17, pattern);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto run = [](void* given) -> void* {
    (*static_cast<Work*>(given))();
    return nullptr;
  };
  pthread_t thread;
  if (pthread_create(&thread, &attributes, run, &work) != 0) std::abort();
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const auto deepest = std::find_if(stack.begin(), stack.end(), [](unsigned char byte) { return byte != pattern; });
  return static_cast<std::size_t>(stack.end() - deepest);
}

/// The bytes of stack that `work` uses, beyond the few hundred that an idle thread does. It is called twice, because
/// the dynamic linker takes kilobytes on a function's first call.
std::size_t stack_used_by(const auto& work) {
  stack_depth_of(work);
  return stack_depth_of(work) - stack_depth_of([] {});
}

}  // namespace testing
#endif
