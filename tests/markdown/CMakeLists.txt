devknowledge_test(markdown SOURCES context_test.cpp page_test.cpp
                  LIBRARIES devknowledge::markdown devknowledge::testing)
