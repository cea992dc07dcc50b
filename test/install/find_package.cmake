set(folder "moved here")
include(${CMAKE_CURRENT_LIST_DIR}/installation.cmake)

list(APPEND configure_consumer -D way=find_package -D CMAKE_PREFIX_PATH=${prefix})

foreach(language IN ITEMS C CXX)
  run(${configure_consumer} -B ${language} -D language=${language} -D version=${version})
  load_cache(${scratch}/${language} READ_WITH_PREFIX found_ Tercet_DIR)
  expect_equal("${found_Tercet_DIR}" "${prefix}/${libdir}/cmake/Tercet")
  run(${CMAKE_COMMAND} --build ${language})
  expect_pooling(${scratch}/${language}/pool)
endforeach()

# It serves a project that asks for an earlier release, but not one that asks for a later.
run(${configure_consumer} -B C -D version=0.0.1)
execute_process(COMMAND ${configure_consumer} -B ${scratch}/C -D version=${major}.999
  OUTPUT_QUIET ERROR_VARIABLE err)
expect_text("${err}" "TercetConfig.cmake, version: ${version}")

# It is found through a link too, as /usr/lib is through /lib.
file(CREATE_LINK ${prefix}/${libdir} ${scratch}/lib SYMBOLIC)
run(${configure_consumer} -B C -D version= -D Tercet_DIR=${scratch}/lib/cmake/Tercet)

# The build and the checkout are still there, so only their names would show a link to them.
file(GLOB files ${prefix}/${libdir}/cmake/Tercet/*)
foreach(file IN LISTS files)
  file(READ ${file} text)
  string(REPLACE ${source} <checkout> text "${text}")
  string(REPLACE ${build} <build> text "${text}")
  expect_no_match("${text}" "<checkout>|<build>")
endforeach()
