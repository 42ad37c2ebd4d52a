#pragma once

#include "../../core/handle.hpp"
#include "../containers/flat_map.hpp"
#include "../containers/free_list.hpp"
#include "../containers/paged_array.hpp"
#include "../hierarchy/node.hpp"

namespace lodkit::detail {

/// What admission needs to know of an entity.
struct CandidateInfo {
  ModelId model{};
  float radius = 0;  ///< With 0, the nearest get memory first. Otherwise the largest on screen do.
};

/// An entity of a world that has a claim on memory, or had one and is still drawn. Each step needs the one before:
///
///     needed       The distances reach it, it stands in for an ancestor, or it lingers with its mesh in memory.
///     admitted     Its family fits.
///     ready        Its model has a mesh pinned, and the world has been told.
///     drawn        The world shows it, or it is fading out.
///
/// Each step may be taken back at any time, except the last. So the mesh stays pinned while it is admitted or drawn.
///
/// A parent whose mesh is not ours to load is a candidate with no model, which only holds its family together.
struct LoadCandidate {
  /// Its place in one DirtyList, which may outlast it.
  struct Mark {
    bool dirty = false;
  };
  struct Marks {
    Mark changed;
    Mark waiting;
    Mark fading;
  };

  PlacementId id{};
  std::uint64_t serial = 0;
  NodeRef node{};  ///< It has no map while the slot is free.
  ModelId model{};
  float radius = 0;
  std::uint32_t rank = 0;  ///< Of its load, while it waits.
  bool lingers = false;    ///< It is unwanted, and the hierarchy has not yet released it.
  bool is_needed = false;
  bool is_admitted = false;
  bool is_ready = false;
  bool is_drawn = false;
  bool uses_base = false;
  Marks marks{};

  [[nodiscard]] bool is_alive() const { return node.map != none; }
  [[nodiscard]] bool has_model() const { return model != ModelId(); }
  [[nodiscard]] bool is_waiting() const { return is_needed && is_admitted && uses_base && !is_ready; }
};

/// Candidates by slot and by id.
class CandidateTable {
 public:
  explicit CandidateTable(Allocator allocator) : candidates_(allocator), slots_(allocator), by_id_(allocator) {}

  LODKIT_INLINE LoadCandidate& operator[](Slot slot) { return candidates_[slot]; }
  LODKIT_INLINE const LoadCandidate& operator[](Slot slot) const { return candidates_[slot]; }

  /// Past the last slot that has been used.
  [[nodiscard]] Slot end() const { return slots_.end(); }

  /// `none` if there is none.
  [[nodiscard]] Slot find(PlacementId id) const {
    const Slot* const slot = by_id_.find(id);
    return slot != nullptr ? *slot : none;
  }

  /// The same, unless it only lingers or fades out.
  [[nodiscard]] Slot find_wanted(PlacementId id) const {
    const Slot slot = find(id);
    return slot != none && candidates_[slot].is_needed && !candidates_[slot].lingers ? slot : none;
  }

  Slot add(PlacementId id, CandidateInfo info) {
    candidates_.make_room_for(slots_.next());
    const Slot slot = slots_.acquire();
    candidates_[slot].id = id;
    candidates_[slot].model = info.model;
    candidates_[slot].radius = info.radius;
    by_id_[id] = slot;
    return slot;
  }

  void remove(Slot slot) {
    by_id_.erase(candidates_[slot].id);
    candidates_[slot] = {.marks = candidates_[slot].marks};
    slots_.release(slot);
  }

 private:
  PagedArray<LoadCandidate, small_page_bits> candidates_;
  FreeList slots_;
  FlatMap<PlacementId, Slot, std::hash<PlacementId>> by_id_;
};

}  // namespace lodkit::detail
