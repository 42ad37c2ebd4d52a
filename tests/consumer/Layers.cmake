# Fails if a header includes one from a higher layer, or belongs to none. A folder goes with the header of its name.
cmake_minimum_required(VERSION 3.21)
set(layers
    "detail/config|detail/hash|detail/numbers"
    "allocator|assert|counters|cube|error|executor|handle|level|level_change|level_name|result|vector|version|view"
    "detail"
    "bounds|lodfi|policy|print|range|screen|thresholds|unit"
    "batch|effects|switch_node"
    "bubble|proximity|tracker|world"
    "budget|detail_controller|fader|interest|residency|send_queue|serving|wire"
    "explain|world_residency"
    "lodkit")

function(layer_of header result)
  set(height 0)
  foreach(layer IN LISTS layers)
    if(header MATCHES "^(${layer})[./]")
      set(${result} ${height} PARENT_SCOPE)
      return()
    endif()
    math(EXPR height "${height} + 1")
  endforeach()
  message(FATAL_ERROR "${header} is in no layer")
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Includes.cmake)
file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*.hpp)
foreach(header IN LISTS headers)
  layer_of(${header} own)
  includes_of(${header} all_included)
  foreach(included IN LISTS all_included)
    layer_of(${included} other)
    if(other GREATER own)
      message(FATAL_ERROR "${header} includes ${included}, which lies above it")
    endif()
  endforeach()
endforeach()
