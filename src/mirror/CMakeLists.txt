set(platform platform/file_lock.cpp platform/symbolic_links.cpp)
set_source_files_properties(${platform} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
devknowledge_library(mirror
  conclusion.cpp
  files.cpp
  journal.cpp
  known_names.cpp
  links.cpp
  out_dir.cpp
  page_file.cpp
  run.cpp
  update.cpp
  ${platform}
  $<TARGET_OBJECTS:devknowledge_corpus>)
target_include_directories(devknowledge_mirror PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(devknowledge_mirror PUBLIC devknowledge::markdown PRIVATE CURL::libcurl)
