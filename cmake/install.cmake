# Installs the library with the CMake package that src/package/meson.build would install.
include(GNUInstallDirs)

install(TARGETS twistate_c)
install(DIRECTORY include/twistate TYPE INCLUDE)
install(FILES LICENSE NOTICES DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/twistate")

set(VERSION ${PROJECT_VERSION})
set(MAJOR_VERSION ${PROJECT_VERSION_MAJOR})
set(POINTER_SIZE ${CMAKE_SIZEOF_VOID_P})
file(RELATIVE_PATH INCLUDEDIR
  "${CMAKE_INSTALL_FULL_LIBDIR}/cmake/twistate" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
string(PREPEND INCLUDEDIR "\${CMAKE_CURRENT_LIST_DIR}/")
string(TOLOWER ${twistate_type} LIBRARY_KINDS)
set(SHARED_NAME libtwistate${CMAKE_SHARED_LIBRARY_SUFFIX})
list(JOIN twistate_static_modules " " STATIC_MODULES)
set(RUNTIME_LIBRARIES ${twistate_static_libraries} ${twistate_runtime})

foreach(name twistate-config.cmake twistate-config-version.cmake)
  configure_file(src/package/${name}.in package/${name} @ONLY)
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/twistate")
install(FILES src/package/twistate-fortran.cmake DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/twistate")
