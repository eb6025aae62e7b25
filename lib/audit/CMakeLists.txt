if(DEFSMITH_WITH_LIEF)
  defsmith_library(audit USES diagnose discover load HIDES defsmith_lief LLVMObject
    EXCLUDE without_lief.cpp)
else()
  defsmith_library(audit USES diagnose discover load EXCLUDE provenance.cpp)
endif()
