#pragma once

#include "../../scene/scene_frame.hpp"
#include "../simd/dispatch.hpp"
#include "chunk_search.hpp"

// The last stage: a counting sort of each pass's objects by mesh.

namespace lodkit::detail {

/// A number for each mesh, which is 0 between passes. A mesh's index is `model << level_bits | level`. Each block of
/// them has a flag, so that finding the few in use costs next to nothing for the others.
class MeshCounts {
 public:
  explicit MeshCounts(Allocator allocator) : counts(allocator), used_blocks(allocator) {}

  Array<std::uint32_t> counts;
  Array<std::uint8_t> used_blocks;

  void make_room_for(std::size_t meshes) {
    constexpr std::size_t blocks_a_word = sizeof(std::uint64_t);
    if (meshes <= counts.size()) return;
    const std::size_t words = (meshes + meshes / 4) / (mask_lanes * blocks_a_word) + 1;
    grow_to(used_blocks, words * blocks_a_word);
    grow_to(counts, used_blocks.size() * mask_lanes);
  }
};

/// Makes a frame's batches. A large pass is cut into parts, each with its own counts, which jobs share. The parts'
/// entities are laid end to end in each batch, so their number changes nothing.
template <class S, class Entity>
class Batcher {
 public:
  using Batch = typename SceneFrame<Entity>::Batch;

  explicit Batcher(Allocator allocator)
      : batches(allocator),
        entities_(allocator),
        parts_(allocator),
        draw_meshes_(allocator),
        draw_entities_(allocator),
        meshes_(allocator) {}

  Array<Batch> batches;  ///< Pass after pass.

  void begin(const ChunksInView<S>& in_view) {
    batches.clear();
    entity_count_ = 0;
    std::size_t draws = 0;
    for (const PassChunk& in_pass : in_view.pass_chunks)
      draws += count_bits(batched_lanes(in_pass, in_view.visits[in_pass.visit]));
    if (draws > entities_.capacity()) entities_.discard();
    make_room(entities_, draws, draws + draws / 2);
    entities_.resize(draws);
  }

  /// Gives back all but the memory of the last frame's lists.
  void keep_only_batches() {
    parts_.discard();
    draw_meshes_.discard();
    draw_entities_.discard();
    meshes_.discard();
  }

  /// Appends one pass's batches. `drawn_level(Slot model, Level)` is what it draws for a level, or `no_level`.
  void add_pass(std::span<const PassChunk> chunks, const ChunksInView<S>& in_view, LevelsOf<S> levels,
                const ModelTable& models, const auto& drawn_level, const RunOptions& options) {
    const std::span<Part> parts = share_out(chunks, models, options.executor);
    options.executor.run(parts.size(), [&](std::size_t part) {
      list_draws(parts[part], in_view, levels, models.level_bits(), options.widest_path);
    });
    with_lanes(options.widest_path,
               [&](auto width) LODKIT_INLINE_LAMBDA { list_meshes<width>(parts, models.level_bits(), drawn_level); });
    lay_out(parts, models);
    options.executor.run(parts.size(), [&](std::size_t part) { fill(parts[part]); });
    for (Part& part : parts) {
      for (const Mesh& mesh : meshes_) part.counts.counts[mesh.given] = 0;
    }
  }

 private:
  struct Part {
    MeshCounts counts;
    std::span<const PassChunk> chunks{};
    std::size_t first = 0;  ///< In the lists of draws.
    std::size_t count = 0;
  };

  /// One that some object has, and the one that is drawn for it.
  struct Mesh {
    std::uint32_t drawn;
    std::uint32_t given;
  };

  static constexpr std::uint32_t no_mesh = ~std::uint32_t{0};
  static constexpr std::size_t most_parts = 4;
  static constexpr std::size_t chunks_a_part = 1024;  ///< Fewer would not repay a job system's overhead.
  static constexpr std::size_t burst = 8;

  LODKIT_INLINE static LaneMask batched_lanes(const PassChunk& in_pass, const Visit<S>& visit) {
    return in_pass.lanes & visit.drawn & ~in_pass.fading;
  }

