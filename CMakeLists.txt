# The development build: the C++ tests, the sanitizers, and the commands that clang-tidy reads.
# The addon that ships is built from binding.gyp, which is kept as plain JSON so that this file can share its lists.
cmake_minimum_required(VERSION 4.4)
project(waterspout CXX)

set(SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as thread or address,undefined")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Werror)
if(SANITIZE)
  # GCC warns that ThreadSanitizer ignores fences. Ours order no data, only wake-ups, which the racing tests cover.
  add_compile_options(-O1 -fsanitize=${SANITIZE} -fno-sanitize-recover=all $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=${SANITIZE})
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS binding.gyp)
file(READ binding.gyp gyp)
function(read_gyp_list key result)
  string(JSON count LENGTH "${gyp}" targets 0 ${key})
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON item GET "${gyp}" targets 0 ${key} ${index})
    list(APPEND items ${item})
  endforeach()
  set(${result} ${items} PARENT_SCOPE)
endfunction()
read_gyp_list(sources core_sources)
read_gyp_list(defines binding_defines)
set(binding_sources ${core_sources})
list(FILTER binding_sources INCLUDE REGEX "^native/binding/")
list(REMOVE_ITEM core_sources ${binding_sources})

# All that knows nothing of JavaScript. Node's headers are not on its path, so here OpenSSL is the system's.
find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC native)
target_link_libraries(core PUBLIC Threads::Threads OpenSSL::SSL)

execute_process(
  COMMAND node -p "path.resolve(process.execPath, '../../include/node')"
  OUTPUT_VARIABLE node_headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# It goes where node-gyp-build finds it if WATERSPOUT_PREBUILD names the folder `addon`.
add_library(addon MODULE ${binding_sources})
set_target_properties(addon PROPERTIES OUTPUT_NAME waterspout PREFIX "" SUFFIX .node
  LIBRARY_OUTPUT_DIRECTORY addon/build/Release)
target_compile_definitions(addon PRIVATE ${binding_defines})
target_include_directories(addon SYSTEM PRIVATE ${node_headers} node_modules/node-addon-api)
target_link_libraries(addon PRIVATE core)
target_link_options(addon PRIVATE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-undefined$<COMMA>dynamic_lookup,LINKER:-z$<COMMA>nodelete>)

find_package(GTest REQUIRED)
file(GLOB test_sources CONFIGURE_DEPENDS native/test/*.cc)
add_executable(native_tests ${test_sources})
target_link_libraries(native_tests PRIVATE core GTest::gtest_main)

# These need Clang, and fuzzer-no-link in SANITIZE.
if(SANITIZE MATCHES fuzzer)
  foreach(name frames handshake)
    add_executable(fuzz_${name} native/test/fuzz/${name}.cc)
    target_link_libraries(fuzz_${name} PRIVATE core)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
