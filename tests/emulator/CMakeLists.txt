devknowledge_test(emulator SOURCES corpus_test.cpp service_test.cpp status_from_http_test.cpp
                  LIBRARIES devknowledge::testing)
if(devknowledge_WITH_HTTP_SERVER)
  target_sources(emulator_test PRIVATE http_test.cpp)
endif()
