devknowledge_test(http LIBRARIES CURL::libcurl SOURCES connection_test.cpp curl_codes_test.cpp
                  limit_test.cpp reply_test.cpp request_test.cpp waiting_test.cpp)

find_package(ZLIB QUIET)
if(TARGET ZLIB::ZLIB)
  target_sources(http_test PRIVATE gzip_test.cpp)
  target_link_libraries(http_test PRIVATE ZLIB::ZLIB)
endif()

if(NOT TARGET OpenSSL::SSL OR OPENSSL_VERSION VERSION_LESS 3)
  message(STATUS "devknowledge: the tests of TLS and HTTP/2 are left out, as they need OpenSSL 3")
  return()
endif()

foreach(plugin wire_first wire_second)
  add_library(${plugin} MODULE plugin.cpp)
  devknowledge_configure(${plugin})
  target_link_libraries(${plugin} PRIVATE devknowledge)
endforeach()

add_executable(wire_host host.cpp)
devknowledge_configure(wire_host)
target_link_libraries(wire_host PRIVATE devknowledge CURL::libcurl ${CMAKE_DL_LIBS})
target_compile_definitions(wire_host PRIVATE FIRST_PLUGIN="$<TARGET_FILE:wire_first>"
                                             SECOND_PLUGIN="$<TARGET_FILE:wire_second>")

target_sources(http_test PRIVATE http2_test.cpp process_test.cpp roots_test.cpp tls_test.cpp)
target_link_libraries(http_test PRIVATE OpenSSL::SSL)
target_compile_definitions(http_test PRIVATE WIRE_HOST="$<TARGET_FILE:wire_host>")
add_dependencies(http_test wire_host wire_first wire_second)
