# ferry::ferry (shared) and ferry::static.

file(GLOB_RECURSE ferry_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
if(WIN32)
    list(FILTER ferry_sources EXCLUDE REGEX "_posix\\.c$")
else()
    list(FILTER ferry_sources EXCLUDE REGEX "_windows\\.c$")
endif()

# MinGW's own printf knows %zu. GCC would still check our formats against Microsoft's.
function(ferry_standard_printf target scope)
    if(MINGW)
        target_compile_definitions(${target} ${scope} __USE_MINGW_ANSI_STDIO=1)
        target_compile_options(${target} ${scope} $<$<C_COMPILER_ID:GNU>:-Wno-format>)
    endif()
endfunction()

function(ferry_add_objects target)
    add_library(${target} OBJECT ${ferry_sources})
    set_target_properties(${target} PROPERTIES
        C_VISIBILITY_PRESET hidden
        POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE include src)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    ferry_strict(${target})
    ferry_standard_printf(${target} PRIVATE)
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
        # A parent project that sets no build type still gets a fast library.
        target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3> -fno-semantic-interposition)
        if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64|i.86)$")
            target_compile_options(${target} PRIVATE -mpopcnt -mprfchw)
        endif()
    endif()
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
        # GCC spills wide vectors as if it had aligned the stack for them (its bug 54412).
        target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
endfunction()

ferry_add_objects(ferry_objects)
if(WIN32)
    # Objects marked for export would make whatever links them statically export them too.
    ferry_add_objects(ferry_dll_objects)
    target_compile_definitions(ferry_dll_objects PRIVATE FERRY_BUILDING_DLL_)
    add_library(ferry SHARED $<TARGET_OBJECTS:ferry_dll_objects>)
else()
    add_library(ferry SHARED $<TARGET_OBJECTS:ferry_objects>)
endif()
add_library(ferry_static STATIC $<TARGET_OBJECTS:ferry_objects>)
add_library(ferry::ferry ALIAS ferry)
add_library(ferry::static ALIAS ferry_static)

set(ferry_system_libraries "")
if(NOT WIN32)
    # Not Threads::Threads, which a project whose only language is CUDA cannot find.
    set(ferry_system_libraries pthread ${CMAKE_DL_LIBS})
endif()

foreach(target ferry ferry_static)
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${target} PRIVATE ${ferry_system_libraries})
endforeach()

set_target_properties(ferry_static PROPERTIES OUTPUT_NAME ferry EXPORT_NAME static)

# Before 1.0, each minor version may change the ABI.
set(ferry_export_map ${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(ferry PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${ferry_export_map})
if(MINGW)
    target_link_options(ferry PRIVATE -static-libgcc)
elseif(NOT WIN32)
    # nodelete: worker threads and thread-exit hooks must not outlive their code after a dlclose.
    target_link_options(ferry PRIVATE
        "LINKER:--version-script=${ferry_export_map}" LINKER:-z,nodelete)
endif()
