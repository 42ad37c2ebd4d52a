#pragma once

#include "mesh_tally.hpp"
#include "selection.hpp"

// The stage before the limits: what the objects in view add up to, and which of them the budget could lower.

namespace lodkit::detail {

/// An object that the budget could lower.
struct Claim {
  Slot visit;
  Slot model;
  Key key;
  float importance;
  std::uint32_t size;
  std::uint32_t draws;
  std::uint8_t lane;
  Level wanted;
  Level granted;  ///< It starts as what the last update granted, or `no_level`.
};

/// Each object's proportion of the screen, from one `size_unit` to the whole. One with no bound has a radius of 1.
template <int Width, class S>
LODKIT_INLINE void measure_sizes(const Chunk<S>& chunk, std::span<const View<Point<S>>> views,
                                 float (&sizes)[chunk_size]) {
  using F = Floats<Width>;
  for (unsigned first = 0; first < chunk_size; first += Width) {
    Ints<Width> largest = bits(MeshTally::size_unit);
    for (const View<Point<S>>& view : views) {
      const Sighting<F> seen = chunk.template sight<Width>(first, view.eye);
      const F radius = pick(seen.radius == F(0), F(1), magnitude(seen.radius));
      const F depth = view.lens.is_orthographic() ? F(1) : root(squared_length(seen.x, seen.y, seen.z));
      // As integers, so that infinity and NaN come out as the whole.
      largest = greater(largest, bits(magnitude(radius / pinned(depth * F(view.lens.half_height())))));
    }
    store(sizes + first, from_bits(lesser(largest, Ints<Width>(bits(1.0f)))) * F(1 / MeshTally::size_unit));
  }
}

/// With a budget, lists the objects that it could lower as claims, and grants the others what they want. Tallies all
/// that are not claims.
template <class S>
void tally_objects(const ChunksInView<S>& in_view, const Cameras<S>& cameras, const ModelTable& models,
                   std::span<const ObjectSettings> settings, bool has_budget, VectorPath path, MeshTally& tally,
                   Array<Claim>& claims) {
  tally.clear();
  claims.clear();
  with_lanes(path, [&](auto width) LODKIT_INLINE_LAMBDA {
    for (const Visit<S>& visit : in_view.visits) {
      if (&visit + 1 != in_view.visits.end()) (&visit + 1)->chunk->prefetch_for_tally();
      if (visit.drawn == 0) continue;
      Chunk<S>& chunk = *visit.chunk;
      alignas(cache_line) float sizes[chunk_size]{};
      if (models.any_streamed) measure_sizes<width>(chunk, cameras.views(), sizes);
      alignas(cache_line) std::uint32_t draws[chunk_size]{};
      in_view.for_each_pass(visit, [&](const PassChunk& in_pass) LODKIT_INLINE_LAMBDA {
        LODKIT_UNROLL
        for (unsigned first = 0; first < chunk_size; first += width)
          store(draws + first, load<Ints<width>>(draws + first) + ones_in<width>(in_pass.lanes, first));
      });

      const LaneMask claimed = has_budget ? visit.finer : 0;
      for (const unsigned lane : SetBits{visit.drawn & ~claimed}) {
        MeshTally::Entry& entry = tally.at(chunk.model[lane], chunk.wanted[lane]);
        entry.size += static_cast<std::uint32_t>(sizes[lane]);
        entry.draws += draws[lane];
        ++entry.objects;
      }
      if (!has_budget) continue;

      ChunkKeys keys;
      if (claimed != 0) keys.measure<width>(chunk, claimed, models, cameras.views());
      for (const unsigned lane : SetBits{claimed}) {
        const float importance = has_bit(chunk.has_settings, lane) ? settings[chunk.settings[lane]].importance : 1;
        const Level previous = has_bit(visit.was_drawn, lane) ? chunk.granted[lane] : no_level;
        claims.emplace_back() = {static_cast<Slot>(&visit - in_view.visits.data()),
                                 chunk.model[lane],
                                 keys.of[lane],
                                 importance,
                                 static_cast<std::uint32_t>(sizes[lane]),
                                 draws[lane],
                                 static_cast<std::uint8_t>(lane),
                                 chunk.wanted[lane],
                                 previous};
      }
      std::memcpy(chunk.granted, chunk.wanted, sizeof chunk.granted);
    }
  });
}

}  // namespace lodkit::detail
