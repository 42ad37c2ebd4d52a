# Compiles and runs every ```cpp block of the README and the manual, with assert() on and with it off.
# A page's blocks run in order as one function. A block with `int main()`, or marked "cpp file-scope", stays outside it.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(headers "#include <cassert>\n#include <cstdio>\n#include <cstring>\n#include <unordered_map>\n#include <variant>\n#include <vector>\n")
string(APPEND headers "#include <glm/glm.hpp>\n#include <glm/gtc/matrix_transform.hpp>\n#include <lodkit/lodkit.hpp>\n")
set(source "")
set(calls "")
set(calls_that_work "add|add_[a-z]*|advance|apply|complete|due|finish|force|hold|join|leave|move[a-z_]*|prefetch|release|remove|remove_[a-z]*|replace_policy|serve|set_[a-z_]*|tick|update|want")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER "page_${name}" name)
  file(READ ${page} rest)
  set(body "")
  while(rest MATCHES "```cpp( file-scope)?\n(.*)")
    set(file_scope "${CMAKE_MATCH_1}")
    string(FIND "${CMAKE_MATCH_2}" "```" end)
    string(SUBSTRING "${CMAKE_MATCH_2}" 0 ${end} code)
    string(SUBSTRING "${CMAKE_MATCH_2}" ${end} -1 rest)
    string(REGEX REPLACE "#include <cassert>\n" "" code "${code}")  # It would undo the assert below.
    if(code MATCHES "assert\\([^;]*[.>](${calls_that_work})\\(")
      message(FATAL_ERROR "${page} calls ${CMAKE_MATCH_1} inside an assert, where NDEBUG would drop it")
    endif()
    if(code MATCHES "int main\\(\\)")
      string(REPLACE "int main()" "void main_of_${name}()" code "${code}")
      string(APPEND source "${code}")
      string(APPEND calls "main_of_${name}();\n")
    elseif(file_scope)
      string(APPEND source "${code}")
    else()
      string(APPEND body "${code}")
    endif()
  endwhile()
  string(APPEND source "void ${name}() {\n${body}}\n")
  string(APPEND calls "${name}();\n")
endforeach()

# One build serves both runs. With an argument it skips each assert's condition, as NDEBUG would.
set(own_assert [[
#undef assert
bool checks_asserts = true;
#define assert(...) (!checks_asserts || (__VA_ARGS__) ? void() : (std::fputs(#__VA_ARGS__ " failed\n", stderr), std::abort()))
]])
file(CONFIGURE OUTPUT samples.cpp @ONLY
     CONTENT "@headers@@own_assert@@source@int main(int count, char**) {\nchecks_asserts = count == 1;\n@calls@}\n")
add_executable(samples ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp)
target_link_libraries(samples PRIVATE lodkit_strict glm::glm Threads::Threads tileset_reader)
# It is not timed, so each compiler gets the level that it builds soonest.
target_compile_options(samples PRIVATE -UNDEBUG $<$<CXX_COMPILER_ID:GNU>:-Og> $<$<CXX_COMPILER_ID:Clang>:-O0>)
set_target_properties(samples PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME "docs: every sample compiles and holds" COMMAND samples)
add_test(NAME "docs: every sample runs under NDEBUG" COMMAND samples without-asserts)
set_tests_properties("docs: every sample compiles and holds" "docs: every sample runs under NDEBUG"
                     PROPERTIES LABELS docs)

# The scene's first sample again, with none of lodkit but the headers that its page names before the sample's end.
file(READ ${PROJECT_SOURCE_DIR}/docs/scene.md page)
string(FIND "${page}" "\n```\n" end)
string(SUBSTRING "${page}" 0 ${end} opening)
string(REGEX REPLACE ".*```cpp\n" "" code "${opening}")
string(REGEX MATCHALL "[a-z_]+\\.hpp" headers "${opening}")
list(TRANSFORM headers REPLACE ".+" "#include <lodkit/\\0>\n")
string(JOIN "" source ${headers} "#include <cassert>\n#include <cstdio>\n"
       "#include <glm/glm.hpp>\n#include <glm/gtc/matrix_transform.hpp>\n")
file(CONFIGURE OUTPUT scene_sample.cpp CONTENT "@source@int main() {\n@code@\n}\n" @ONLY)
add_executable(scene_sample ${CMAKE_CURRENT_BINARY_DIR}/scene_sample.cpp)
target_link_libraries(scene_sample PRIVATE lodkit_strict glm::glm)
target_compile_options(scene_sample PRIVATE -UNDEBUG $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
set_target_properties(scene_sample PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(name "docs: the scene's sample compiles with the headers that its page names")
add_test(NAME ${name} COMMAND scene_sample)
set_tests_properties(${name} PROPERTIES LABELS docs)
