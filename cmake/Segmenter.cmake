# Builds the Chinese segmenter with its dictionary, which comes from the build requirement `jieba`.
set(dictionary "${PROJECT_BINARY_DIR}/chinese_dictionary.cc")
add_custom_command(
  OUTPUT "${dictionary}"
  COMMAND Python::Interpreter "${CMAKE_CURRENT_LIST_DIR}/chinese_dictionary.py" "${dictionary}"
  DEPENDS "${CMAKE_CURRENT_LIST_DIR}/chinese_dictionary.py"
  VERBATIM)
add_extension(data/text/_segmenter KERNELS segmenter)
target_sources(_segmenter PRIVATE "${dictionary}")
