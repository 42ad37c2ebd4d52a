#include "scene/sides.hpp"

// Edits that must not stall a frame. Each row gives Scene's worst frame while the camera looks round the open square,
// as a multiple of the baseline's ordinary frame with no edits.

namespace bench {
namespace {

constexpr int last_frame = frame_count - 1;
constexpr std::size_t model_count = 3000;
constexpr double most_baseline_frames = 10;

/// Where the objects are added. Moving them all into place is not timed, and nor is the first frame after it.
enum class Start { in_place, at_origin, at_origin_for_a_frame };

/// A game that plans a frame's edits, which is not timed, and then makes them. It keeps its own record of the objects,
/// so that what the scene draws can be checked.
class Editor {
 public:
  Field field;  ///< With every object that there has been.
  SceneSide side;
  Dice dice{settings.seed + 2};
  Shot shot{{}, field_of_view};

  Editor(const Field& initial, Start start)
      : field(initial),
        side(start == Start::in_place ? initial : at_origin(initial),
             {.options = {.max_in_flight = 64}, .is_streamed = true, .capacity = scaled(1'400'000)}),
        is_shown_(initial.objects.size(), true) {
    if (start == Start::at_origin_for_a_frame) side.draw(Shot({open_side / 2, 2, open_side / 2}, 0, 1));
    if (start != Start::in_place) side.scene.move(side.handles, field.objects, &Placed::at);
  }

  Vec3 anywhere(Vec3 corner = {}, float width = open_side) {
    return {corner.x + dice.between(0, width), dice.between(0, 30), corner.z + dice.between(0, width)};
  }

  std::uint32_t any_object() {
    std::uint32_t id = dice.below(field.objects.size());
    while (!is_shown_[id]) id = dice.below(field.objects.size());
    return id;
  }

  void add(Vec3 at) {
    added_.push_back(static_cast<std::uint32_t>(field.objects.size()));
    field.objects.push_back({at, dice.between(0.5f, 1.5f), dice.skewed_below(model_count)});
    side.handles.emplace_back();
    is_shown_.push_back(true);
  }

  void remove(std::uint32_t id) {
    removed_.push_back(side.handles[id]);
    is_shown_[id] = false;
  }

  void move(std::uint32_t id, Vec3 to) {
    moved_.emplace_back(side.handles[id], to);
    field.objects[id].at = to;
  }

  void set_occluded(std::uint32_t id, bool is_occluded) {
    occluded_.emplace_back(side.handles[id], is_occluded);
    is_shown_[id] = !is_occluded;
  }

  void run_frame() {
    for (const lodkit::SceneHandle handle : removed_) side.scene.remove(handle);
    for (const std::uint32_t id : added_) side.handles[id] = side.add(id, field.objects[id]);
    for (const auto& [handle, to] : moved_) side.scene.move(handle, to);
    for (const auto& [handle, is_occluded] : occluded_) side.scene.set_occluded(handle, is_occluded);
    removed_.clear();
    added_.clear();
    moved_.clear();
    occluded_.clear();
    side.draw(shot);
  }

  /// Whether the scene, once its meshes have loaded, draws what a culler built from the record does.
  bool agrees_with_culler() {
    CullerSide theirs(field);
    theirs.draw(shot);
    std::vector<Drawn> expected = theirs.upload.drawn();
    std::erase_if(expected, [&](const Drawn& drawn) { return !is_shown_[drawn.id]; });
    side.settle(shot);
    return draw_alike(side.upload.drawn(), expected);
  }

 private:
  static Field at_origin(Field piled) {
    for (Placed& object : piled.objects) object.at = {};
    return piled;
  }

