devknowledge_library(testing
  corpus_built_in.cpp
  corpus_files.cpp
  fake_service.cpp
  fake_transport.cpp
  library.cpp)
