add_executable(scenario ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
target_include_directories(scenario PRIVATE .)
target_link_libraries(scenario PRIVATE lodkit_strict)
lodkit_optimise(scenario)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS golden/scenario.txt)
file(READ golden/scenario.txt hashes)
add_test(NAME "scenario: every vector path gives the golden hashes" COMMAND scenario)
set_tests_properties("scenario: every vector path gives the golden hashes"
                     PROPERTIES LABELS scenario PASS_REGULAR_EXPRESSION "^${hashes}$")

# These ask glibc for the size of the heap.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  foreach(program IN ITEMS soak sized)
    add_executable(${program} EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/${program}.cpp)
    target_include_directories(${program} PRIVATE .)
    target_link_libraries(${program} PRIVATE lodkit_strict)
    lodkit_optimise(${program})
  endforeach()
endif()
