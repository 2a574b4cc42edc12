devknowledge_test(markdown SOURCES chunks_test.cpp context_test.cpp page_test.cpp tabs_test.cpp
                  LIBRARIES devknowledge::markdown devknowledge::testing)
