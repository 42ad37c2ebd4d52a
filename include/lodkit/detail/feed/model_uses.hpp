#pragma once

#include <span>

#include "../../core/handle.hpp"
#include "../containers/array.hpp"

namespace lodkit::detail {

/// Counts a feed's uses of each model, and lists the models whose last use has ended.
class ModelUses {
 public:
  explicit ModelUses(Allocator allocator) : counts_(allocator), dropped_(allocator), unused_(allocator) {}

  /// It is one of the scene's, or else the default id, which is passed over.
  LODKIT_INLINE void add(ModelId model) {
    if (model == ModelId()) return;
    if (model.index >= counts_.size()) counts_.resize(std::size_t{model.index} + 1);
    Count& count = counts_[model.index];
    if (count.generation != model.generation) count = {model.generation};
    ++count.uses;
  }

  LODKIT_INLINE void drop(ModelId model) {
    if (!is_counted(model)) return;
    --counts_[model.index].uses;
    if (counts_[model.index].uses == 0) dropped_.push_back(model);
  }

  /// Lists those that were dropped since the last call, and have not been taken up again.
  void end_frame() {
    unused_.clear();
    for (const ModelId model : dropped_) {
      if (!is_counted(model) || counts_[model.index].uses > 0) continue;
      counts_[model.index] = {};
      unused_.push_back(model);
    }
    dropped_.clear();
  }

  /// Whether the next `drop` of it would have no `add` to match.
  [[nodiscard]] bool is_spent(ModelId model) const { return is_counted(model) && counts_[model.index].uses == 0; }
  [[nodiscard]] std::span<const ModelId> unused() const { return unused_; }

 private:
  struct Count {
    std::uint32_t generation = 0;
    std::uint32_t uses = 0;
  };

  /// It is not if the scene has removed it, and another has taken its index.
  [[nodiscard]] LODKIT_INLINE bool is_counted(ModelId model) const {
    return model != ModelId() && counts_[model.index].generation == model.generation;
  }

  Array<Count> counts_;  ///< By index.
  Array<ModelId> dropped_;
  Array<ModelId> unused_;
};

}  // namespace lodkit::detail
