include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/lodkit)
install(DIRECTORY include/lodkit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS lodkit EXPORT lodkit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT lodkit NAMESPACE lodkit:: FILE lodkitConfig.cmake DESTINATION ${config_dir})

write_basic_package_version_file(lodkitConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/lodkitConfigVersion.cmake DESTINATION ${config_dir})
