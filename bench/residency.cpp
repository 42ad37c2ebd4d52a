#include <lodkit/residency.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

/// A thousandth of the objects want another level on each frame, and loads end on the next.
template <bool ShortOfMemory>
void streaming(std::size_t count) {
  const std::size_t model_count = count / 10;
  testing::Random random(settings.seed);
  std::vector<std::pair<std::size_t, lodkit::Level>> wishes(1 << 18);
  for (auto& wish : wishes) wish = {random.below(count), static_cast<lodkit::Level>(random.below(4))};
  const auto wishes_on = [&](int frame) {
    const std::size_t each = 1 + count / 1000;
    return std::span(wishes).subspan(static_cast<std::size_t>(frame) * each % (wishes.size() - each), each);
  };

  auto residency = *lodkit::Residency<std::size_t>::make({.max_in_flight = count});
  if (ShortOfMemory) residency.set_memory_limit(200 * model_count);
  std::vector<lodkit::ModelId> models;
  std::vector<lodkit::ResidencyHandle> handles;
  std::vector<lodkit::Level> ours(count), theirs(count), wanted(count, 3);
  while (models.size() < model_count) models.push_back(*residency.add_model({1000, 300, 100, 10}));
  while (handles.size() < count) {
    handles.push_back(residency.add(handles.size(), models[handles.size() % model_count]));
    residency.want(handles.back(), 3);
  }
  const auto stream = [&](int frame) {
    for (const auto& [object, level] : wishes_on(frame)) residency.want(handles[object], level);
    const auto delta = residency.update();
    for (const auto& change : delta.changes) ours[change.entity] = change.to;
    for (const lodkit::AssetRequest& load : delta.loads) residency.complete(load);
  };

  std::vector<unsigned> resident(model_count), requested(model_count);
  const auto check_each = [&](int frame) {
    for (const auto& [object, level] : wishes_on(frame)) wanted[object] = level;
    for (std::size_t i = 0, model = 0; i < count; ++i, model = model + 1 == model_count ? 0 : model + 1) {
      requested[model] |= 1U << wanted[i];
      theirs[i] = lodkit::no_level;
      for (int away = 0; away < 4 && theirs[i] == lodkit::no_level; ++away) {
        if ((resident[model] >> (wanted[i] + away) & 1) != 0) {
          theirs[i] = static_cast<lodkit::Level>(wanted[i] + away);
        } else if (wanted[i] >= away && (resident[model] >> (wanted[i] - away) & 1) != 0) {
          theirs[i] = static_cast<lodkit::Level>(wanted[i] - away);
        }
      }
    }
    resident = requested;
  };
  // The baseline keeps no limit.
  compare({sized(ShortOfMemory ? "Residency, short of memory" : "Residency", count), "checking each"},
          Round::for_items(count, 100), stream, check_each, [&] { return ShortOfMemory || ours == theirs; });
}

/// A hundred objects change their wants, short of memory, among many models that nothing uses.
void among_idle_models() {
  struct Hundred {
    lodkit::Residency<std::uint32_t> residency = *lodkit::Residency<std::uint32_t>::make({.memory_limit = 20'000});
    std::vector<lodkit::ResidencyHandle> handles;

    explicit Hundred(std::size_t model_count) {
      for (std::size_t i = 0; i < model_count; ++i) {
        const lodkit::ModelId model = *residency.add_model({1000, 300, 100, 10});
        if (i % (model_count / 100) == 0) handles.push_back(residency.add(0, model));
      }
    }

    void operator()(int frame) {
      const auto turn = static_cast<std::size_t>(frame);
      residency.want(handles[turn % handles.size()], (turn + turn / handles.size()) % 4);
      for (const lodkit::AssetRequest& load : residency.update().loads) residency.complete(load);
    }
  };
  Hundred many(std::max<std::size_t>(1000, scaled(10'000) * 100)), few(1000);
  compare({"Residency, 100 objects among a million models", "among a thousand"}, {.laps = 200, .frames_a_lap = 20},
          std::ref(many), std::ref(few), [&] { return many.residency.memory_used() == few.residency.memory_used(); });
}

void memory() {
  lodkit::Residency<std::uint32_t> residency;
  const lodkit::ModelId model = *residency.add_model({1000, 10});
  for (std::uint32_t i = 0; i < scaled(200'000); ++i) residency.want(residency.add(i, model), i % 2);
  for (int frame = 0; frame < 3; ++frame) {
    for (const lodkit::AssetRequest& load : residency.update().loads) residency.complete(load);
  }
  report_limit("Residency, memory an object",
               static_cast<double>(residency.counters().bytes) / static_cast<double>(residency.size()), "B", 48);
}

const bool registered = workload("residency/idle", among_idle_models) && workload("residency/memory", memory) &&
                        at_two_sizes("residency/ample", streaming<false>, 1'000'000) &&
                        at_two_sizes("residency/short", streaming<true>, 100'000);

}  // namespace
}  // namespace bench
