# Installs copies of the library under other version numbers, and asks find_package for each.
cmake_minimum_required(VERSION 3.21)

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
set(library ${WORK}/lodkit)
file(COPY ${ROOT}/CMakeLists.txt ${ROOT}/LICENSE ${ROOT}/cmake ${ROOT}/debuggers DESTINATION ${library})
file(WRITE ${WORK}/user/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.21)
project(user NONE)
find_package(lodkit ${REFUSED} QUIET PATHS ${PREFIX} NO_DEFAULT_PATH)
if(lodkit_FOUND)
  message(FATAL_ERROR "lodkit ${lodkit_VERSION} passed for version ${REFUSED}")
endif()
find_package(lodkit ${ACCEPTED} REQUIRED PATHS ${PREFIX} NO_DEFAULT_PATH)
]])

function(expect installed accepted refused)
  string(REGEX REPLACE "([0-9]+)\\.?" "#define LODKIT_VERSION_PART \\1\n" version ${installed})
  file(WRITE ${library}/include/lodkit/version.hpp ${version})
  run(${CMAKE_COMMAND} -S ${library} -B ${WORK}/library-build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER})
  run(${CMAKE_COMMAND} --install ${WORK}/library-build --prefix ${WORK}/${installed})
  run(${CMAKE_COMMAND} -S ${WORK}/user -B ${WORK}/user-${installed} -G ${GENERATOR} -DPREFIX=${WORK}/${installed}
      -DACCEPTED=${accepted} -DREFUSED=${refused})
endfunction()

expect(0.2.1 0.2 0.1)
expect(1.2.0 1.1 0.2)
