#include <lodkit/lodfi.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

struct Record {
  std::uint64_t id;
  lodkit::Lodfi lodfi;
  Vec3 position;
};

/// The four steps, one object at a time.
[[gnu::noinline]] void plain_lodfi(const std::vector<Record>& records, float detail, std::uint8_t* __restrict loads) {
  for (const auto& [id, lodfi, position] : records) {
    bool load = lodfi.upper <= 0 || detail > lodfi.upper;
    if (!load && detail >= lodfi.lower) {
      const float draw = lodfi.lower + (lodfi.upper - lodfi.lower) * lodkit::lodfi_roll(id, 7).share();
      load = detail >= std::min(draw, lodfi.upper);
    }
    *loads++ = load;
  }
}

void lodfi(std::size_t count) {
  testing::Random random(settings.seed);
  std::vector<Record> records(count);
  for (Record& record : records) {
    const float lower = random.between(0, 0.7);
    record = {random.below(SIZE_MAX), random.chance(0.3) ? lodkit::Lodfi() : lodkit::Lodfi{lower, lower + 0.3f}, {}};
  }
  const auto object_of = [](const Record& record) { return lodkit::LodfiObject{record.id, record.lodfi}; };
  const auto slider = [](int frame) { return 0.6f + 0.01f * static_cast<float>(std::abs(frame % 40 - 20) - 10); };
  const lodkit::LodfiIndex index(records, 7, object_of);
  std::vector<std::uint8_t> ours(count), theirs(count), indexed(count);
  for (const std::uint32_t i : index.loaded_at(slider(1))) indexed[i] = 1;
  const auto move_slider = [&](int frame) {
    const auto [unload, load] = index.between(slider(frame + 39), slider(frame));
    for (const std::uint32_t i : load) indexed[i] = 1;
    for (const std::uint32_t i : unload) indexed[i] = 0;
  };
  const auto times = race(Round::for_items(count, 50),
                          {[&](int frame) { lodkit::should_load_all(records, slider(frame), 7, ours, object_of); },
                           [&](int frame) { plain_lodfi(records, slider(frame), theirs.data()); }, move_slider},
                          [&] { return ours == theirs && indexed == theirs; });
  report(sized("should_load_all", count), times[0].mean, "plain loop", times[1].mean, 2);
  report(sized("LodfiIndex slider move", count), times[2].mean, "plain loop", times[1].mean, no_slower);

  const auto one_by_one = [&](int frame) {
    const float detail = slider(frame);
    std::uint8_t* load = ours.data();
    for (const Record& record : records) *load++ = should_load(record.lodfi, detail, lodkit::lodfi_roll(record.id, 7));
  };
  compare(
      {sized("should_load on each", count), "plain loop"}, Round::for_items(count, 20), one_by_one,
      [&](int frame) { plain_lodfi(records, slider(frame), theirs.data()); }, [&] { return ours == theirs; });
  time_alone(sized("making a LodfiIndex", count), Round::for_items(count * 50, 1),
             [&](int /*frame*/) { benchmark::DoNotOptimize(lodkit::LodfiIndex(records, 7, object_of)); });
}

const bool registered = at_two_sizes("lodfi", lodfi, 1'000'000);

}  // namespace
}  // namespace bench
