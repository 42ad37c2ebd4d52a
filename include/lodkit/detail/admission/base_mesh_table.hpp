#pragma once

#include "../residency/asset_cache.hpp"

namespace lodkit::detail {

/// Asks a cache for the *base mesh* of each model that a world uses, which is its smallest level, and pins it once it
/// has come. While a base mesh fails to load, a *fallback* is pinned: another level that the cache has found room for.
class BaseMeshTable {
 public:
  explicit BaseMeshTable(Allocator allocator) : bases_(allocator), awaited_(allocator) {}

  /// A need counts towards `needed_bytes`, and a use takes memory.
  void add_need(const AssetCache& cache, ModelId model) {
    while (bases_.capacity() <= model.index) bases_.grow(next_capacity(bases_.capacity()));
    BaseMesh& base = bases_[model.index];
    ++base.needs;
    if (base.needs > 1) return;
    base.bytes = cache.table().smallest_bytes(cache.table().models[model.index]);
    needed_bytes_ += base.bytes;
  }

  void drop_need(ModelId model) {
    BaseMesh& base = bases_[model.index];
    --base.needs;
    if (base.needs == 0) needed_bytes_ -= base.bytes;
  }

  void add_use(ModelId model) {
    BaseMesh& base = bases_[model.index];
    ++base.uses;
    if (base.uses == 1) awaited_.mark(base, model);
  }

  void drop_use(AssetCache& cache, ModelId model) {
    BaseMesh& base = bases_[model.index];
    --base.uses;
    if (base.uses > 0) return;
    set_pinned(cache, model, no_asset);
    cache.request_smallest(model.index, 0);
  }

  [[nodiscard]] bool has_mesh(ModelId model) const { return bases_[model.index].pinned != no_level; }
  static bool is_in_memory(const AssetCache& cache, ModelId model) {
    return cache.table()[base_of(cache, model)].takes_memory();
  }
  /// Whether any base mesh is in use and has not come.
  [[nodiscard]] bool is_awaiting() const { return !awaited_.empty(); }

  /// The limit, less what the engine has held for so long that it is pinned.
  [[nodiscard]] std::uint64_t room(const AssetCache& cache) const {
    const std::uint64_t theirs = cache.pinned_bytes() - lesser(cache.pinned_bytes(), pinned_bytes_);
    return cache.memory_limit() - lesser(cache.memory_limit(), theirs);
  }

  /// The room that it would take to meet every need.
  [[nodiscard]] std::uint64_t needed_bytes() const { return needed_bytes_ + fallback_bytes_; }

  /// Whether it has no mesh, and none is likely to come.
  [[nodiscard]] bool is_hopeless(const AssetCache& cache, ModelId model) const {
    return !has_mesh(model) && cache.keeps_failing(base_of(cache, model));
  }

  /// The room that a model needs. One that is hopeless is retried only in spare room.
  [[nodiscard]] std::uint64_t price(const AssetCache& cache, ModelId model) const {
    return is_hopeless(cache, model) ? 0 : bases_[model.index].bytes + bases_[model.index].fallback_bytes;
  }

  /// The highest rank since the last `send_ranks` counts.
  void raise_rank(ModelId model, std::uint32_t rank) {
    bases_[model.index].rank = greater(bases_[model.index].rank, rank);
  }

  /// Call it before the cache's update.
  void send_ranks(AssetCache& cache) {
    awaited_.for_each([&](ModelId model) {
      BaseMesh& base = bases_[model.index];
      if (base.uses > 0) cache.request_smallest(model.index, greater(base.rank, lowest_rank));
      base.rank = 0;
    });
  }

  /// Call it after `send_ranks`. Fallbacks may take the room that is `spare`.
  void pin_arrivals(AssetCache& cache, std::uint64_t spare) {
    awaited_.keep_if([&](ModelId model) -> BaseMesh& { return bases_[model.index]; },
                     [&](ModelId model) { return bases_[model.index].uses > 0 && !try_to_pin(cache, model, spare); });
  }

  /// The caller counts the needs and uses that it has added.
  [[nodiscard]] Result<> validate(std::size_t needs, std::size_t uses) const {
    std::uint64_t needed = 0;
    for (Slot model = 0; model < bases_.capacity(); ++model) {
      const BaseMesh& base = bases_[model];
      if (base.uses == 0 && base.pinned != no_level) return Error{ErrorCode::broken_invariant, "an unused pin", model};
      needs -= base.needs;
      uses -= base.uses;
      needed += base.needs > 0 ? base.bytes : 0;
    }
    if (needs != 0 || uses != 0 || needed != needed_bytes_) return Error{ErrorCode::broken_invariant, "the totals"};
    return {};
  }

 private:
  static constexpr std::uint32_t lowest_rank = 1;

  struct BaseMesh {
    std::uint64_t bytes = 0;
    std::uint64_t fallback_bytes = 0;
    std::uint32_t needs = 0;
    std::uint32_t uses = 0;
    std::uint32_t rank = 0;
    Level pinned = no_level;  ///< A level, since a new policy can change an asset's index.
    bool dirty = false;
  };

  static AssetIndex base_of(const AssetCache& cache, ModelId model) {
    return cache.table().models[model.index].smallest_asset();
  }

  /// Returns whether the base mesh itself is pinned.
  bool try_to_pin(AssetCache& cache, ModelId model, std::uint64_t& spare) {
    const Model& cached = cache.table().models[model.index];
    if (has_bit(cached.resident & ~cached.leaving, cached.smallest)) {
      set_pinned(cache, model, base_of(cache, model));
      cache.request_smallest(model.index, 0);
      return true;
    }
    const Places fallbacks = cached.resident & cached.planned;
    if (fallbacks == 0 || !has_bit(cached.failing, cached.smallest) || has_mesh(model)) return false;
    const auto coarsest = static_cast<unsigned>(std::bit_width(fallbacks)) - 1;
    const std::uint64_t extra =
        cache.table().bytes_at(cached, coarsest) + bases_[model.index].bytes - price(cache, model);
    if (extra > spare) return false;
    spare -= extra;
    set_pinned(cache, model, cached.asset_at(coarsest));
    return false;
  }

  void set_pinned(AssetCache& cache, ModelId model, AssetIndex index) {
    BaseMesh& base = bases_[model.index];
    if (base.pinned != no_level) {
      const AssetIndex before = cache.table().find(model.index, base.pinned);
      cache.unpin(before);
      pinned_bytes_ -= cache.table()[before].bytes;
      fallback_bytes_ -= base.fallback_bytes;
      base.fallback_bytes = 0;
    }
    base.pinned = index != no_asset ? cache.table()[index].level : no_level;
    if (index == no_asset) return;
    const Asset& asset = cache.table()[index];
    cache.pin(index);
    pinned_bytes_ += asset.bytes;
    if (index != base_of(cache, model)) base.fallback_bytes = asset.bytes;
    fallback_bytes_ += base.fallback_bytes;
  }

  PagedArray<BaseMesh> bases_;
  DirtyList<ModelId> awaited_;
  std::uint64_t needed_bytes_ = 0;
  std::uint64_t pinned_bytes_ = 0;
  std::uint64_t fallback_bytes_ = 0;
};

}  // namespace lodkit::detail
