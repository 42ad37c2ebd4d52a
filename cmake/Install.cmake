include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/lodkit)
install(DIRECTORY include/lodkit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS lodkit EXPORT lodkit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT lodkit NAMESPACE lodkit:: FILE lodkitConfig.cmake DESTINATION ${config_dir})

# Before 1.0, a minor version may break its users.
if(PROJECT_VERSION_MAJOR EQUAL 0)
  set(compatibility SameMinorVersion)
else()
  set(compatibility SameMajorVersion)
endif()
write_basic_package_version_file(lodkitConfigVersion.cmake COMPATIBILITY ${compatibility} ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/lodkitConfigVersion.cmake DESTINATION ${config_dir})

# Relative to the file itself, so that the installed tree can move.
set(pkgconfig_dir ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${pkgconfig_dir} OUTPUT_VARIABLE to_headers)
file(CONFIGURE OUTPUT lodkit.pc @ONLY CONTENT [[
Name: lodkit
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@to_headers@
]])
install(FILES ${PROJECT_BINARY_DIR}/lodkit.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(DIRECTORY debuggers/ DESTINATION ${CMAKE_INSTALL_DATADIR}/lodkit)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ ZIP)
  set(CPACK_PACKAGE_FILE_NAME lodkit-${PROJECT_VERSION})
  include(CPack)
endif()
