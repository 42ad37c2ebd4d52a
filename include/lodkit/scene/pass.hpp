#pragma once

#include <type_traits>

#include "../frustum.hpp"

namespace lodkit {

/// Refers to the engine's test of whether a box is wholly hidden: a function, or any callable, as
/// `bool(Point<double> low, Point<double> high)`. That must outlive the update, so a temporary does not compile.
class OcclusionTest {
 public:
  OcclusionTest() = default;

  template <class Test, class = std::enable_if_t<std::is_invocable_r_v<bool, Test&, Point<double>, Point<double>>>>
  OcclusionTest(Test& test) : call_(&call<Test>) {
    if constexpr (std::is_function_v<Test>) {
      target_.function = reinterpret_cast<void (*)()>(&test);
    } else {
      target_.object = &test;
    }
  }

  explicit operator bool() const { return call_ != nullptr; }
  [[nodiscard]] bool hides(const Point<double>& low, const Point<double>& high) const {
    return call_(target_, low, high);
  }

 private:
  union Target {
    const void* object;
    void (*function)();
  };

  template <class Test>
  static bool call(Target target, const Point<double>& low, const Point<double>& high) {
    if constexpr (std::is_function_v<Test>) {
      return reinterpret_cast<Test*>(target.function)(low, high);
    } else {
      return (*static_cast<Test*>(const_cast<void*>(target.object)))(Point<double>(low), Point<double>(high));
    }
  }

  Target target_{};
  bool (*call_)(Target, const Point<double>&, const Point<double>&) = nullptr;
};

/// One list of draws that a renderer wants: a camera's, a shadow cascade's or a reflection's.
struct Pass {
  Frustum frustum{};
  int coarser = 0;           ///< It draws each object this many levels further down. A negative one counts as 0.
  OcclusionTest occludes{};  ///< It leaves out the objects of each box for which this says true.
};

namespace detail {

/// Calls `visit(const Pass&)` for a Pass or a Frustum, or for each in a list of either.
template <class Passes>
void for_each_pass_of(const Passes& passes, const auto& visit) {
  if constexpr (std::is_same_v<Passes, Pass>) {
    visit(passes);
  } else if constexpr (std::is_convertible_v<const Passes&, const Frustum&>) {
    visit(Pass{passes});
  } else {
    for (const auto& pass : passes) for_each_pass_of(pass, visit);
  }
}

}  // namespace detail
}  // namespace lodkit
