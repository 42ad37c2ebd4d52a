#pragma once

#include "support/testing.hpp"

#include <map>
#include <set>

#include <lodkit/residency.hpp>

namespace testing {

/// An engine's meshes. It obeys each list of cancels, evictions and loads, and checks that it could.
struct MeshStore {
  using Asset = std::pair<lodkit::ModelId, lodkit::Level>;
  struct Load {
    lodkit::AssetRequest request;
    int started;
  };

  std::map<lodkit::ModelId, std::vector<std::uint64_t>> sizes;
  std::map<Asset, Load> loading;
  std::set<Asset> resident;
  int frame = 0;
  std::size_t load_count = 0, cancel_count = 0, eviction_count = 0;

  /// `work` has cancels, evictions and loads.
  void obey(const auto& work) {
    ++frame;
    std::size_t faults = 0;
    for (const auto& request : work.cancels) faults += 1 - loading.erase({request.model, request.level});
    for (const auto& request : work.evictions) faults += 1 - resident.erase({request.model, request.level});
    for (const auto& request : work.loads) {
      const Asset asset{request.model, request.level};
      if (resident.contains(asset) || !loading.emplace(asset, Load{request, frame}).second) ++faults;
    }
    REQUIRE(faults == 0);
    load_count += work.loads.size();
    cancel_count += work.cancels.size();
    eviction_count += work.evictions.size();
  }

  /// `owner` has `complete`.
  void finish(auto& owner, lodkit::AssetRequest request, bool succeeded = true) {
    REQUIRE(owner.complete(request, succeeded) == lodkit::Arrival::accepted);
    loading.erase({request.model, request.level});
    if (succeeded) resident.insert({request.model, request.level});
  }

  /// `outcome(request, age)` is whether a load has succeeded, or nothing while it goes on.
  void run_loads(auto& owner, const auto& outcome) {
    for (const auto& [asset, load] : std::map(loading)) {
      const std::optional<bool> succeeded = outcome(load.request, frame - load.started + 1);
      if (succeeded) finish(owner, load.request, *succeeded);
    }
  }

  [[nodiscard]] std::uint64_t memory() const {
    std::uint64_t total = 0;
    for (const auto& [asset, load] : loading) total += sizes.at(asset.first)[asset.second];
    for (const Asset& asset : resident) total += sizes.at(asset.first)[asset.second];
    return total;
  }

  [[nodiscard]] std::size_t traffic() const { return load_count + cancel_count + eviction_count; }
};

/// Every load succeeds after this many frames.
inline auto taking(int frames) {
  return [frames](const lodkit::AssetRequest& /*request*/, int age) {
    return age >= frames ? std::optional(true) : std::nullopt;
  };
}

/// A Residency, and an engine that checks its promises on every update.
struct Engine : MeshStore {
  lodkit::ResidencyOptions options;
  lodkit::Residency<std::size_t> residency = *lodkit::Residency<std::size_t>::make(options);
  std::vector<lodkit::ResidencyHandle> handles;
  std::vector<lodkit::Level> shown;
  bool may_pass_limit = false;  ///< After the limit has been lowered.

  explicit Engine(const lodkit::ResidencyOptions& given = {}) : options(given) {}

  lodkit::ModelId new_model(const std::vector<std::uint64_t>& levels = {1000, 300, 100, 10}) {
    const lodkit::ModelId id = *residency.add_model(levels);
    sizes[id] = levels;
    return id;
  }

  lodkit::ResidencyHandle add(lodkit::ModelId model, lodkit::Level level, float urgency = 1) {
    handles.push_back(residency.add(handles.size(), model));
    shown.push_back(lodkit::no_level);
    residency.want(handles.back(), level, urgency);
    return handles.back();
  }

  void set_limit(std::uint64_t limit) {
    may_pass_limit = may_pass_limit || limit < options.memory_limit;
    options.memory_limit = limit;
    residency.set_memory_limit(limit);
  }

  /// Returns the levels that it was asked to load.
  std::string update() {
    const auto delta = residency.update();
    std::size_t faults = 0;
    for (const auto& change : delta.changes) {
      faults += shown[change.entity] != change.from ? 1U : 0U;
      shown[change.entity] = change.to;
    }
    obey(delta);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const bool draws = residency.contains(handles[i]) && lodkit::is_drawn(shown[i]);
      faults += draws && !resident.contains({residency.model_of(handles[i]), shown[i]}) ? 1U : 0U;
    }
    REQUIRE(faults == 0);
    REQUIRE(memory() == residency.memory_used());
    if (!may_pass_limit) REQUIRE(residency.memory_used() <= options.memory_limit);
    REQUIRE(loading.size() == residency.in_flight());
    REQUIRE(loading.size() <= options.max_in_flight);
    REQUIRE(refusal(residency.validate()) == "accepted");
    std::string levels;
    for (const auto& request : delta.loads) levels += std::to_string(request.level);
    return levels;
  }

  void finish(lodkit::AssetRequest request, bool succeeded = true) { MeshStore::finish(residency, request, succeeded); }
  [[nodiscard]] lodkit::AssetRequest first_load() const { return loading.begin()->second.request; }

  void run(int frames, const auto& outcome) {
    for (; frames > 0; --frames) {
      update();
      run_loads(residency, outcome);
    }
  }

  /// Until there is nothing more to load.
  void finish_loading() {
    for (int frames = 0; !update().empty() || !loading.empty(); ++frames) {
      REQUIRE(frames < 1000);
      run_loads(residency, taking(1));
    }
    REQUIRE(residency.memory_used() <= options.memory_limit);
    may_pass_limit = false;
  }
};

}  // namespace testing
