find_package(OpenSceneGraph QUIET COMPONENTS osgDB osgViewer)
find_package(EnTT QUIET)
find_package(TBB QUIET)
find_package(Eigen3 QUIET NO_MODULE)
find_program(GDB gdb)
find_program(XVFB_RUN xvfb-run)

# Usage: integration(name NEEDS variables LINK libraries [RUN command] [PRINTS pattern])
function(integration name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PRINTS "NEEDS;LINK;RUN")
  foreach(found IN LISTS arg_NEEDS)
    if(NOT ${found})
      message(NOTICE "lodkit: left out the ${name} example, for want of ${found}")
      return()
    endif()
  endforeach()
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE lodkit_strict ${arg_LINK})
  add_dependencies(integrations ${name})
  if(NOT arg_RUN)
    set(arg_RUN ${name})
  endif()
  add_test(NAME "integration: ${name}" COMMAND ${arg_RUN})
  set_tests_properties("integration: ${name}" PROPERTIES LABELS integration)
  if(arg_PRINTS)
    set_tests_properties("integration: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${arg_PRINTS}")
  endif()
endfunction()

add_custom_target(integrations)

integration(open_scene_graph NEEDS OPENSCENEGRAPH_FOUND XVFB_RUN LINK ${OPENSCENEGRAPH_LIBRARIES}
            RUN ${XVFB_RUN} --auto-servernum $<TARGET_FILE:open_scene_graph> open_scene_graph.png)
integration(entt_system NEEDS EnTT_FOUND LINK EnTT::EnTT)
integration(tbb_arena_eigen NEEDS TBB_FOUND Eigen3_FOUND LINK TBB::tbb Eigen3::Eigen)
integration(frustum_lines NEEDS OPENSCENEGRAPH_FOUND Eigen3_FOUND
            LINK test_main Eigen3::Eigen ${OPENSCENEGRAPH_LIBRARIES})
if(TARGET frustum_lines)
  target_compile_definitions(frustum_lines PRIVATE FRUSTUM_PAGE="${PROJECT_SOURCE_DIR}/docs/frustum.md")
endif()

integration(tileset_list LINK tileset_reader RUN tileset_list ${CMAKE_CURRENT_SOURCE_DIR}/town/tileset.json 0 0 200
            PRINTS "town/church/nave.glb.*town/church/tower.glb.*town/houses.glb")

integration(settings_test LINK test_main RUN settings_test "trees*,[mistakes]"
            PRINTS "\"hidden\" == \"level 1\".*\\(1, 2, 3\\) == \\(1, 2, -3\\).*refused: switches.1. is out.*3 passed")

integration(debugged NEEDS GDB
            RUN ${GDB} -nx -batch -x ${PROJECT_SOURCE_DIR}/debuggers/lodkit_gdb.py -ex run -ex "info locals"
                $<TARGET_FILE:debugged>
            PRINTS "level = hidden.*slot 4, generation 1.*good = \\(1, 2, 3\\).*refused: switches.1.: not_ascending")
if(TARGET debugged)
  target_compile_options(debugged PRIVATE -O0 -g)
endif()
