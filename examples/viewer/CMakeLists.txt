find_package(meshoptimizer REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
pkg_check_modules(viewer_packages REQUIRED IMPORTED_TARGET GLOBAL sdl2 imgui tinygltf stb)

# The back end for SDL is imgui_impl_sdl2 from ImGui 1.89.3 on, and imgui_impl_sdl before.
file(GLOB sdl_backend ${IMGUI_BACKENDS}/imgui_impl_sdl.cpp ${IMGUI_BACKENDS}/imgui_impl_sdl2.cpp)
add_library(imgui_backends STATIC ${IMGUI_BACKENDS}/imgui_impl_opengl3.cpp ${sdl_backend})
target_include_directories(imgui_backends SYSTEM PUBLIC ${viewer_packages_imgui_INCLUDEDIR}/backends ${IMGUI_BACKENDS})
target_link_libraries(imgui_backends PUBLIC PkgConfig::viewer_packages ${CMAKE_DL_LIBS})
set_target_properties(imgui_backends PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(viewer_parts STATIC camera.cpp gl.cpp gltf.cpp gltf_accessor.cpp gltf_mesh.cpp gltf_scene.cpp
                                gltf_extensions.cpp gltf_instances.cpp gltf_skin.cpp gltf_transform.cpp
                                ground_cover.cpp ground_grid.cpp ground_lod.cpp horizon.cpp landscape.cpp lod.cpp
                                picture.cpp renderer.cpp shapes.cpp simplify.cpp terrain.cpp viewer.cpp window.cpp)
target_include_directories(viewer_parts PUBLIC ..)
target_link_libraries(viewer_parts PUBLIC lodkit_strict glm::glm nlohmann_json::nlohmann_json OpenGL::OpenGL
                                          PkgConfig::viewer_packages PRIVATE meshoptimizer::meshoptimizer)
lodkit_join_sources(viewer_parts)

add_executable(viewer interactive.cpp main.cpp panel.cpp pilot.cpp)
target_link_libraries(viewer PRIVATE viewer_parts imgui_backends CLI11::CLI11)
