set(ways FetchContent add_subdirectory find_package archive)
if(NOT MSVC)
  list(APPEND ways copy pkg-config)
endif()
foreach(way IN LISTS ways)
  add_test(NAME "consumer: ${way}"
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DROOT=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   "-DGENERATOR=${CMAKE_GENERATOR}" -DWORK=${CMAKE_CURRENT_BINARY_DIR}/consumer-${way}
                   -P ${CMAKE_CURRENT_LIST_DIR}/Run.cmake)
  set_tests_properties("consumer: ${way}" PROPERTIES LABELS consumer)
endforeach()

# Each public header compiles alone, as engines build: with no exceptions and no RTTI.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/lodkit/*.hpp)
add_library(headers_alone OBJECT)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()
target_link_libraries(headers_alone PRIVATE lodkit_strict)
target_compile_options(headers_alone PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-exceptions -fno-rtti>)
set_target_properties(headers_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The library compiles after the system's headers and an engine's macros. Only GNU's dialect lets <complex.h> define I.
add_library(after_macros OBJECT ${CMAKE_CURRENT_LIST_DIR}/after_macros.cpp)
target_include_directories(after_macros PRIVATE .)
target_link_libraries(after_macros PRIVATE lodkit_strict)
set_target_properties(after_macros PROPERTIES CXX_EXTENSIONS ON EXPORT_COMPILE_COMMANDS OFF)

function(lodkit_include_test name script)
  add_test(NAME "consumer: ${name}"
           COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/lodkit -DCOMPILER=${CMAKE_CXX_COMPILER}
                   -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${script})
  set_tests_properties("consumer: ${name}" PROPERTIES LABELS consumer)
endfunction()
lodkit_include_test("the five systems include none of one another" Apart.cmake)
lodkit_include_test("includes point only down the layers" Layers.cmake)
lodkit_include_test("builtins and assembly stay in detail/simd, and each builtin is asked for" Builtins.cmake)
if(NOT MSVC)
  lodkit_include_test("no name is a macro of the system or an engine" Macros.cmake)
  lodkit_include_test("each compiler and processor gets its own vector path" Targets.cmake)
endif()

add_test(NAME "consumer: find_package refuses another minor version before 1.0"
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 "-DGENERATOR=${CMAKE_GENERATOR}" -DWORK=${CMAKE_CURRENT_BINARY_DIR}/consumer-versions
                 -P ${CMAKE_CURRENT_LIST_DIR}/Versions.cmake)
set_tests_properties("consumer: find_package refuses another minor version before 1.0" PROPERTIES LABELS consumer)

# The linker keeps the first copy of each inline function, so each order runs one file's flags in the other's code.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(debug_half OBJECT ${CMAKE_CURRENT_LIST_DIR}/debug_half.cpp)
  target_compile_options(debug_half PRIVATE -O0 -UNDEBUG)
  add_library(fast_half OBJECT ${CMAKE_CURRENT_LIST_DIR}/fast_half.cpp)
  lodkit_optimise(fast_half)
  file(STRINGS /proc/cpuinfo has_avx2 REGEX avx2 LIMIT_COUNT 1)
  target_compile_options(fast_half PRIVATE -fno-inline -DNDEBUG -ffast-math $<$<BOOL:${has_avx2}>:-mavx2>)
  foreach(order IN ITEMS "debug;fast" "fast;debug")
    list(POP_FRONT order first second)
    target_link_libraries(${first}_half PUBLIC lodkit_strict)
    add_executable(${first}_first $<TARGET_OBJECTS:${first}_half> $<TARGET_OBJECTS:${second}_half>)
    lodkit_example_test(consumer ${first}_first)
  endforeach()

  add_executable(as_apple ${CMAKE_CURRENT_LIST_DIR}/apple.cpp)
  target_link_libraries(as_apple PRIVATE lodkit_strict)
  target_compile_definitions(as_apple PRIVATE __APPLE__)
  target_link_options(as_apple PRIVATE -Wl,--wrap=__cpu_model)
  set_target_properties(as_apple PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(name "consumer: an Intel Mac gets AVX2 at most, and needs no __cpu_model")
  add_test(NAME ${name} COMMAND as_apple $<$<BOOL:${has_avx2}>:has-avx2> COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES LABELS consumer)
endif()

set(name "consumer: one message names the libraries that are missing and cannot be downloaded")
add_test(NAME ${name}
         COMMAND ${CMAKE_COMMAND} --fresh -S ${PROJECT_SOURCE_DIR} -B ${CMAKE_CURRENT_BINARY_DIR}/consumer-missing
                 -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DLODKIT_BUILD_EXAMPLES=ON
                 -DCMAKE_DISABLE_FIND_PACKAGE_glm=ON -DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON)
# Git may use no protocol, as if there were no network.
set_tests_properties(${name} PROPERTIES LABELS consumer ENVIRONMENT GIT_ALLOW_PROTOCOL=none
                     PASS_REGULAR_EXPRESSION "Install these libraries.*glm.*ZLIB" FAIL_REGULAR_EXPRESSION "Error.*Error")
