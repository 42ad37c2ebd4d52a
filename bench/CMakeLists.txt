FetchContent_MakeAvailable(benchmark CLI11 glm)
find_package(Threads REQUIRED)
include(../examples/flyover/Maps.cmake)

add_library(bench_runner OBJECT main.cpp race.cpp)
target_include_directories(bench_runner PUBLIC . ../tests)
target_link_libraries(bench_runner PUBLIC flyover_maps benchmark::benchmark CLI11::CLI11 glm::glm Threads::Threads)

add_library(bench_scene OBJECT scene/replay.cpp scene/sides.cpp scene_props.cpp scene_game.cpp scene_stalls.cpp
                               scene_untuned.cpp scene_types.cpp)
target_link_libraries(bench_scene PUBLIC bench_runner)

# Scene's rows alone, which are much quicker to build.
add_executable(lodkit_bench_scene EXCLUDE_FROM_ALL)
target_link_libraries(lodkit_bench_scene PRIVATE bench_runner bench_scene)

add_executable(lodkit_bench include_time.cpp selection.cpp selection_wide.cpp tracker.cpp tracker_wide.cpp lodfi.cpp
                            switch_node.cpp effects.cpp world.cpp world_stages.cpp bubble.cpp proximity.cpp serving.cpp
                            stream_server.cpp budget.cpp residency.cpp culling.cpp single_calls.cpp tiles.cpp cells.cpp
                            map_files.cpp)
target_link_libraries(lodkit_bench PRIVATE bench_runner bench_scene)
set_source_files_properties(include_time.cpp PROPERTIES COMPILE_DEFINITIONS
                            "COMPILER=\"${CMAKE_CXX_COMPILER}\";INCLUDE_DIR=\"${PROJECT_SOURCE_DIR}/include\"")

find_package(OpenSceneGraph QUIET)
if(OPENSCENEGRAPH_FOUND)
  target_sources(lodkit_bench PRIVATE selection_osg.cpp)
  target_include_directories(lodkit_bench SYSTEM PRIVATE ${OPENSCENEGRAPH_INCLUDE_DIRS})
  target_link_libraries(lodkit_bench PRIVATE ${OPENSCENEGRAPH_LIBRARIES})
else()
  message(NOTICE "OpenSceneGraph is not installed, so its benchmark rows are left out")
endif()

find_package(Bullet QUIET)
if(BULLET_FOUND)
  target_sources(bench_scene PRIVATE scene_bullet.cpp)
  target_include_directories(bench_scene SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(bench_scene PUBLIC ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
  # GCC warns in Bullet's own header, where a switch has no default.
  set_source_files_properties(scene_bullet.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
else()
  message(NOTICE "Bullet is not installed, so its benchmark row is left out")
endif()
