# One target a layer, each using only those above it.
add_subdirectory(base)
add_subdirectory(physics)
add_subdirectory(scene)
add_subdirectory(table)
add_subdirectory(wire)
add_subdirectory(journal)
add_subdirectory(recording)