  std::span<Part> share_out(std::span<const PassChunk> chunks, const ModelTable& models, const Executor& executor) {
    const std::size_t count = executor ? clamped<std::size_t>(chunks.size() / chunks_a_part, 1, most_parts) : 1;
    while (parts_.size() < count) parts_.push_back({MeshCounts(parts_.allocator())});
    std::size_t end = 0;
    for (std::size_t index = 0; index < count; ++index) {
      Part& part = parts_[index];
      const std::size_t first = chunks.size() * index / count;
      part.chunks = chunks.subspan(first, chunks.size() * (index + 1) / count - first);
      part.counts.make_room_for(std::size_t{models.end()} << models.level_bits());
      part.first = end;
      end += part.chunks.size() * chunk_size;
    }
    if (end > draw_meshes_.size()) {
      draw_meshes_.assign(end + end / 4, 0);
      draw_entities_.assign(end + end / 4, Entity{});
    }
    return std::span(parts_).first(count);
  }

  /// Lists each draw's mesh and entity, and counts the meshes.
  void list_draws(Part& part, const ChunksInView<S>& in_view, LevelsOf<S> levels, int level_bits, VectorPath path) {
    constexpr std::size_t look_ahead = 10;
    const auto chunk_of = [&](const PassChunk& in_pass) -> const EntityChunk<S, Entity>& {
      return static_cast<const EntityChunk<S, Entity>&>(*in_view.visits[in_pass.visit].chunk);
    };
    with_lanes(path, [&](auto width) LODKIT_INLINE_LAMBDA {
      const std::span<const PassChunk> chunks = part.chunks;
      std::uint32_t* meshes = draw_meshes_.data() + part.first;
      Entity* entities = draw_entities_.data() + part.first;
      for (std::size_t at = 0; at < chunks.size(); ++at) {
        if (at + look_ahead < chunks.size()) {
          const auto& later = chunk_of(chunks[at + look_ahead]);
          prefetch_bytes(later.model, sizeof later.model);
          prefetch_bytes(later.*levels, sizeof(later.*levels));
          prefetch_bytes(later.entity, sizeof later.entity);
        }
        const auto& chunk = chunk_of(chunks[at]);
        const LaneMask lanes = batched_lanes(chunks[at], in_view.visits[chunks[at].visit]);
        alignas(cache_line) std::uint32_t own[chunk_size];
        LODKIT_UNROLL
        for (unsigned first = 0; first < chunk_size; first += width)
          store(own + first,
                load<Ints<width>>(chunk.model + first) << level_bits | load_widened<width>(chunk.*levels + first));
        copy_lanes<width>(own, lanes, meshes);
        copy_lanes<width>(chunk.entity, lanes, entities);
        meshes += count_bits(lanes);
        entities += count_bits(lanes);
      }
      part.count = static_cast<std::size_t>(meshes - (draw_meshes_.data() + part.first));
    });
    count_meshes(std::span(draw_meshes_).subspan(part.first, part.count), part.counts);
  }

  static void count_meshes(std::span<const std::uint32_t> meshes, MeshCounts& table) {
    std::uint32_t* const counts = table.counts.data();
    std::uint8_t* const used_blocks = table.used_blocks.data();
    LODKIT_UNROLL
    for (const std::uint32_t mesh : meshes) ++counts[mesh];
    // With many draws to a block, looking through every block is less work than flagging each draw's.
    constexpr std::size_t many = 8;
    if (meshes.size() > many * table.used_blocks.size()) {
      std::fill_n(used_blocks, table.used_blocks.size(), 1);
      return;
    }
    LODKIT_UNROLL
    for (const std::uint32_t mesh : meshes) used_blocks[mesh / mask_lanes] = 1;
  }

  /// Lists the meshes that were counted, in the order of those that are drawn for them.
  template <int Width>
  LODKIT_INLINE void list_meshes(std::span<Part> parts, int level_bits, const auto& drawn_level) {
    meshes_.clear();
    const std::uint32_t level_mask = (1U << level_bits) - 1;
    for_each_counted<Width>(parts, [&](std::uint32_t given) LODKIT_INLINE_LAMBDA {
      const Level level = drawn_level(given >> level_bits, static_cast<Level>(given & level_mask));
      const Mesh mesh{level != no_level ? (given & ~level_mask) | level : no_mesh, given};
      // Only levels of one model can be out of order. Those with nothing to draw stay where they are.
      std::size_t at = meshes_.size();
      meshes_.emplace_back() = mesh;
      // Is it a level of the same model, and drawn with a later mesh?
      const auto is_later = [&](const Mesh& other) {
        return (other.given ^ given) <= level_mask && other.drawn > mesh.drawn;
      };
      for (; at > 0 && is_later(meshes_[at - 1]); --at) std::swap(meshes_[at - 1], meshes_[at]);
    });
  }

