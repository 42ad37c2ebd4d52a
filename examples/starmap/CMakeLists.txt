find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_executable(starmap connection.cpp galaxy.cpp hub.cpp main.cpp server.cpp)
target_include_directories(starmap PRIVATE ..)
target_compile_definitions(starmap PRIVATE WEB_DIR="${CMAKE_CURRENT_SOURCE_DIR}/web")
target_link_libraries(starmap PRIVATE lodkit_strict Boost::headers CLI11::CLI11 glm::glm nlohmann_json::nlohmann_json
                                      Threads::Threads)
lodkit_join_sources(starmap)
