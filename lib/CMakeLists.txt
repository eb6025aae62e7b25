# From the bottom layer up. A library may use only those before it.
foreach(layer IN ITEMS support symbol binary deffile linklog headers buildtree tensorflow resolve
    inputs report relink generate audit)
  add_subdirectory(${layer})
endforeach()
