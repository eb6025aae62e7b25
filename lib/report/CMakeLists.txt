defsmith_library(report USES commands)
target_compile_definitions(report PUBLIC DEFSMITH_VERSION="${PROJECT_VERSION}")

# The page goes in as bytes, because MSVC limits the length of a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html picture.js)
file(READ page.html page)
file(READ picture.js picture)
string(REPLACE "@PICTURE@" "${picture}" page "${page}")
string(HEX "${page}" page)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT page_html.inc CONTENT "${page}\n")
set_source_files_properties(html.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
