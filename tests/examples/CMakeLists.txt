function(example_prints name output)
  devknowledge_emulated_test(Example.${name}
    COMMAND $<TARGET_FILE:example_${name}> ${ARGN} OUTPUT "${output}")
endfunction()

set(buckets https://docs.example.com/storage/creating-buckets)
example_prints(quickstart "^${buckets}\n\n# Create a bucket\n.*## Locations")
example_prints(search "^Work offline: https://mobile.example.com/data/offline\n$"
               mobile.example.com other.example.com)
example_prints(batch "^a.test/gone is missing\nCreate a bucket: [0-9]+ bytes\n$"
               a.test/gone ${buckets})
example_prints(answer "\n\"To create a bucket[^\n]*\"\n  from ${buckets}\n")
example_prints(retry_policy "^Gave up after attempt 1: .*not found" a.test/gone)
example_prints(async "then: [1-9] hits.*co_await: Create a bucket|co_await: Create a bucket.*then: [1-9]")
example_prints(testing "^Brew tea\n3 requests\nhttps://example.com/coffee\n$")
example_prints(under_pressure "^600 calls: 599 pages, 1 dead link, 0 failed.*[1-9] refused")
if(TARGET example_ingest)
  set(mirror ${CMAKE_CURRENT_BINARY_DIR}/ingested)
  add_test(NAME Example.ingest.setup COMMAND ${CMAKE_COMMAND} -E rm -rf ${mirror})
  example_prints(ingest "^delete documents/[^\n]*buckets\n.*insert [0-9a-f]+ ${buckets}#locations "
                 ${mirror} ${buckets})
  set_tests_properties(Example.ingest.setup PROPERTIES FIXTURES_SETUP no_mirror)
  if(TARGET with_emulator)
    set_tests_properties(Example.ingest PROPERTIES FIXTURES_REQUIRED no_mirror)
  endif()
endif()
if(TARGET example_httplib_transport)
  example_prints(httplib_transport
    "^NOT_FOUND: [^\n]*a.test/gone[^\n]*\nCreate a bucket\ndocuments/[^\n]*buckets\nTo create a bucket"
    a.test/gone ${buckets})
endif()
if(TARGET example_asio)
  example_prints(asio "^Create a bucket\n$" ${buckets})
endif()
