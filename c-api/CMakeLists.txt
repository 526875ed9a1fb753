# Builds the libraries with Cargo, and offers them as rigwork::static and rigwork::shared, in place or once installed.
cmake_minimum_required(VERSION 3.20)
file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/../Cargo.toml" version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(rigwork VERSION "${version}" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(RIGWORK_VULKAN "Include the Vulkan renderer" ON)
option(RIGWORK_FBX "Read FBX files" ON)
option(RIGWORK_CODECS "Read Draco, WebP, KTX2, Basis, TGA, BMP and DDS" ON)
set(RIGWORK_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(RIGWORK_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(RIGWORK_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

set(features "")
foreach(feature vulkan fbx codecs)
    string(TOUPPER "RIGWORK_${feature}" switch)
    if(${switch})
        list(APPEND features --features ${feature})
    endif()
endforeach()

# What Rust's standard library needs of the system.
if(WIN32)
    set(rigwork_system_libraries ws2_32 userenv ntdll bcrypt advapi32)
elseif(APPLE)
    set(rigwork_system_libraries m)
else()
    set(rigwork_system_libraries pthread dl m)
endif()
set(rigwork_definitions "")
if(RIGWORK_VULKAN)
    set(rigwork_definitions RIGWORK_VULKAN)
endif()

# Cargo's names for the files, which are copied so that another configuration's build cannot replace them.
set(rigwork_static_name "${CMAKE_STATIC_LIBRARY_PREFIX}rigwork_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(rigwork_shared_name "${CMAKE_SHARED_LIBRARY_PREFIX}rigwork_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(rigwork_import_name "")
if(MINGW)
    set(rigwork_shared_name rigwork_c.dll)
    set(rigwork_import_name librigwork_c.dll.a)
elseif(WIN32)
    set(rigwork_import_name rigwork_c.dll.lib)
endif()
set(libraries ${rigwork_static_name} ${rigwork_shared_name} ${rigwork_import_name})
string(REPLACE dev debug profile_folder "${RIGWORK_PROFILE}")
list(TRANSFORM libraries PREPEND "${RIGWORK_TARGET_DIR}/${profile_folder}/" OUTPUT_VARIABLE built)
list(TRANSFORM libraries PREPEND "${CMAKE_CURRENT_BINARY_DIR}/" OUTPUT_VARIABLE copied)

add_custom_target(rigwork_cargo ALL
    COMMAND "${RIGWORK_CARGO}" build --locked --manifest-path "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml"
        --profile "${RIGWORK_PROFILE}" --target-dir "${RIGWORK_TARGET_DIR}" --no-default-features ${features}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${built} "${CMAKE_CURRENT_BINARY_DIR}"
    BYPRODUCTS ${copied}
    USES_TERMINAL VERBATIM)

include(cmake/rigwork-targets.cmake)
rigwork_add_targets("${CMAKE_CURRENT_SOURCE_DIR}/include" "${CMAKE_CURRENT_BINARY_DIR}" GLOBAL)
add_dependencies(rigwork::static rigwork_cargo)
add_dependencies(rigwork::shared rigwork_cargo)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/rigwork")
configure_package_config_file(cmake/rigwork-config.cmake.in rigwork-config.cmake
    INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(rigwork-config-version.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM rigwork_system_libraries PREPEND -l OUTPUT_VARIABLE link_flags)
list(JOIN link_flags " " link_flags)
list(TRANSFORM rigwork_definitions PREPEND -D OUTPUT_VARIABLE compile_flags)
configure_file(cmake/rigwork.pc.in rigwork.pc @ONLY)

install(FILES include/rigwork.h include/rigwork.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES ${copied} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rigwork.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/rigwork-targets.cmake "${CMAKE_CURRENT_BINARY_DIR}/rigwork-config.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/rigwork-config-version.cmake" DESTINATION "${package_folder}")
