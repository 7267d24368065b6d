set(suite ${PROJECT_SOURCE_DIR}/suites/green-context)
warpgauge_unit_tests(warpgauge_specs)
target_sources(test-suites-green-context PRIVATE ${suite}/partition.cpp ${suite}/activity.cpp
                                                 ${suite}/absent/tracer.cpp)

# The real tracer is tested against a made-up CUPTI library, which needs CUPTI's headers too.
if(CMAKE_CUDA_COMPILER AND WARPGAUGE_CUPTI_HEADERS)
  include_directories(SYSTEM ${WARPGAUGE_CUPTI_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
  add_library(fake-cupti MODULE cupti/fake_cupti.cpp)
  add_executable(test-cupti-tracer cupti/test_tracer.cpp ${suite}/tracer.cpp ${suite}/activity.cpp)
  target_link_libraries(test-cupti-tracer PRIVATE warpgauge_test_main warpgauge_specs ${CMAKE_DL_LIBS})
  target_compile_definitions(test-cupti-tracer PRIVATE FAKE_CUPTI="$<TARGET_FILE:fake-cupti>")
  add_dependencies(test-cupti-tracer fake-cupti)
  add_test(NAME suites/green-context/cupti COMMAND test-cupti-tracer)
endif()
