#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <tuple>
#include <vector>

#include <lodkit/core/level.hpp>

namespace bench {

/// One object in one pass.
struct Drawn {
  std::uint32_t id;
  std::uint8_t pass;
  lodkit::Level level;

  friend bool operator<(Drawn a, Drawn b) { return std::tie(a.id, a.pass, a.level) < std::tie(b.id, b.pass, b.level); }
};

/// Stands for a renderer's instance buffer and its list of draws. Every side copies its batches into one.
template <class Entity>
class Upload {
 public:
  /// Its memory is touched here, so that no frame pays for that.
  explicit Upload(std::size_t capacity) : entities_(capacity), draws_(std::min<std::size_t>(capacity, 1 << 16)) {}

  void clear() {
    size_ = 0;
    draws_.clear();
  }

  void add(std::size_t pass, lodkit::Level level, std::span<const Entity> batch) {
    if (size_ + batch.size() > entities_.size()) entities_.resize(2 * (size_ + batch.size()));
    std::memcpy(entities_.data() + size_, batch.data(), batch.size_bytes());
    size_ += batch.size();
    draws_.push_back({static_cast<std::uint32_t>(size_), static_cast<std::uint8_t>(pass), level});
  }

  /// Leaves out what is fading to `hidden`, which a side with no fades has already dropped.
  [[nodiscard]] std::vector<Drawn> drawn() const {
    std::vector<Drawn> all;
    std::size_t index = 0;
    for (const Draw& draw : draws_) {
      for (; index < draw.end; ++index) {
        if (draw.level != lodkit::hidden)
          all.push_back({static_cast<std::uint32_t>(entities_[index]), draw.pass, draw.level});
      }
    }
    return all;
  }

 private:
  struct Draw {
    std::uint32_t end;  ///< In `entities_`.
    std::uint8_t pass;
    lodkit::Level level;
  };

  std::vector<Entity> entities_;
  std::size_t size_ = 0;
  std::vector<Draw> draws_;
};

}  // namespace bench
