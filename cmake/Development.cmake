# What the tests, benchmarks and examples share. A consumer never reads this file.
cmake_minimum_required(VERSION 3.25...3.31)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(lodkit_strict INTERFACE)
target_link_libraries(lodkit_strict INTERFACE lodkit::lodkit)
if(MSVC)
  target_compile_options(lodkit_strict INTERFACE /W4)
else()
  target_compile_options(lodkit_strict INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
endif()

# Most tests take longer to optimise than to run.
option(LODKIT_QUICK_BUILD "Optimise little, except in the targets that lodkit_optimise names" OFF)
if(LODKIT_QUICK_BUILD AND NOT MSVC)
  add_compile_options(-Og)
endif()

# For a target that checks that the optimiser changes no result, or that runs for long.
function(lodkit_optimise target)
  if(LODKIT_QUICK_BUILD AND NOT MSVC)
    target_compile_options(${target} PRIVATE -O2)
  endif()
endfunction()

# Most of a build goes to templates that each file would make again. Coverage and lint take the files one by one.
option(LODKIT_JOIN_SOURCES "Compile the files of each large program as one" ON)
function(lodkit_join_sources)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${LODKIT_JOIN_SOURCES} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)