  std::vector<bool> is_shown_;  ///< Neither removed nor occluded.
  std::vector<lodkit::SceneHandle> removed_;
  std::vector<std::uint32_t> added_;
  std::vector<std::pair<lodkit::SceneHandle, Vec3>> moved_;
  std::vector<std::pair<lodkit::SceneHandle, bool>> occluded_;
};

/// Plans one frame's edits. Each play starts from a fresh copy.
using Plan = std::function<void(Editor&, int frame)>;

Field open_field() { return million_props(open_side, model_count); }

double ordinary_frame(const Field& field, const std::vector<Shot>& shots) {
  CullerSide side(field);
  Replay replay(last_frame);
  for (int play = 0; play < play_count(); ++play) replay.play({filming(side, shots).run});
  return replay.median();
}

void worst_frame(const std::string& name, const Field& field, const Plan& plan, Start start = Start::in_place) {
  const std::vector<Shot> shots = film(open_side, look, 1);
  Replay replay(last_frame);
  for (int play = 0; play < play_count(); ++play) {
    Editor editor(field, start);
    Plan fresh_plan = plan;
    const auto prepare = [&](int frame) {
      editor.shot = shot_on(shots, frame);
      if (frame > 0) fresh_plan(editor, frame);
    };
    replay.play({.run = [&](int /*frame*/) { editor.run_frame(); }, .prepare = prepare});
    if (play == 0) require_agreement(editor.agrees_with_culler());
  }
  report_multiple("Scene's worst, " + name, replay.timing().worst, "culler's ordinary frame",
                  ordinary_frame(field, shots), most_baseline_frames);
}

Plan churn(std::size_t removals, std::size_t additions) {
  return [=](Editor& editor, int /*frame*/) {
    for (std::size_t count = 0; removals > 0 && count < scaled(removals); ++count) editor.remove(editor.any_object());
    for (std::size_t count = 0; additions > 0 && count < scaled(additions); ++count) editor.add(editor.anywhere());
  };
}

/// On each frame one sector of the square is emptied, and the one that was emptied before it is filled.
void sectors() {
  constexpr std::size_t sectors_a_row = 32, sector_count = sectors_a_row * sectors_a_row;
  constexpr float width = open_side / sectors_a_row;
  const Field field = open_field();
  const auto place_of = [&](float along) {
    return std::min(static_cast<std::size_t>(along / width), sectors_a_row - 1);
  };
  std::vector<std::vector<std::uint32_t>> members(sector_count);
  for (std::uint32_t id = 0; id < field.objects.size(); ++id)
    members[place_of(field.objects[id].at.x) * sectors_a_row + place_of(field.objects[id].at.z)].push_back(id);

  // The stride is odd, so no sector comes up twice.
  const auto emptied_on = [&](int frame) { return static_cast<std::size_t>(frame) * 37 % sector_count; };
  worst_frame("a sector of 1,000 comes and one goes", field, [&](Editor& editor, int frame) {
    for (const std::uint32_t id : members[emptied_on(frame)]) editor.remove(id);
    const std::size_t row = emptied_on(frame - 1) / sectors_a_row, column = emptied_on(frame - 1) % sectors_a_row;
    const Vec3 corner{static_cast<float>(row) * width, 0, static_cast<float>(column) * width};
    for (std::size_t count = 0; count < scaled(1000); ++count) editor.add(editor.anywhere(corner, width));
  });
}

void from_origin() {
  const Plan no_edits = [](Editor& /*editor*/, int /*frame*/) {};
  worst_frame("added at the origin and moved", open_field(), no_edits, Start::at_origin);
  worst_frame("added at the origin, updated and moved", open_field(), no_edits, Start::at_origin_for_a_frame);
}

void teleports() {
  worst_frame("25 teleport", open_field(), [](Editor& editor, int /*frame*/) {
    for (int count = 0; count < 25; ++count) {
      const std::uint32_t id = editor.any_object();
      editor.move(id, editor.anywhere());
    }
  });
}

void parking() {
  constexpr float parked_height = -1e6f;
  const Field field = open_field();
  worst_frame("30 are parked and 30 brought back", field,
              [&, parked = std::vector<std::uint32_t>()](Editor& editor, int /*frame*/) mutable {
                for (const std::uint32_t id : parked) editor.move(id, field.objects[id].at);
                parked.resize(30);
                for (std::uint32_t& id : parked) {
                  id = editor.any_object();
                  editor.move(id, {field.objects[id].at.x, parked_height, field.objects[id].at.z});
                }
              });
}

Shot looking(Vec3 eye, int frame, std::size_t pass_count, lodkit::Angle fov) {
  constexpr double depth = 2000;
  return {eye, glm::radians(look.degrees * frame), pass_count, depth, fov};
}

/// From 0 to 1 and back, in 80 frames.
float swing(int frame) { return 1 - static_cast<float>(std::abs(frame % 80 - 40)) / 40; }

void lens() {
  worst_frame("the lens changes", open_field(), [](Editor& editor, int frame) {
    editor.shot = looking(editor.shot.eye, frame, 1, lodkit::degrees(60 - 20 * swing(frame)));
  });
}

void detail() {
  worst_frame("the detail changes", open_field(),
              [](Editor& editor, int frame) { editor.shot.detail = 0.75f + swing(frame) / 2; });
}

/// The objects that go are near the eye, so their meshes are in use.
void last_objects() {
  Field field = open_field();
  const std::size_t first_id = field.objects.size();
  for (int frame = 1; frame <= last_frame; ++frame) {
    const Vec3 eye = eye_on_circle(open_side, look.speed * frame);
    field.objects.push_back({eye, 1, static_cast<std::uint32_t>(field.models.size())});
    field.models.push_back(field.models[static_cast<std::size_t>(frame)]);
  }
  worst_frame("a model's last object goes", field, [&](Editor& editor, int frame) {
    editor.remove(static_cast<std::uint32_t>(first_id + static_cast<std::size_t>(frame) - 1));
  });
}

/// One more cascade every 30 frames, up to four, and then from the camera alone again.
void passes() {
  worst_frame("a pass is added", open_field(), [](Editor& editor, int frame) {
    editor.shot = looking(editor.shot.eye, frame, static_cast<std::size_t>(1 + frame / 30 % 5), field_of_view);
  });
}

void occlusion() {
  worst_frame("1 % in view is occluded, or no longer", open_field(),
              [occluded = std::vector<std::uint32_t>()](Editor& editor, int /*frame*/) mutable {
                for (const std::uint32_t id : occluded) editor.set_occluded(id, false);
                occluded.clear();
                for (const Drawn& drawn : editor.side.upload.drawn()) {
                  if (editor.dice.one_in(100)) occluded.push_back(drawn.id);
                }
                for (const std::uint32_t id : occluded) editor.set_occluded(id, true);
              });
}

const bool registered =
    workload("scene/stalls/churn",
             [] { worst_frame("800 go and 800 come anywhere", open_field(), churn(800, 800)); }) &&
    workload("scene/stalls/sectors", sectors) &&
    workload("scene/stalls/growth", [] { worst_frame("500 come", open_field(), churn(0, 500)); }) &&
    workload("scene/stalls/shrinking", [] { worst_frame("1,000 go", open_field(), churn(1000, 0)); }) &&
    workload("scene/stalls/origin", from_origin) && workload("scene/stalls/teleports", teleports) &&
    workload("scene/stalls/parking", parking) && workload("scene/stalls/lens", lens) &&
    workload("scene/stalls/detail", detail) && workload("scene/stalls/last_object", last_objects) &&
    workload("scene/stalls/passes", passes) && workload("scene/stalls/occlusion", occlusion);

}  // namespace
}  // namespace bench
