set(WARPGAUGE_LIBEXEC libexec/warpgauge)

# The static library warpgauge_NAME, from the .cpp files of the current folder. Further arguments
# are those of target_link_libraries.
function(warpgauge_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(warpgauge_${name} STATIC ${sources})
  target_link_libraries(warpgauge_${name} ${ARGN})
endfunction()

# Compiles the sources of each of these targets as one file. Most of a small file's time goes to the
# headers and templates that it shares with its neighbours. Targets that are not built are ignored.
function(warpgauge_compile_as_one)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      get_target_property(aliased ${target} ALIASED_TARGET)
      if(NOT aliased)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPGAUGE_UNITY}
                                                   UNITY_BUILD_BATCH_SIZE 0)
      endif()
    endif()
  endforeach()
endfunction()

# A program that `warpgauge` starts: beside it in the build tree, off the PATH once installed.
function(warpgauge_child_program name)
  add_executable(${name} ${ARGN})
  install(TARGETS ${name} RUNTIME DESTINATION ${WARPGAUGE_LIBEXEC})
endfunction()
