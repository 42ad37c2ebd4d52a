foreach(way IN ITEMS FetchContent add_subdirectory find_package)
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
