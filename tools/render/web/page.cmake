# Puts the page together from its files and d3, for render/html.c to embed.

find_file(D3_SCRIPT d3.min.js PATHS ENV CMAKE_PREFIX_PATH /usr PATH_SUFFIXES share/nodejs/d3/dist
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "d3 version 5, from Debian's node-d3")

function(embed_page)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(scripts common.js verdict.js timeline.js flame_layout.js flame.js site_detail.js
              sites.js main.js)
  list(TRANSFORM scripts PREPEND ${folder}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               ${D3_SCRIPT} ${folder}/page.css ${scripts})

  file(READ ${D3_SCRIPT} d3)
  file(READ ${folder}/page.css style)
  foreach(path ${scripts})
    file(READ ${path} part)
    string(APPEND script "${part}\n")
  endforeach()

  set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
  configure_file(${folder}/page.html ${page} @ONLY)
  set_source_files_properties(render/html.c PROPERTIES OBJECT_DEPENDS ${page}
                                                       COMPILE_DEFINITIONS HTML_TEMPLATE="${page}")
endfunction()

embed_page()
