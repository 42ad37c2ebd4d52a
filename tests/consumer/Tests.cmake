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
endif()
