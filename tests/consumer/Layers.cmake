# Fails if a header includes one from a higher layer, or belongs to none. A feature's header, its folder and its folder
# in detail/ go together.
cmake_minimum_required(VERSION 3.21)
set(layers
    "fwd|version|detail/(back_off|config|numbers)"
    "core|detail/(checks|containers|select|simd|vectors|views)"
    "detail/watch|(detail/)?frustum|bounds|print|range|screen|thresholds"
    "(detail/)?(batch|effects|lodfi|switch_node)"
    "(detail/)?hierarchy"
    "(detail/)?(bubble|proximity|tracker|world)"
    "(detail/)?(budget|detail_controller|fader|interest|residency|send_queue|serving|wire)"
    "(detail/)?(admission|scene|stream_server|tiles|world_residency)"
    "(detail/)?(explain|feed|scene_feed)"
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

file(GLOB top_level ${HEADERS}/*.hpp)
list(LENGTH top_level count)
if(count GREATER 30)
  message(FATAL_ERROR "the top level has ${count} headers, and may have 30")
endif()
