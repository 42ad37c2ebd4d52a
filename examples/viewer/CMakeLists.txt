find_package(meshoptimizer REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(viewer_packages REQUIRED IMPORTED_TARGET GLOBAL sdl2 imgui tinygltf stb)

# Debian keeps ImGui's back ends among its documentation.
find_path(IMGUI_BACKENDS imgui_impl_sdl.cpp PATHS /usr/share/doc/libimgui-dev/examples/backends REQUIRED)
add_library(imgui_backends STATIC ${IMGUI_BACKENDS}/imgui_impl_opengl3.cpp ${IMGUI_BACKENDS}/imgui_impl_sdl.cpp)
target_include_directories(imgui_backends SYSTEM PUBLIC ${viewer_packages_imgui_INCLUDEDIR}/backends)
target_link_libraries(imgui_backends PUBLIC PkgConfig::viewer_packages ${CMAKE_DL_LIBS})
set_target_properties(imgui_backends PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(viewer_parts STATIC camera.cpp gl.cpp gltf.cpp gltf_accessor.cpp gltf_mesh.cpp gltf_scene.cpp
                                ground_cover.cpp ground_grid.cpp ground_lod.cpp horizon.cpp landscape.cpp lod.cpp
                                picture.cpp renderer.cpp shapes.cpp simplify.cpp terrain.cpp viewer.cpp window.cpp)
target_include_directories(viewer_parts PUBLIC ..)
target_link_libraries(viewer_parts PUBLIC lodkit_strict glm::glm nlohmann_json::nlohmann_json OpenGL::OpenGL
                                          PkgConfig::viewer_packages PRIVATE meshoptimizer::meshoptimizer)

add_executable(viewer interactive.cpp main.cpp panel.cpp pilot.cpp)
target_link_libraries(viewer PRIVATE viewer_parts imgui_backends CLI11::CLI11)
