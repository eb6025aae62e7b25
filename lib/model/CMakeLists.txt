defsmith_library(model USES binary buildtree deffile headers linklog)

# Each row of the table of sentences gives Msg its id, so a new message is one new row. Rewording
# one leaves this file as it is, and rebuilds only the table.
set(table "${PROJECT_SOURCE_DIR}/lib/report/message_table.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
file(READ "${table}" ids)
string(REGEX MATCHALL "\n    {[A-Za-z]+," ids "${ids}")
string(REGEX REPLACE "[{;]" "" ids "${ids}")
file(CONFIGURE OUTPUT message_ids.inc CONTENT "${ids}\n")
target_include_directories(model PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
