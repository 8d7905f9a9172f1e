cmake_minimum_required(VERSION 3.20...4.1)
project(topicbtg LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Hidden symbols keep our KenLM apart from the `kenlm` module's in the same process.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(TOPICBTG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(TOPICBTG_SANITIZE)
  add_compile_options(-fsanitize=${TOPICBTG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g -O1)
  add_link_options(-fsanitize=${TOPICBTG_SANITIZE})
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)
include(cmake/KenLM.cmake)
include(cmake/Extension.cmake)

add_extension(models/_alignment KERNELS alignment)
add_extension(models/_phrases KERNELS phrases)
add_extension(models/_lm KERNELS lm LINK kenlm)
add_extension(models/_reordering KERNELS reordering)
add_extension(models/tbrae/_scorer KERNELS tbrae)
add_extension(decoder/_forced KERNELS forced)
add_extension(decoder/_chart KERNELS context decoder lm tbrae LINK kenlm)
add_extension(tuning/_kernels KERNELS tuning)
