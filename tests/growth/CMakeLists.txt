# warpgauge with one more suite. This list of suites takes the place of the library's.
add_executable(warpgauge-with-made-up-suite made_up_suite.cpp)
warpgauge_list_suites(warpgauge-with-made-up-suite ${WARPGAUGE_SUITES} made-up)
target_link_libraries(warpgauge-with-made-up-suite PRIVATE warpgauge_commands)
