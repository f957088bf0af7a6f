# Defines twistate::fortran from twistate_FORTRAN_SOURCE, in a project that has enabled Fortran. A
# module file serves only the compiler that made it, so that project's compiler makes it.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET twistate::fortran)
  add_library(twistate_fortran STATIC EXCLUDE_FROM_ALL "${twistate_FORTRAN_SOURCE}")
  add_library(twistate::fortran ALIAS twistate_fortran)
  set_target_properties(twistate_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/twistate_modules"
    Fortran_FORMAT FREE
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(twistate_fortran INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/twistate_modules")
  target_link_libraries(twistate_fortran PUBLIC twistate::c)
endif()
