cmake_minimum_required(VERSION 3.20)
project(rigwork_examples LANGUAGES C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(rigwork REQUIRED)

add_executable(crowd crowd.c)
target_link_libraries(crowd PRIVATE rigwork::static)

add_executable(crowd_cpp crowd.cpp)
target_link_libraries(crowd_cpp PRIVATE rigwork::shared)

find_package(Vulkan)
if(Vulkan_FOUND)
    add_executable(embed embed.c)
    target_link_libraries(embed PRIVATE rigwork::shared Vulkan::Vulkan)
endif()
