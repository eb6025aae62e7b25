file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(defsmith ${sources})
defsmith_configure_target(defsmith)
defsmith_use_layers(defsmith report)
target_link_libraries(defsmith PRIVATE CLI11::CLI11)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Relocating Clang's tables, and loading unused libraries, would be much of a short run.
  target_link_options(defsmith PRIVATE
    -no-pie LINKER:--as-needed LINKER:--gc-sections)
endif()

# The main thread runs Clang's parser and the demangler too, and would have a stack of 1 or 2 MiB.
if(MSVC)
  target_sources(defsmith PRIVATE defsmith.manifest)
  target_link_options(defsmith PRIVATE /STACK:0x1000000)
elseif(MINGW)
  target_sources(defsmith PRIVATE defsmith.rc)
  set_source_files_properties(defsmith.rc PROPERTIES
    OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/defsmith.manifest")
  target_link_options(defsmith PRIVATE LINKER:--stack,0x1000000)
endif()
