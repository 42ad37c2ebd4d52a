FetchContent_MakeAvailable(Catch2 glm)
find_package(Threads REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR} ${catch2_SOURCE_DIR}/extras)
include(Catch)

add_library(test_main STATIC support/main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC lodkit_strict Catch2::Catch2 glm::glm Threads::Threads)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O0>)

# Builds <feature>_test.cpp and any further sources, and labels each of their cases with the feature.
function(lodkit_test feature)
  add_executable(${feature}_test ${feature}_test.cpp ${ARGN})
  target_link_libraries(${feature}_test PRIVATE test_main)
  catch_discover_tests(${feature}_test TEST_PREFIX "${feature}: "
                       PROPERTIES LABELS ${feature} SKIP_REGULAR_EXPRESSION "lodkit-skipped")
endfunction()

lodkit_test(vocabulary)
lodkit_test(range)
lodkit_test(screen)
lodkit_test(batch)
lodkit_test(tracker tracker_life_test.cpp)
lodkit_test(lodfi)
lodkit_test(switch_node)
lodkit_test(effects fade_test.cpp)
lodkit_test(world world_life_test.cpp world_stages_test.cpp)

if(TARGET flyover_parts)
  lodkit_test(flyover)
  target_link_libraries(flyover_test PRIVATE flyover_parts)
  add_test(NAME "effects: the street example runs" COMMAND street)
  set_tests_properties("effects: the street example runs" PROPERTIES LABELS effects)
endif()

include(Samples.cmake)
include(consumer/Tests.cmake)
include(compile_errors/Tests.cmake)
