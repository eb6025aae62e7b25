defsmith_library(report USES commands)
target_compile_definitions(report PUBLIC DEFSMITH_VERSION="${PROJECT_VERSION}")

# Writes `text` for `source` to include as bytes, because MSVC limits the length of a string literal.
function(defsmith_embed source name text)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${name} CONTENT "${bytes}\n")
  set_source_files_properties(${source} PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html picture.js)
file(READ page.html page)
file(READ picture.js picture)
string(REPLACE "@PICTURE@" "${picture}" page "${page}")
defsmith_embed(html.cpp page_html.inc "${page}")

# Each page of the manual is a line with its path, its text, and a form feed.
set(docs "${PROJECT_SOURCE_DIR}/docs")
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${docs}" "${docs}/*.md")
string(ASCII 12 form_feed)
set(manual "")
foreach(path IN LISTS pages)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${docs}/${path}")
  file(READ "${docs}/${path}" text)
  string(APPEND manual "${path}\n${text}${form_feed}")
endforeach()
defsmith_embed(manual.cpp manual_text.inc "${manual}")
