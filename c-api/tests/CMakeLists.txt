# A server's build: Rigwork through FetchContent, with no renderer.
cmake_minimum_required(VERSION 3.20)
project(rigwork_server LANGUAGES C)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

include(FetchContent)
set(RIGWORK_VULKAN OFF CACHE BOOL "")
FetchContent_Declare(rigwork SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../.." SOURCE_SUBDIR c-api)
FetchContent_MakeAvailable(rigwork)

add_executable(calls calls.c)
target_link_libraries(calls PRIVATE rigwork::static)
