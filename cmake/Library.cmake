# ferry::ferry (shared) and ferry::static, from one set of objects.

file(GLOB ferry_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/*.c)
add_library(ferry_objects OBJECT ${ferry_sources})
set_target_properties(ferry_objects PROPERTIES
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)
target_include_directories(ferry_objects PRIVATE include src)
target_compile_definitions(ferry_objects PRIVATE _GNU_SOURCE)
ferry_strict(ferry_objects)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    # A parent project that sets no build type still gets a fast library.
    target_compile_options(ferry_objects PRIVATE $<$<CONFIG:>:-O3> -fno-semantic-interposition)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64|i.86)$")
        target_compile_options(ferry_objects PRIVATE -mpopcnt -mprfchw)
    endif()
endif()

add_library(ferry SHARED $<TARGET_OBJECTS:ferry_objects>)
add_library(ferry_static STATIC $<TARGET_OBJECTS:ferry_objects>)
add_library(ferry::ferry ALIAS ferry)
add_library(ferry::static ALIAS ferry_static)

foreach(target ferry ferry_static)
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    # Not Threads::Threads, which a project whose only language is CUDA cannot find.
    target_link_libraries(${target} PRIVATE pthread ${CMAKE_DL_LIBS})
endforeach()

set_target_properties(ferry_static PROPERTIES OUTPUT_NAME ferry EXPORT_NAME static)

# Before 1.0, each minor version may change the ABI.
set(ferry_export_map ${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(ferry PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${ferry_export_map})
# nodelete: worker threads and thread-exit hooks must not outlive their code after a dlclose.
target_link_options(ferry PRIVATE "LINKER:--version-script=${ferry_export_map}" LINKER:-z,nodelete)
