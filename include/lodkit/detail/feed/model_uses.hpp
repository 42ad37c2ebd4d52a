#pragma once

#include <span>

#include "../../core/handle.hpp"
#include "../containers/flat_map.hpp"

namespace lodkit::detail {

/// Counts a feed's uses of each model, and lists the models whose last use has ended.
class ModelUses {
 public:
  explicit ModelUses(Allocator allocator) : counts_(allocator), dropped_(allocator), unused_(allocator) {}

  void add(ModelId model) { ++counts_[model]; }

  void drop(ModelId model) {
    std::uint32_t& count = counts_[model];
    --count;
    if (count == 0) dropped_.push_back(model);
  }

  /// Lists those that were dropped since the last call, and have not been taken up again.
  void end_frame() {
    unused_.clear();
    for (const ModelId model : dropped_) {
      const std::uint32_t* const count = counts_.find(model);
      if (count == nullptr || *count > 0) continue;
      counts_.erase(model);
      unused_.push_back(model);
    }
    dropped_.clear();
  }

  [[nodiscard]] std::span<const ModelId> unused() const { return unused_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(counts_, dropped_, unused_); }

 private:
  FlatMap<ModelId, std::uint32_t, std::hash<ModelId>> counts_;
  Array<ModelId> dropped_;
  Array<ModelId> unused_;
};

}  // namespace lodkit::detail
