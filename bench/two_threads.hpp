#pragma once

#include <atomic>
#include <thread>

#include <lodkit/core/executor.hpp>

namespace bench {

/// An executor of the calling thread and one worker.
class TwoThreads {
 public:
  ~TwoThreads() { set(State::stopping); }

  void operator()(std::size_t count, lodkit::Job job) {
    job_ = &job;
    count_ = count;
    next_ = 0;
    set(State::working);
    take_jobs();
    state_.wait(State::working);
  }

 private:
  enum class State { idle, working, stopping };

  void set(State state) {
    state_ = state;
    state_.notify_all();
  }

  void take_jobs() {
    for (std::size_t i = next_++; i < count_; i = next_++) (*job_)(i);
  }

  void serve() {
    for (state_.wait(State::idle); state_ != State::stopping; state_.wait(State::idle)) {
      take_jobs();
      set(State::idle);
    }
  }

  const lodkit::Job* job_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<State> state_ = State::idle;
  std::jthread worker_{[this] { serve(); }};
};

}  // namespace bench
