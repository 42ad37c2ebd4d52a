# Builds and runs the consumer against a copy of the library that has no tests, examples or benchmarks to fall back on.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
set(library ${WORK}/lodkit)
file(COPY ${ROOT}/CMakeLists.txt ${ROOT}/LICENSE ${ROOT}/cmake ${ROOT}/include DESTINATION ${library})

if(WAY STREQUAL "FetchContent")
  run(git -C ${library} init --quiet --initial-branch=main)
  run(git -C ${library} add .)
  run(git -C ${library} -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm copy)
elseif(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} -S ${library} -B ${WORK}/library-build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER})
  run(${CMAKE_COMMAND} --install ${WORK}/library-build --prefix ${WORK}/installed)
  file(REMOVE_RECURSE ${library})
  file(RENAME ${WORK}/installed ${WORK}/moved)
endif()

run(${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_LIST_DIR} ${WORK}/build --build-generator ${GENERATOR}
    --build-options -DWAY=${WAY} -DCMAKE_CXX_COMPILER=${COMPILER} -DLODKIT_URL=file://${library}
                    -DLODKIT_SOURCE=${library} -DCMAKE_PREFIX_PATH=${WORK}/moved
    --test-command consumer)
