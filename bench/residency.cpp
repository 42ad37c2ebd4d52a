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

const bool registered = at_two_sizes("residency/ample", streaming<false>, 1'000'000) &&
                        at_two_sizes("residency/short", streaming<true>, 100'000);

}  // namespace
}  // namespace bench
