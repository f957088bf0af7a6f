# Builds the library alone, for FetchContent and add_subdirectory. Meson builds everything else, and
# its files hold the versions.
cmake_minimum_required(VERSION 3.18...3.25)

include(cmake/reading.cmake)
twistate_read_setting(twistate_version meson.build "  version: '")
twistate_read_setting(twistate_abi_version src/meson.build "  version: '")
project(twistate VERSION ${twistate_version} LANGUAGES CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" twistate_is_alone)
option(TWISTATE_INSTALL "Install twistate's library, headers and CMake package" ${twistate_is_alone})
set(TWISTATE_ZIP AUTO CACHE STRING "Read and write torch.save files (needs libzip): AUTO, ON or OFF")
set(TWISTATE_COMPRESSION AUTO CACHE STRING
  "Read gzip, zlib, bzip2 and xz files (needs zlib, libbz2 and liblzma): AUTO, ON or OFF")

twistate_read_list(twistate_sources src/sources.txt)
list(TRANSFORM twistate_sources PREPEND src/)
add_library(twistate_c ${twistate_sources})
add_library(twistate_cxx17 INTERFACE)
add_library(twistate INTERFACE)
add_library(twistate::c ALIAS twistate_c)
add_library(twistate::cxx17 ALIAS twistate_cxx17)
add_library(twistate::twistate ALIAS twistate)

target_link_libraries(twistate_cxx17 INTERFACE twistate_c)
target_compile_features(twistate_cxx17 INTERFACE cxx_std_17)
target_link_libraries(twistate INTERFACE twistate_cxx17)
target_compile_features(twistate INTERFACE cxx_std_20)

string(REGEX MATCH "^[0-9]+" twistate_soversion ${twistate_abi_version})
set_target_properties(twistate_c PROPERTIES
  OUTPUT_NAME twistate
  DEBUG_POSTFIX ""
  VERSION ${twistate_abi_version}
  SOVERSION ${twistate_soversion}
  DEFINE_SYMBOL ""
  CXX_STANDARD 20
  CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  POSITION_INDEPENDENT_CODE ON
  INTERPROCEDURAL_OPTIMIZATION OFF
  UNITY_BUILD OFF)
target_include_directories(twistate_c BEFORE PRIVATE src include)
target_include_directories(twistate_c SYSTEM INTERFACE include)
target_compile_definitions(twistate_c PRIVATE
  NDEBUG _FILE_OFFSET_BITS=64 TWISTATE_VERSION="${PROJECT_VERSION}")

# These follow a parent's flags, and undo those that would change a value or stop the build. The rest
# stay, since some choose the ABI. SHELL: keeps CMake from dropping one as a repeat of the parent's.
twistate_read_list(twistate_exact_flags src/exact_flags.txt)
set(twistate_flags -std=c++20 -O2 -w -fexceptions -frtti -fno-lto ${twistate_exact_flags})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64" AND CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT APPLE)
  # Highway builds no kernel below the compiler's baseline, and fails on some baselines.
  list(APPEND twistate_flags -march=x86-64 -mno-sse3 -mfpmath=sse)
endif()
list(JOIN twistate_flags " " twistate_flags)
target_compile_options(twistate_c PRIVATE "SHELL:${twistate_flags}" $<$<CONFIG:Debug>:-g0>)

get_target_property(twistate_type twistate_c TYPE)
if(twistate_type STREQUAL "SHARED_LIBRARY")
  # Linked with fast math, it would flush subnormals in every program that loads it.
  target_link_options(twistate_c PRIVATE "SHELL:${twistate_flags} -fno-unsafe-math-optimizations")
  if(NOT APPLE)
    target_link_options(twistate_c PRIVATE
      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/package/exports.map")
  endif()
else()
  # A C or Fortran compiler does not add these by itself.
  set(twistate_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER twistate_runtime INCLUDE REGEX "^((std)?c\\+\\+|m)$")
  list(TRANSFORM twistate_runtime PREPEND -l)
endif()

include(cmake/dependencies.cmake)
target_link_libraries(twistate_c PRIVATE ${twistate_runtime})

set(twistate_FORTRAN_SOURCE "${PROJECT_SOURCE_DIR}/include/twistate/fortran/twistate.f90")
include(src/package/twistate-fortran.cmake)

if(TWISTATE_INSTALL)
  include(cmake/install.cmake)
elseif(twistate_type STREQUAL "SHARED_LIBRARY")
  # The parent's installed programs need it.
  install(TARGETS twistate_c LIBRARY NAMELINK_SKIP)
endif()
