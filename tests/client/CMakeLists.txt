devknowledge_test(client
  SOURCES async_test.cpp batching_test.cpp cache_test.cpp calls_test.cpp pacing_test.cpp
          retries_test.cpp simulation_test.cpp
  LIBRARIES devknowledge::testing)
