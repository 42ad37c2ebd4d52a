// Each case includes only its own feature's header, since the compiler runs once for each.

#include <array>
#include <vector>

#include <lodkit/range.hpp>
#include <lodkit/screen.hpp>

#ifdef FEATURE
#include FEATURE
#endif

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
#elif defined(TRACKER_HANDLE_IN_RESIDENCY)
  lodkit::Residency<int> residency;
  residency.want(lodkit::Handle(), 0);
#elif defined(TRACKER_HANDLE_IN_FADER)
  lodkit::Fader<lodkit::Point<float>, int> lights;
  lights.remove(lodkit::Handle());
#elif defined(URGENCY_AS_LEVEL)
  lodkit::Residency<int> residency;
  residency.want(lodkit::ResidencyHandle(), 0.7f);
#elif defined(DISTANCE_AS_FORCED_LEVEL)
  lodkit::Tracker<lodkit::Point<float>, int> tracker;
  tracker.force({}, 0.7f);
#elif defined(DISTANCE_AS_PREVIOUS_LEVEL)
  levels[0] = range.level_at(1, 0.7f);
#elif defined(LIST_OF_TEMPORARY_INDEX)
  lodkit::LodfiIndex(std::vector<lodkit::LodfiObject>(), 7).loaded_at(1);
#elif defined(LIST_OF_TEMPORARY_TRACKER)
  lodkit::Tracker<lodkit::Point<float>, int>().update(view);
#elif defined(LIST_OF_TEMPORARY_RESULT)
  lodkit::MapStreamer<lodkit::Point<float> >::make({})->update(view);
#elif defined(SLICE_OF_TEMPORARY)
  levels[0] = lodkit::Tick::Slice().of(std::vector<lodkit::Level>(1))[0];
#elif defined(TEMPORARY_OCCLUSION_TEST)
  const lodkit::Pass pass{.occludes = [](lodkit::Point<double>, lodkit::Point<double>) { return true; }};
#endif
}
