devknowledge_library(markdown
  anchors.cpp
  chunks.cpp
  context.cpp
  entities.cpp
  languages.cpp
  links.cpp
  nesting.cpp
  one_language.cpp
  packing.cpp
  page.cpp
  pieces.cpp
  ranking.cpp
  samples.cpp
  sections.cpp
  structure.cpp
  tabs.cpp)
target_link_libraries(devknowledge_markdown PRIVATE md4c::md4c)
