devknowledge_test(core
  SOURCES builders_test.cpp classifier_test.cpp curl_codes_test.cpp json_test.cpp retry_test.cpp
  LIBRARIES CURL::libcurl)
