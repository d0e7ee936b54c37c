# folder_uses(FOLDER [USED...])
#
# Fails the build if a C file directly in FOLDER includes a header of the project that is neither in
# that folder nor in one of USED. FOLDER is relative to the calling CMakeLists.txt. Each of USED is
# spelled as in an #include line: core/model is that folder alone, and core/* is all of core.
function(folder_uses folder)
  get_filename_component(folder ${folder} ABSOLUTE)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${folder})
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.[ch])
  string(REGEX REPLACE "^(agent|tools)/" "" own ${name})
  string(JOIN "|" allowed ${own} ${ARGN})
  string(REPLACE "/*" "(/[a-z_]+)*" allowed ${allowed})
  string(MAKE_C_IDENTIFIER "${name}_uses" target)
  add_custom_command(
    OUTPUT ${target}.checked
    COMMAND awk -v "allowed=\"((${allowed})/)?[^/]+\"" -v folder=${name} -f
            ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/folder_uses.awk /dev/null ${files}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.checked
    DEPENDS ${files} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Checking what ${name} includes"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${target}.checked)
endfunction()
