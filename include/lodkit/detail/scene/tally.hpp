#pragma once

#include "../simd/dispatch.hpp"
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
  std::uint8_t lane;
  Level wanted;
  Level granted;  ///< It starts as what the last update granted, or `no_level`.
};

/// The claims, and how often each is drawn.
struct Claims {
  explicit Claims(Allocator allocator) : list(allocator), draws(allocator) {}

  Array<Claim> list;
  Array<std::uint32_t> draws;  ///< For each claim, a number for each of the cameras' `coarsers`.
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

/// Counts how many of the passes with one `coarser` each of a chunk's objects is in. Returns those that are in any.
template <int Width, class S>
LODKIT_INLINE LaneMask count_draws(const Visit<S>& visit, const ChunksInView<S>& in_view, int coarser,
                                   int (&draws)[chunk_size]) {
  LaneMask lanes = 0;
  std::memset(draws, 0, sizeof draws);
  in_view.for_each_pass(visit, [&](const PassChunk& in_pass) LODKIT_INLINE_LAMBDA {
    const LaneMask own = in_pass.coarser == coarser ? in_pass.lanes : 0;
    lanes |= own;
    LODKIT_UNROLL
    for (unsigned first = 0; first < chunk_size; first += Width)
      store(draws + first, load<Ints<Width>>(draws + first) + ones_in<Width>(own, first));
  });
  return lanes;
}

/// Lists the objects of a chunk that a budget could lower, and grants the others what they want.
template <int Width, class S>
LODKIT_INLINE void list_claims(const Visit<S>& visit, Slot index, const Cameras<S>& cameras, const ModelTable& models,
                               std::span<const ObjectSettings> settings, const float (&sizes)[chunk_size],
                               Array<Claim>& claims) {
  Chunk<S>& chunk = *visit.chunk;
  ChunkKeys keys;
  if (visit.finer != 0) keys.measure<Width>(chunk, visit.finer, models, cameras.views());
  for (const unsigned lane : SetBits{visit.finer}) {
    Claim& claim = claims.emplace_back();
    claim.visit = index;
    claim.model = chunk.model[lane];
    claim.key = keys.of[lane];
    claim.importance = has_bit(chunk.has_settings, lane) ? settings[chunk.settings[lane]].importance : 1;
    claim.size = static_cast<std::uint32_t>(sizes[lane]);
    claim.lane = static_cast<std::uint8_t>(lane);
    claim.wanted = chunk.wanted[lane];
    claim.granted = has_bit(visit.was_drawn, lane) ? chunk.granted[lane] : no_level;
  }
  std::memcpy(chunk.granted, chunk.wanted, sizeof chunk.granted);
}

/// Tallies the objects in view. With a budget, those that it could lower are listed as claims instead.
template <class S>
void tally_objects(const ChunksInView<S>& in_view, const Cameras<S>& cameras, const ModelTable& models,
                   std::span<const ObjectSettings> settings, bool has_budget, VectorPath path, MeshTally& tally,
                   Claims& claims) {
  tally.clear();
  claims.list.clear();
  const std::size_t stride = cameras.coarsers.size();
  with_lanes(path, [&](auto width) LODKIT_INLINE_LAMBDA {
    for (Slot index = 0; index < in_view.visits.size(); ++index) {
      if (index + 1 < in_view.visits.size()) in_view.visits[index + 1].chunk->prefetch_for_tally();
      const Visit<S>& visit = in_view.visits[index];
      if (visit.drawn == 0) continue;
      const Chunk<S>& chunk = *visit.chunk;
      alignas(cache_line) float sizes[chunk_size]{};
      if (models.any_streamed) measure_sizes<width>(chunk, cameras.views(), sizes);
      const std::size_t first_claim = claims.list.size();
      if (has_budget) list_claims<width>(visit, index, cameras, models, settings, sizes, claims.list);
      if (claims.list.size() * stride > claims.draws.size()) claims.draws.resize(claims.list.size() * stride);

      const LaneMask unclaimed = visit.drawn & ~(has_budget ? visit.finer : 0);
      LaneMask uncounted = unclaimed;
      for (std::size_t group = 0; group < stride; ++group) {
        const int coarser = cameras.coarsers[group];
        alignas(cache_line) int draws[chunk_size];
        const LaneMask lanes = count_draws<width>(visit, in_view, coarser, draws);
        for (const unsigned lane : SetBits{lanes & unclaimed}) {
          const Slot model = chunk.model[lane];
          tally.add(model, models.coarser(model, chunk.wanted[lane], coarser),
                    {static_cast<std::uint32_t>(sizes[lane]), static_cast<std::uint32_t>(draws[lane]),
                     has_bit(uncounted, lane) ? 1U : 0U});
        }
        uncounted &= ~lanes;
        for (std::size_t claim = first_claim, end = claims.list.size(); claim < end; ++claim)
          claims.draws[claim * stride + group] = static_cast<std::uint32_t>(draws[claims.list[claim].lane]);
      }
    }
  });
}

}  // namespace lodkit::detail
