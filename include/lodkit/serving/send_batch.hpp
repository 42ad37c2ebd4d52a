#pragma once

#include <memory>

#include "../core/cube.hpp"
#include "../detail/containers/array.hpp"

namespace lodkit {

/// One tick's changes for one client, in the order in which to apply them: removals, downgrades, and then additions,
/// upgrades and edits (`from == to`). A server needs only one for each thread, whatever its clients.
class SendBatch {
 public:
  SendBatch() : SendBatch(Allocator()) {}
  explicit SendBatch(Allocator allocator) : changes_(allocator) {}

  [[nodiscard]] const CubeChange* begin() const { return changes_.data(); }
  [[nodiscard]] const CubeChange* end() const { return changes_.data() + changes_.size(); }
  [[nodiscard]] std::size_t size() const { return changes_.size(); }
  [[nodiscard]] bool empty() const { return changes_.empty(); }

 private:
  friend class SendQueue;
  friend class Encoder;

  void clear() {
    changes_.clear();
    is_unsent_.reset();
    removes_all_ = false;
  }

  detail::Array<CubeChange> changes_;
  /// Shared with the queue. An Encoder sets it while the batch is in a message that has not been finished.
  std::shared_ptr<bool> is_unsent_;
  bool removes_all_ = false;
};

}  // namespace lodkit
