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

# Each package is the installed one, else the download pinned here. FetchContent_MakeAvailable fetches on first use.
include(FetchContent)
function(lodkit_declare name repository tag)
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} SYSTEM
                       FIND_PACKAGE_ARGS GLOBAL)
endfunction()

set(BENCHMARK_ENABLE_TESTING OFF)
lodkit_declare(benchmark google/benchmark v1.9.1)
lodkit_declare(Catch2 catchorg/Catch2 v3.7.1)
lodkit_declare(CLI11 CLIUtils/CLI11 v2.4.2)
lodkit_declare(glm g-truc/glm 1.0.1)
lodkit_declare(nlohmann_json nlohmann/json v3.11.3)
lodkit_declare(pugixml zeux/pugixml v1.14)
# stb has no release tags and no CMake package.
lodkit_declare(stb nothings/stb 8b5f1f3)

function(lodkit_use_stb target)
  find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
  if(NOT STB_INCLUDE_DIR)
    FetchContent_MakeAvailable(stb)
    set(STB_INCLUDE_DIR ${stb_SOURCE_DIR})
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${STB_INCLUDE_DIR})
endfunction()
