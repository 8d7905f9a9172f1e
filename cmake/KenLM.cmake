# Defines the static library `kenlm` from KenLM's pinned source release. Its Python package ships neither
# headers nor the chart state, so the sources are fetched through pip, which honours the user's index settings.
# For an offline build, point the environment variable KENLM_SDIST at a local copy of the same archive.
set(requirement "${CMAKE_CURRENT_LIST_DIR}/kenlm-requirement.txt")
file(READ "${requirement}" pin)
string(REGEX MATCH "==([0-9.]+) --hash=sha256:([0-9a-f]+)" pin "${pin}")
set(kenlm_release "kenlm-${CMAKE_MATCH_1}")
set(kenlm_sha256 "${CMAKE_MATCH_2}")
set(kenlm_root "${PROJECT_BINARY_DIR}/${kenlm_release}")

if(NOT EXISTS "${kenlm_root}/unpacked")
  set(archive "$ENV{KENLM_SDIST}")
  if(NOT archive)
    set(archive "${kenlm_root}.tar.gz")
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --no-deps --no-binary kenlm --no-build-isolation
              --require-hashes --requirement "${requirement}" --dest "${PROJECT_BINARY_DIR}"
      RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "pip could not download ${kenlm_release}. Set KENLM_SDIST to a copy of ${kenlm_release}.tar.gz.")
    endif()
  endif()
  file(SHA256 "${archive}" found_sha256)
  if(NOT found_sha256 STREQUAL kenlm_sha256)
    message(FATAL_ERROR "${archive} is not ${kenlm_release}: its SHA-256 is ${found_sha256}, not ${kenlm_sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${PROJECT_BINARY_DIR}")
  file(TOUCH "${kenlm_root}/unpacked")
endif()

file(GLOB kenlm_sources "${kenlm_root}/util/double-conversion/*.cc")
foreach(name bhiksha binary_format config lm_exception model quantize read_arpa search_hashed search_trie sizes
             trie trie_sort value_build virtual_interface vocab)
  list(APPEND kenlm_sources "${kenlm_root}/lm/${name}.cc")
endforeach()
foreach(name bit_packing ersatz_progress exception file file_piece float_to_string integer_to_string mmap
             murmur_hash parallel_read pool read_compressed scoped spaces string_piece usage)
  list(APPEND kenlm_sources "${kenlm_root}/util/${name}.cc")
endforeach()

add_library(kenlm STATIC ${kenlm_sources})
target_include_directories(kenlm SYSTEM PUBLIC "${kenlm_root}")
# Public, because it fixes the layout of every LM state.
target_compile_definitions(kenlm PUBLIC KENLM_MAX_ORDER=6 PRIVATE $<$<PLATFORM_ID:Linux>:HAVE_CLOCKGETTIME>)
target_compile_options(kenlm PRIVATE -w)
if(TOPICBTG_SANITIZE MATCHES undefined)
  # KenLM reads unaligned words on purpose, in its hash and its packed tables, also from its headers.
  target_compile_options(kenlm PUBLIC -fno-sanitize=alignment)
endif()

set(licences "${SKBUILD_METADATA_DIR}/licenses")
install(FILES "${kenlm_root}/LICENSE" "${kenlm_root}/COPYING" DESTINATION "${licences}/kenlm")
install(FILES "${kenlm_root}/util/double-conversion/LICENSE" DESTINATION "${licences}/double-conversion")
# These files have licences of their own, whose text stands only in their opening comments.
foreach(file integer_to_string.cc murmur_hash.cc string_piece.cc string_piece.hh)
  install(FILES "${kenlm_root}/util/${file}" DESTINATION "${licences}/kenlm/util")
endforeach()
