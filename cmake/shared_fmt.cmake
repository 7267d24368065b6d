# Header-only, fmt's formatter is compiled anew in each file, which more than doubles its time.
option(WARPGAUGE_SHARED_FMT "Link libfmt.so, which makes the build quicker" OFF)
if(NOT WARPGAUGE_SHARED_FMT)
  return()
endif()

find_package(fmt 8 REQUIRED)
add_compile_options(-UFMT_HEADER_ONLY)
link_libraries(fmt::fmt)

# The programs take a copy of it with them, so that they still run on a machine that lacks it.
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL SHARED_LIBRARY)
  get_target_property(fmt_file fmt::fmt LOCATION)
  string(REGEX MATCH "libfmt\\.so\\.[0-9]+" fmt_soname ${fmt_file})
  configure_file(${fmt_file} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${fmt_soname} COPYONLY)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${fmt_soname} DESTINATION lib/warpgauge)
  # One path serves before and after installing. CMake would pad a path of the build with empty
  # entries, and each of those makes a program look for its libraries in the current folder.
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
  set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../lib/warpgauge $ORIGIN/../../lib/warpgauge)
endif()
