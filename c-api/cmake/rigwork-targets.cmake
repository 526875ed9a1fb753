# Defines rigwork::static and rigwork::shared from the rigwork_* variables. Further arguments go to add_library.
function(rigwork_add_targets include_folder library_folder)
    add_library(rigwork::static STATIC IMPORTED ${ARGN})
    set_target_properties(rigwork::static PROPERTIES
        IMPORTED_LOCATION "${library_folder}/${rigwork_static_name}"
        INTERFACE_LINK_LIBRARIES "${rigwork_system_libraries}")

    add_library(rigwork::shared SHARED IMPORTED ${ARGN})
    set_target_properties(rigwork::shared PROPERTIES
        IMPORTED_LOCATION "${library_folder}/${rigwork_shared_name}"
        IMPORTED_NO_SONAME TRUE)
    if(rigwork_import_name)
        set_target_properties(rigwork::shared PROPERTIES IMPORTED_IMPLIB "${library_folder}/${rigwork_import_name}")
    endif()

    set_target_properties(rigwork::static rigwork::shared PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${include_folder}"
        INTERFACE_COMPILE_DEFINITIONS "${rigwork_definitions}")
endfunction()
