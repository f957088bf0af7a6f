# Reads what is described once, for Meson. Paths are from the root of the source.

# The lines of a file that match a regular expression. A change to the file configures again.
function(twistate_read_lines result path pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(STRINGS "${path}" lines REGEX "${pattern}")
  if(NOT lines)
    message(FATAL_ERROR "No line of twistate's ${path} matches \"${pattern}\".")
  endif()
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# The lines that are neither empty nor comments.
function(twistate_read_list result path)
  twistate_read_lines(lines "${path}" "^[^#]")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# What follows `start` on its line, up to any quote.
function(twistate_read_setting result path start)
  twistate_read_lines(line "${path}" "^${start}")
  string(REGEX MATCH "^${start}([^']+)" line "${line}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()
