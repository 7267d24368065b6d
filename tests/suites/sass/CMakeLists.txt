# A cubin of each .cu file here for each architecture that its first line names, whatever the build
# is for. CUDA 13 has no code for Pascal and Volta, so those take the toolkit in WARPGAUGE_OLD_CUDA.
set(WARPGAUGE_OLD_CUDA "" CACHE PATH "A CUDA 12 toolkit, for tests of the code for old GPUs")
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_RELEASE}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
set(compilers ${CMAKE_CUDA_COMPILER})
if(WARPGAUGE_OLD_CUDA)
  list(APPEND compilers ${WARPGAUGE_OLD_CUDA}/bin/nvcc)
endif()
foreach(compiler IN LISTS compilers)
  execute_process(COMMAND ${compiler} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "sm_[0-9]+" known "${known}")
  foreach(architecture IN LISTS known)
    if(NOT compiler_for_${architecture})
      set(compiler_for_${architecture} ${compiler})
    endif()
  endforeach()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${source} first_line LIMIT_COUNT 1)
  string(REGEX MATCHALL "sm_[0-9]+a?" architectures "${first_line}")
  set(cubins "")
  foreach(architecture IN LISTS architectures)
    string(REGEX MATCH "sm_[0-9]+" plain ${architecture})
    string(REPLACE sm_ compute_ virtual ${architecture})
    if(NOT compiler_for_${plain})
      continue()
    endif()
    set(cubin ${CMAKE_CURRENT_BINARY_DIR}/${name}.${architecture}.cubin)
    add_custom_command(
      OUTPUT ${cubin}
      COMMAND ${compiler_for_${plain}} ${flags} -std=c++20 -I${PROJECT_SOURCE_DIR} -cubin
              -gencode=arch=${virtual},code=${architecture} -Wno-deprecated-gpu-targets
              -MD -MF ${cubin}.d ${source} -o ${cubin}
      DEPENDS ${source}
      DEPFILE ${cubin}.d
      VERBATIM)
    list(APPEND cubins ${cubin})
  endforeach()
  add_custom_target(cubins-${name} ALL DEPENDS ${cubins})
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/old_toolkit_bin.txt ${WARPGAUGE_OLD_CUDA}/bin)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/toolkit_bin.txt ${CUDAToolkit_BIN_DIR})
