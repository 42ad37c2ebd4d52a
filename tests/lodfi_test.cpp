#include "support/testing.hpp"

#include <lodkit/lodfi.hpp>

#include "support/csv.hpp"
#include "support/threads.hpp"

namespace lodfi_test {

using namespace lodkit;
using namespace testing;

static_assert(should_load({0.3f, 0.6f}, 0.7f, lodfi_roll(1, 2)) && !should_load({0.3f, 0.6f}, 0.25f, lodfi_roll(1, 2)));
static_assert(classify({}) == LodfiClass::global && validate({}, {}).empty());
static_assert(!std::is_convertible_v<float, LodfiRoll> && !std::is_convertible_v<LodfiRoll, float>);

namespace {

bool model_loads(Lodfi lodfi, float detail, LodfiRoll roll) {
  const float lower = std::isnan(lodfi.lower) ? -1 : lodfi.lower, upper = std::isnan(lodfi.upper) ? -1 : lodfi.upper;
  detail = std::isnan(detail) ? 1 : std::clamp(detail, 0.2f, 1.0f);
  if (upper <= 0 || detail > upper) return true;
  if (detail < lower) return false;
  const volatile float step = (upper - lower) * roll.share();
  return !(detail < std::min(lower + step, upper));
}

std::vector<LodfiObject> random_objects(std::size_t count) {
  Random random(1);
  const auto bound = [&] {
    return random.chance(0.5) ? random.between(0, 1)
                              : random.one_of({-1.0f, 0.0f, 0.5f, 1.0f, 6.0f, not_a_number, inf, -inf});
  };
  std::vector<LodfiObject> objects(count);
  for (LodfiObject& object : objects) object = {random.below(SIZE_MAX), {bound(), bound()}};
  return objects;
}

/// Pearson's statistic over 64 bins: about 63, and very rarely above 120.
double unevenness(const auto& roll_of) {
  std::array<double, 64> bins{};
  for (std::uint64_t i = 0; i < 6400; ++i) ++bins[static_cast<std::size_t>(roll_of(i).share() * 64)];
  double sum = 0;
  for (const double count : bins) sum += (count - 100) * (count - 100) / 100;
  return sum;
}

}  // namespace

TEST_CASE("the roll never changes") {
  const auto bits_of = [](std::uint64_t id, std::uint64_t seed) {
    return static_cast<int>(lodfi_roll(id, seed).share() * 0x1p23f);
  };
  CHECK(bits_of(0x0, 0x0) == 3666201);
  CHECK(bits_of(0x1, 0x0) == 4624200);
  CHECK(bits_of(0x0, 0x1) == 1455202);
  CHECK(bits_of(0x8000000000000000, 0x2a) == 1100264);
  CHECK(bits_of(0x123456789abcdef, 0xfedcba9876543210) == 6795142);
  CHECK(bits_of(0xffffffffffffffff, 0xffffffffffffffff) == 4770846);
}

TEST_CASE("the roll is uniform over sequential ids, high bits and seeds") {
  for (int shift = 0; shift <= 51; ++shift) {
    CHECK(unevenness([&](std::uint64_t i) { return lodfi_roll(i << shift, 0); }) < 120);
    CHECK(unevenness([&](std::uint64_t i) { return lodfi_roll(77, i << shift); }) < 120);
  }
  CHECK(unevenness([](std::uint64_t i) { return lodfi_roll(i << 32 | i, i); }) < 120);
}

TEST_CASE("loading follows the four steps, and starts where appears_at says") {
  for (const auto& [id, lodfi] : random_objects(3000)) {
    const LodfiRoll roll = lodfi_roll(id, 5);
    const float start = appears_at(lodfi, roll);
    for (const float detail : {-1.0f, 0.2f, 0.5f, 1.0f, 7.0f, not_a_number, start, std::nextafter(start, 0.0f)}) {
      REQUIRE(should_load(lodfi, detail, roll) == model_loads(lodfi, detail, roll));
      REQUIRE(should_load(lodfi, detail, roll) == (lodkit::detail::slider_position(detail) >= start));
    }
  }
  CHECK(should_load({0.35f, 0.35f}, 0.35f, lodfi_roll(0, 0)));
  CHECK_FALSE(should_load({0.5f, inf}, 1, lodfi_roll(0, 0)));
}

TEST_CASE("the batch call matches should_load on every path and through an executor") {
  const std::vector<LodfiObject> objects = random_objects(70'001);
  Threads threads;
  for (const float detail : {0.0f, 0.5f, 0.77f, not_a_number}) {
    std::vector<std::uint8_t> expected, loads(objects.size(), 9);
    for (const auto& [id, lodfi] : objects) expected.push_back(should_load(lodfi, detail, lodfi_roll(id, 5)));
    for (const VectorPath path : vector_paths()) {
      should_load_all(objects, detail, 5, loads, {.executor = threads, .widest_path = path});
      REQUIRE((loads == expected));
    }
  }
  std::vector<std::uint8_t> loads(2, 9);
  CHECK(trips([&] { should_load_all(objects, 1, 5, loads); }));
  should_load_all(std::array{0.3f, 0.9f}, 0.5f, 5, loads, [](float at) { return LodfiObject{1, {at, at}}; });
  CHECK(loads == std::vector<std::uint8_t>{1, 0});
}

TEST_CASE("a slider move lists just what to load and unload") {
  const std::vector<LodfiObject> objects = random_objects(2000);
  const LodfiIndex index(objects, 5);
  std::vector<int> held(objects.size());
  for (const std::uint32_t i : index.loaded_at(0)) ++held[i];
  float from = 0;
  for (const float to : {0.5f, 0.5f, 0.51f, 9.0f, 0.3f, not_a_number, 0.2f}) {
    const auto [unload, load] = index.between(std::exchange(from, to), to);
    for (const std::uint32_t i : load) ++held[i];
    for (const std::uint32_t i : unload) --held[i];
    for (std::size_t i = 0; i < objects.size(); ++i) {
      REQUIRE(held[i] == (should_load(objects[i].lodfi, to, lodfi_roll(objects[i].id, 5)) ? 1 : 0));
    }
  }
}

TEST_CASE("each class means something to an engine") {
  const LodfiContext all{.blocks_path = true, .multiplayer = true, .server = true};
  CHECK(classify({0, not_a_number}, all) == LodfiClass::global);
  CHECK(classify({-1, 0}, all) == LodfiClass::local_plain);
  CHECK(classify({0, 0.5f}, all) == LodfiClass::local);
  for (const LodfiContext context : {LodfiContext{false, true, true}, {true, false, true}, {true, true, false}}) {
    CHECK(classify({0, 0}, context) == LodfiClass::local);
  }
  const auto meaning = [](LodfiClass kind) {
    return std::array{is_saved(kind), is_networked(kind), is_seen_by_ai(kind), is_loaded_without_screen(kind)};
  };
  CHECK(meaning(LodfiClass::global) == std::array{true, true, true, true});
  CHECK(meaning(LodfiClass::local_plain) == std::array{false, false, false, true});
  CHECK(meaning(LodfiClass::local) == std::array{false, false, false, false});
}

TEST_CASE("the authoring check finds each mistake") {
  using Faults = std::vector<LodfiFault>;
  const auto faults = [](Lodfi lodfi, LodfiRole role) {
    const LodfiFaults found = validate(lodfi, role);
    return Faults(found.begin(), found.end());
  };
  const LodfiRole wall{.blocks_path = true}, door{.blocks_path = true, .interactive = true};
  CHECK(faults({0, 0}, wall).empty());
  CHECK(faults({}, door).empty());
  CHECK(faults({0.2f, 1}, {}).empty());
  CHECK(faults({}, wall) == Faults{LodfiFault::blocking_scenery_is_global});
  CHECK(faults({0, 0}, door) == Faults{LodfiFault::interactive_is_not_global});
  CHECK(faults({7, 6}, wall) ==
        Faults{LodfiFault::blocking_scenery_is_optional, LodfiFault::lower_above_upper, LodfiFault::past_the_slider});
  CHECK(faults({not_a_number, 0}, {}) == Faults{LodfiFault::not_a_number});
  CHECK(std::string(describe(LodfiFault::blocking_scenery_is_optional)).find("worlds can differ") != std::string::npos);
}

TEST_CASE("Dungeon Siege's own pairs load at the expected rate at every slider position") {
  const auto path = real_data("lodfi_pairs.csv");
  if (!path) return;
  const auto rows = read_rows(*path);
  REQUIRE(rows.size() == 138);
  std::vector<LodfiObject> objects(10'000);
  std::vector<std::uint8_t> loads(objects.size());
  for (const auto& row : rows) {
    const float lower = std::stof(row[0]), upper = std::stof(row[1]);
    for (std::size_t id = 0; id < objects.size(); ++id) objects[id] = {id, {lower, upper}};
    for (int percent = 20; percent <= 100; ++percent) {
      const float detail = static_cast<float>(percent) / 100;
      const float rate = upper <= 0 || detail >= upper ? 1 : detail <= lower ? 0 : (detail - lower) / (upper - lower);
      should_load_all(objects, detail, 3, loads);
      const auto loaded = static_cast<float>(std::count(loads.begin(), loads.end(), 1));
      REQUIRE(loaded / 10'000 == Approx(rate).margin(rate == 0 || rate == 1 ? 0 : 0.015));
    }
  }
}

}  // namespace lodfi_test
