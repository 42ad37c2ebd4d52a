#include "panel.hpp"

#include <algorithm>
#include <cstdio>

#include <imgui.h>
#include <imgui_impl_opengl3.h>
#if __has_include(<imgui_impl_sdl2.h>)
#include <imgui_impl_sdl2.h>
#else
#include <imgui_impl_sdl.h>
#endif

#include "pilot.hpp"

namespace viewer {
namespace {

constexpr float width = 330;

/// At its right end there is no limit.
void limit_slider(const char* label, double& limit, double least, double most, const char* format) {
  double value = std::min(limit, most);
  if (ImGui::SliderScalar(
          label, ImGuiDataType_Double, &value, &least, &most, value < most ? format : "none",
          ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat))
    limit = value < most ? value : unlimited;
}

void edit(Settings& settings) {
  ImGui::SliderFloat("detail", &settings.detail, 0.1f, 4, "%.2f",
                     ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
  limit_slider("triangle limit", settings.triangle_limit, 1e4, 2e7, "%.0f");
  limit_slider("memory limit", settings.megabyte_limit, 1, 64, "%.2f MB");
  ImGui::SliderFloat("load delay", &settings.load_delay, 0, 5, "%.2f s", ImGuiSliderFlags_AlwaysClamp);
  ImGui::SliderFloat("colour by level", &settings.coloured_share, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp);
  ImGui::SliderInt("coarser shadows", &settings.coarser_shadows, 0, most_coarser_shadows, "%d",
                   ImGuiSliderFlags_AlwaysClamp);
  ImGui::Checkbox("hills hide what is behind them", &settings.occludes);
  ImGui::Checkbox("fades", &settings.fades);
  ImGui::SameLine();
  ImGui::Checkbox("freeze the camera's culling", &settings.is_frozen);
}

}  // namespace

Panel::Panel(const Window& window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetStyle().WindowRounding = 6;
  ImGui_ImplSDL2_InitForOpenGL(window.handle(), SDL_GL_GetCurrentContext());
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Panel::~Panel() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
}

bool Panel::take(const SDL_Event& event) {
  ImGui_ImplSDL2_ProcessEvent(&event);
  return event.type >= SDL_MOUSEMOTION && event.type <= SDL_MOUSEWHEEL && ImGui::GetIO().WantCaptureMouse;
}

bool Panel::has_keyboard() const { return ImGui::GetIO().WantTextInput; }

void Panel::Plot::draw(const char* format, double latest) {
  std::rotate(values.begin(), values.begin() + 1, values.end());
  values.back() = static_cast<float>(latest);
  char caption[64];
  std::snprintf(caption, sizeof caption, format, latest);
  const float top = 1.5f * *std::max_element(values.begin(), values.end());
  ImGui::PlotLines("", values.data(), static_cast<int>(values.size()), 0, caption, 0, top, {width - 16, 48});
}

void Panel::draw(Viewer& viewer, std::size_t triangles, const std::string& picked) {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplSDL2_NewFrame();
  ImGui::NewFrame();
  ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
  ImGui::SetNextWindowSize({width, 0});
  if (ImGui::Begin("lodkit", nullptr, ImGuiWindowFlags_NoResize)) {
    ImGui::PushItemWidth(width * 0.58f);
    edit(viewer.settings);
    ImGui::PopItemWidth();
    const Decision& decision = viewer.decision;
    triangles_.draw("%.0f triangles", static_cast<double>(triangles));
    memory_.draw("%.2f MB of meshes", decision.megabytes);
    time_.draw("%.3f ms in lodkit", decision.milliseconds);
    ImGui::Text("%.0f frames/s, %zu loading, %zu missing", 1.0 / ImGui::GetIO().DeltaTime, decision.loading,
                decision.missing);
    ImGui::Text("%zu objects, %zu of %zu boxes hidden", decision.camera.objects, decision.hidden_boxes,
                decision.tested_boxes);
    ImGui::Separator();
    ImGui::TextWrapped("%s", picked.empty() ? controls_help : picked.c_str());
  }
  ImGui::End();
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace viewer
