# Builds and runs the consumer against a copy of the library that has no tests, examples or benchmarks to fall back on.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
set(library ${WORK}/lodkit)
file(COPY ${ROOT}/CMakeLists.txt ${ROOT}/LICENSE ${ROOT}/cmake ${ROOT}/debuggers ${ROOT}/include DESTINATION ${library})

if(WAY STREQUAL "FetchContent")
  run(git -C ${library} init --quiet --initial-branch=main)
  run(git -C ${library} add .)
  run(git -C ${library} -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm copy)
elseif(WAY STREQUAL "copy")
  run(${COMPILER} -std=c++20 -I${library}/include ${CMAKE_CURRENT_LIST_DIR}/main.cpp -o ${WORK}/consumer)
  run(${WORK}/consumer)
  return()
elseif(NOT WAY STREQUAL "add_subdirectory")
  run(${CMAKE_COMMAND} -S ${library} -B ${WORK}/library-build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER})
  if(WAY STREQUAL "archive")
    run(${CMAKE_COMMAND} --build ${WORK}/library-build --target package)
    file(GLOB archive ${WORK}/library-build/lodkit-*.tar.gz)
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked)
    file(GLOB installed ${WORK}/unpacked/*)
  else()
    set(installed ${WORK}/installed)
    run(${CMAKE_COMMAND} --install ${WORK}/library-build --prefix ${installed})
  endif()
  file(REMOVE_RECURSE ${library})
  file(RENAME ${installed} ${WORK}/moved)
endif()

run(${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_LIST_DIR} ${WORK}/build --build-generator ${GENERATOR}
    --build-options -DWAY=${WAY} -DCMAKE_CXX_COMPILER=${COMPILER} -DLODKIT_URL=file://${library}
                    -DLODKIT_SOURCE=${library} -DCMAKE_PREFIX_PATH=${WORK}/moved
    --test-command consumer)
