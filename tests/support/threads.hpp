#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include <lodkit/core/executor.hpp>

namespace testing {

/// An executor that starts its threads for each call, and hands out the jobs last first.
struct Threads {
  int count = 3;
  int calls = 0;

  void operator()(std::size_t jobs, lodkit::Job job) {
    ++calls;
    std::atomic<std::size_t> taken = 0;
    std::vector<std::thread> threads(static_cast<std::size_t>(count));
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (std::size_t i = taken++; i < jobs; i = taken++) job(jobs - 1 - i);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
};

}  // namespace testing
