#pragma once

#include "model_table.hpp"

namespace lodkit::detail {

/// Keeps assets resident, so that a fade can start from them or go on. It counts its own holds, since a model can be
/// removed before the update that would release them.
class AssetHolds {
 public:
  AssetHolds(ModelTable& models, Allocator allocator) : models_(models), counts_(allocator) {}

  bool keeps_stand_ins = false;  ///< Those that are in use, for a scene with fades.

  /// Each has a bit for each level.
  void replace(ModelId model, Places before, Places after) {
    if (before == after || !models_.any_streamed || !models_.cache.knows(model)) return;
    if (!models_.briefs[model.index].is_streamed) return;
    counts_.resize(models_.asset_end());
    for (const unsigned level : SetBits{after & ~before}) {
      const Slot asset = models_.cache.find(model, static_cast<Level>(level));
      if (models_.cache.hold(asset)) ++counts_[asset];
    }
    for (const unsigned level : SetBits{before & ~after}) release(models_.cache.find(model, static_cast<Level>(level)));
  }

  /// Before a model is removed.
  void release_model(Slot model) {
    counts_.resize(models_.asset_end());
    const ModelTable::Brief& brief = models_.briefs[model];
    for (Slot asset = brief.first; asset < brief.first + brief.level_count; ++asset) {
      while (counts_[asset] > 0) release(asset);
    }
  }

  LODKIT_INLINE static Places bit_of(Level level) { return is_drawn(level) ? bit_at(level) : 0; }

  [[nodiscard]] std::size_t bytes() const { return counts_.bytes(); }

 private:
  void release(Slot asset) {
    if (counts_[asset] == 0) return;
    --counts_[asset];
    models_.cache.release(asset);
  }

  ModelTable& models_;
  Array<std::uint32_t> counts_;  ///< By the cache's index.
};

}  // namespace lodkit::detail
