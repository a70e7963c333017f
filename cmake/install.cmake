# Two components: `client`, the C++ library with its CMake package, and `programs`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/warpcalc)
install(TARGETS warpcalc_client warpcalc_messages warpcalc_pem warpcalc_stubs EXPORT warpcalc-targets
        ARCHIVE COMPONENT client INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY client/cpp/warpcalc ${PROJECT_BINARY_DIR}/proto/warpcalc proto/warpcalc
        TYPE INCLUDE COMPONENT client FILES_MATCHING PATTERN *.h PATTERN *.proto)
install(EXPORT warpcalc-targets NAMESPACE warpcalc:: DESTINATION ${package} COMPONENT client)
write_basic_package_version_file(warpcalc-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/client_dependencies.cmake cmake/warpcalc-config.cmake
              ${PROJECT_BINARY_DIR}/warpcalc-config-version.cmake
        DESTINATION ${package} COMPONENT client)

if(WARPCALC_PROGRAMS)
  # They take along every library that is not the system's.
  set(libraries ${CMAKE_INSTALL_LIBDIR}/warpcalc)
  set_target_properties(warpcalcd warpcalc PROPERTIES INSTALL_RPATH "$ORIGIN/../${libraries}")
  install(TARGETS warpcalcd warpcalc RUNTIME_DEPENDENCY_SET needed RUNTIME COMPONENT programs)
  install(RUNTIME_DEPENDENCY_SET needed POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/"
          LIBRARY DESTINATION ${libraries} COMPONENT programs)
  # conda-forge's compiler puts its own folder first in the search path, where CMake leaves it.
  find_program(PATCHELF patchelf)
  if(PATCHELF)
    install(CODE "
      foreach(program warpcalcd warpcalc)
        execute_process(COMMAND \"${PATCHELF}\" --force-rpath --set-rpath $ORIGIN/../${libraries}
          \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/\${program}\"
          COMMAND_ERROR_IS_FATAL ANY)
      endforeach()" COMPONENT programs)
  endif()
endif()
