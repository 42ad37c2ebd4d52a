# The map reader and the generated city, which the benchmarks use too.
include_guard(GLOBAL)
FetchContent_MakeAvailable(glm pugixml)
find_package(ZLIB REQUIRED GLOBAL)

add_library(flyover_maps STATIC ${CMAKE_CURRENT_LIST_DIR}/city.cpp ${CMAKE_CURRENT_LIST_DIR}/map_set.cpp
                                ${CMAKE_CURRENT_LIST_DIR}/binary_file.cpp ${CMAKE_CURRENT_LIST_DIR}/map_reader.cpp
                                ${CMAKE_CURRENT_LIST_DIR}/xml_file.cpp)
target_include_directories(flyover_maps PUBLIC ${CMAKE_CURRENT_LIST_DIR}/..)
target_link_libraries(flyover_maps PUBLIC lodkit_strict glm::glm ZLIB::ZLIB PRIVATE pugixml::pugixml)
lodkit_join_sources(flyover_maps)
