#include <array>
#include <vector>

#include <lodkit/lodkit.hpp>

struct Opaque {
  float east, north, up;
};

void misuse(const lodkit::RangeLod& range, const lodkit::ScreenLod& screen, std::span<lodkit::Level> levels) {
  const auto view = lodkit::perspective(lodkit::Point<float>(), lodkit::degrees(60));
#if defined(UNREADABLE_POSITION)
  levels[0] = range.select(view, Opaque{});
#elif defined(UNREADABLE_EYE)
  levels[0] = range.select(lodkit::perspective(Opaque{}, lodkit::degrees(60)), view.eye);
#elif defined(UNREADABLE_BATCH)
  lodkit::select_all(range, view, std::vector<Opaque>(), levels);
#elif defined(INTEGER_VECTOR)
  levels[0] = range.select(view, std::array<int, 3>());
#elif defined(TWO_COMPONENTS)
  levels[0] = range.select(view, std::array<float, 2>());
#elif defined(SCREEN_WITHOUT_RADIUS)
  levels[0] = screen.select(view, view.eye);
#elif defined(SCREEN_BATCH_WITHOUT_RADIUS)
  lodkit::select_all(screen, view, std::vector{view.eye}, levels);
#endif
}
