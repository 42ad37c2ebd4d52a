# Fails if a name in the library is a macro of the system's headers or of an engine. Compiling after them would miss a
# macro that expands to something valid, and any code for another platform.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/Includes.cmake)

function(macros_of file result)
  execute_process(COMMAND ${COMPILER} -std=gnu++20 -w -E -dM -x c++ ${file}
                  OUTPUT_VARIABLE definitions COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define [A-Za-z][A-Za-z0-9_]*" names "${definitions}")
  list(TRANSFORM names REPLACE "#define " "")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

macros_of(${CMAKE_CURRENT_LIST_DIR}/../support/system_headers.hpp macros)
if(NOT "check" IN_LIST macros)
  message(FATAL_ERROR "the preprocessor did not list the engine's macros")
endif()
# The standard library's macros, which lodkit uses as such.
list(FILTER macros EXCLUDE REGEX "^(assert|offsetof|stderr|SIZE_MAX|U?INT[0-9]+_(MIN|MAX))$")
foreach(name IN LISTS macros)
  set(is_macro_${name} TRUE)
endforeach()

file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*.hpp)
foreach(header IN LISTS headers)
  code_of(${header} code)
  string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${code}")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    if(is_macro_${name})
      message(SEND_ERROR "${header} uses the name ${name}, which is a macro")
    endif()
  endforeach()
endforeach()
