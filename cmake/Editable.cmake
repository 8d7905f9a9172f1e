# Sets `extension_root`, under which the compiled modules are installed.
# An editable install puts each one beside its source, so that the checkout is the whole package.
if(SKBUILD_STATE STREQUAL editable)
  set(extension_root "${PROJECT_SOURCE_DIR}")
  # Python's path gets a folder that holds only a link to the package. With the checkout itself on the path,
  # `data` and `models` would be importable as top-level packages.
  set(link_folder "${PROJECT_BINARY_DIR}/editable")
  file(MAKE_DIRECTORY "${link_folder}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/topicbtg" "${link_folder}/topicbtg" SYMBOLIC)
  file(WRITE "${PROJECT_BINARY_DIR}/topicbtg.pth" "${link_folder}\n")
  install(FILES "${PROJECT_BINARY_DIR}/topicbtg.pth" DESTINATION .)
else()
  set(extension_root topicbtg)
endif()
