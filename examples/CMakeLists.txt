FetchContent_MakeAvailable(CLI11 glm nlohmann_json)

add_library(canvas STATIC common/canvas.cpp common/plot.cpp)
target_include_directories(canvas PUBLIC .)
target_link_libraries(canvas PUBLIC lodkit_strict glm::glm)
lodkit_use_stb(canvas)

include(flyover/Maps.cmake)

add_library(flyover_parts STATIC flyover/app.cpp flyover/flight.cpp flyover/picture.cpp
                                 flyover/report.cpp flyover/simulation.cpp flyover/engine.cpp
                                 flyover/plain_pass.cpp flyover/validation.cpp flyover/validation_report.cpp
                                 flyover/map_canvas.cpp)
target_link_libraries(flyover_parts PUBLIC canvas flyover_maps nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
lodkit_join_sources(flyover_parts)

add_executable(flyover flyover/main.cpp)
target_link_libraries(flyover PRIVATE flyover_parts)

add_executable(game_loop game_loop/main.cpp)
target_link_libraries(game_loop PRIVATE lodkit_strict)

add_executable(street street/main.cpp)
target_link_libraries(street PRIVATE canvas)

add_executable(bubble_walk bubble_walk/main.cpp)
target_link_libraries(bubble_walk PRIVATE canvas)

if(LODKIT_BUILD_STARMAP)
  add_subdirectory(starmap)
endif()

if(LODKIT_BUILD_VIEWER)
  add_subdirectory(viewer)
endif()

add_custom_target(demo COMMAND flyover WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} USES_TERMINAL)
