# Each misuse in cases.cpp must fail with exactly one error, which says `expected`.
function(lodkit_compile_error case expected)
  set(name "compile error: ${case}")
  add_test(NAME ${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${case}
                                -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/cases.cpp)
  set_tests_properties(${name} PROPERTIES LABELS vocabulary ENVIRONMENT LC_ALL=C
                       PASS_REGULAR_EXPRESSION "error: [^\n]*${expected}" FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()

if(NOT MSVC)
  lodkit_compile_error(UNREADABLE_POSITION "specialise lodkit::vector_traits")
  lodkit_compile_error(UNREADABLE_EYE "specialise lodkit::vector_traits")
  lodkit_compile_error(UNREADABLE_BATCH "specialise lodkit::vector_traits")
  lodkit_compile_error(INTEGER_VECTOR "three floats or doubles")
  lodkit_compile_error(TWO_COMPONENTS "three floats or doubles")
  lodkit_compile_error(SCREEN_WITHOUT_RADIUS "no matching")
  lodkit_compile_error(SCREEN_BATCH_WITHOUT_RADIUS "needs each object's radius")
endif()
