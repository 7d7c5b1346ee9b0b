# Defines ferry::ferry (shared) and ferry::static.
include("${CMAKE_CURRENT_LIST_DIR}/ferry-targets.cmake")
