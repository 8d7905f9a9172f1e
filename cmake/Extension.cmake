# add_extension(folder/_name [KERNELS owner...] [LINK target...])
# Builds folder/_name.pyx, with every .cc file under csrc/<owner>, as topicbtg.folder._name.
function(add_extension module)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "KERNELS;LINK")
  cmake_path(GET module FILENAME target)
  cmake_path(GET module PARENT_PATH folder)
  string(REPLACE "/" "." dotted "topicbtg/${module}")
  set(pyx "${PROJECT_SOURCE_DIR}/${module}.pyx")
  set(generated "${PROJECT_BINARY_DIR}/${target}.cpp")
  file(GLOB declarations "${PROJECT_SOURCE_DIR}/${folder}/*.px[di]" "${PROJECT_SOURCE_DIR}/models/*.pxi")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython --cplus -3 --module-name "${dotted}"
            -I "${PROJECT_SOURCE_DIR}/${folder}" -I "${PROJECT_SOURCE_DIR}/models" "${pyx}" -o "${generated}"
    DEPENDS "${pyx}" ${declarations}
    VERBATIM)

  if(ARG_KERNELS)
    list(TRANSFORM ARG_KERNELS REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/csrc/\\1/*.cc")
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${ARG_KERNELS})
    set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra")
  endif()
  python_add_library(${target} MODULE WITH_SOABI "${generated}" ${kernels})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/csrc")
  target_compile_options(${target} PRIVATE -fno-math-errno)
  target_link_libraries(${target} PRIVATE Threads::Threads ${ARG_LINK})
  install(TARGETS ${target} DESTINATION "${extension_root}/${folder}")
endfunction()