  /// Calls `visit(mesh)` in order, and clears the blocks' flags.
  template <int Width>
  LODKIT_INLINE static void for_each_counted(std::span<Part> parts, const auto& visit) {
    constexpr std::size_t word_size = sizeof(std::uint64_t);
    std::size_t block_count = parts[0].counts.used_blocks.size();
    for (const Part& part : parts) block_count = lesser(block_count, part.counts.used_blocks.size());
    for (std::size_t first_block = 0; first_block < block_count; first_block += word_size) {
      std::uint64_t flags = 0;
      for (Part& part : parts) {
        std::uint64_t own = 0;
        std::memcpy(&own, &part.counts.used_blocks[first_block], word_size);
        std::memset(&part.counts.used_blocks[first_block], 0, word_size);
        flags |= own;
      }
      static_assert(std::endian::native == std::endian::little, "the first flag must be in the low byte");
      for (const unsigned bit : SetBits{flags}) {
        const auto first_mesh = static_cast<std::uint32_t>((first_block + bit / 8) * mask_lanes);
        LaneMask counted = 0;
        for (const Part& part : parts) {
          const std::uint32_t* const counts = &part.counts.counts[first_mesh];
          counted |= lanes_where<Width>(
              [&](unsigned first) LODKIT_INLINE_LAMBDA { return Ints<Width>(0) < load<Ints<Width>>(counts + first); });
        }
        for (const unsigned lane : SetBits{counted}) visit(first_mesh + lane);
      }
    }
  }

  /// Makes the batches, and turns each count into the place of its first entity.
  void lay_out(std::span<Part> parts, const ModelTable& models) {
    const int level_bits = models.level_bits();
    make_room(batches, batches.size() + meshes_.size(), (batches.size() + meshes_.size()) * 5 / 4);
    pass_entities_ = entities_.data() + entity_count_;
    std::uint32_t end = 0;
    std::uint32_t first = 0;
    for (std::size_t at = 0; at < meshes_.size(); ++at) {
      const Mesh mesh = meshes_[at];
      for (Part& part : parts) end += std::exchange(part.counts.counts[mesh.given], end);
      if (at + 1 < meshes_.size() && meshes_[at + 1].drawn == mesh.drawn) continue;
      if (mesh.drawn != no_mesh) {
        Batch& batch = batches.emplace_back();
        batch.model = models.id_at(mesh.drawn >> level_bits);
        batch.level = static_cast<Level>(mesh.drawn & ((1U << level_bits) - 1));
        batch.entities = {pass_entities_ + first, end - first};
      }
      first = end;
    }
    entity_count_ += end;
  }

  /// Places are found a burst at a time, since a load can wait for every store before it whose address is not known.
  void fill(Part& part) {
    const std::uint32_t* const meshes = draw_meshes_.data() + part.first;
    Entity* const from = draw_entities_.data() + part.first;
    Entity* const to = pass_entities_;
    std::uint32_t* const next = part.counts.counts.data();
    const std::size_t count = part.count;
    std::size_t at = 0;
    for (; at + burst <= count; at += burst) {
      std::uint32_t places[burst];
      std::memcpy(places, meshes + at, sizeof places);
      LODKIT_UNROLL
      for (std::uint32_t& place : places) place = next[place]++;
      LODKIT_UNROLL
      for (std::size_t draw = 0; draw < burst; ++draw) to[places[draw]] = std::move(from[at + draw]);
    }
    for (; at < count; ++at) to[next[meshes[at]]++] = std::move(from[at]);
  }

  Array<Entity> entities_;  ///< Of every batch.
  std::size_t entity_count_ = 0;

  // Of the pass under way.
  Entity* pass_entities_ = nullptr;
  Array<Part> parts_;
  Array<std::uint32_t> draw_meshes_;
  Array<Entity> draw_entities_;
  Array<Mesh> meshes_;
};

}  // namespace lodkit::detail
