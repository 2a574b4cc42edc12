# The test is a few seconds of it. Without an argument, the program runs for ten minutes.

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(mallinfo2 malloc.h DEVKNOWLEDGE_HAS_MALLINFO2)
if(NOT (DEVKNOWLEDGE_HAS_MALLINFO2 AND devknowledge_WITH_HTTP_SERVER AND TARGET OpenSSL::SSL
        AND OPENSSL_VERSION VERSION_GREATER_EQUAL 3))
  message(STATUS "devknowledge: the soak is left out, as it needs glibc, cpp-httplib and OpenSSL 3")
  return()
endif()

add_executable(soak main.cpp)
devknowledge_configure(soak)
target_link_libraries(soak PRIVATE devknowledge::testing devknowledge_clean_environment OpenSSL::SSL)
if(TARGET devknowledge_grpc_server)
  target_link_libraries(soak PRIVATE devknowledge_grpc_server)
  target_compile_definitions(soak PRIVATE DEVKNOWLEDGE_TEST_GRPC)
endif()

add_test(NAME Soak.ThreeSeconds COMMAND soak 3)
set_tests_properties(Soak.ThreeSeconds PROPERTIES TIMEOUT 180 LABELS soak)
