#pragma once

#include "../../scene/scene_frame.hpp"
#include "model_table.hpp"

namespace lodkit::detail {

/// A list of entities for each asset, field by field so that what an append reads stays in the cache.
template <class Entity>
class EntityLists {
 public:
  using Batch = typename SceneFrame<Entity>::Batch;

  explicit EntityLists(Allocator allocator)
      : sizes(allocator), lists(allocator), storage_(allocator), batches_(allocator) {}

  struct List {
    Entity* entities = nullptr;
    Slot* owners = nullptr;  ///< Beside the entities that can be removed: the open chunk times 64, plus the lane.
    std::uint32_t capacity = 0;
  };

  /// Its size is a multiple of 64.
  Array<std::uint32_t> sizes;
  Array<List> lists;

  [[nodiscard]] std::span<const Batch> batches() const { return {batches_.data(), batch_count_}; }

  void resize(Slot asset_end) {
    sizes.resize(in_whole_words(asset_end));
    lists.resize(asset_end);
    batches_.resize(asset_end);
    while (storage_.size() < asset_end)
      storage_.push_back({Array<Entity>(lists.allocator()), Array<Slot>(lists.allocator())});
  }

  void make_batches(const ModelTable& models) {
    using Sizes = Ints<narrow_width>;
    Batch* next = batches_.data();
    for (Slot first = 0; first < sizes.size(); first += chunk_size) {
      LaneMask filled = 0;
      LODKIT_UNROLL
      for (unsigned lane = 0; lane < chunk_size; lane += narrow_width)
        filled |= LaneMask{lane_bits(Sizes(0) < load<Sizes>(&sizes[first + lane]))} << lane;
      for (const unsigned lane : SetBits{filled}) {
        const Slot asset = first + lane;
        *next = {models.assets[asset].model, models.assets[asset].level, {lists[asset].entities, sizes[asset]}};
        ++next;
      }
    }
    batch_count_ = static_cast<std::size_t>(next - batches_.data());
    if (models.are_assets_in_order) return;
    std::sort(batches_.data(), next, [](const Batch& a, const Batch& b) {
      return a.model.index != b.model.index ? a.model.index < b.model.index : a.level < b.level;
    });
  }

  LODKIT_OUTLINE void grow(Slot asset, std::uint32_t least_size) {
    constexpr std::uint32_t least_growth = 24;
    const std::uint32_t capacity = least_size + least_size / 2 + least_growth;
    Storage& storage = storage_[asset];
    grow_to(storage.entities, capacity);
    grow_to(storage.owners, capacity);
    lists[asset] = {storage.entities.data(), storage.owners.data(), capacity};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(sizes, lists, storage_, batches_); }

 private:
  struct Storage {
    Array<Entity> entities;
    Array<Slot> owners;

    [[nodiscard]] std::size_t bytes() const { return entities.block_bytes() + owners.bytes(); }
  };

  Array<Storage> storage_;
  Array<Batch> batches_;
  std::size_t batch_count_ = 0;
};

}  // namespace lodkit::detail
