# From the bottom layer up. A library may use only those before it.
foreach(layer IN ITEMS support symbol binary deffile linklog headers msbuild buildtree load model
    link tensorflow discover diagnose explain actions generate audit commands report)
  add_subdirectory(${layer})
endforeach()
