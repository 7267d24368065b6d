warpgauge_unit_tests(warpgauge_specs)
target_sources(test-suites-arithmetic PRIVATE ${PROJECT_SOURCE_DIR}/suites/arithmetic/launches.cpp
                                              ${PROJECT_SOURCE_DIR}/suites/arithmetic/reference.cpp)
