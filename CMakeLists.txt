cmake_minimum_required(VERSION 3.20)
project(ladi_ros)

set(interface_dependencies action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${interface_dependencies})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${interface_dependencies})

# The interfaces are already installed as the Python package ladi_ros, so ours goes plainly into the same folder.
ament_get_python_install_dir(python_folder)
install(DIRECTORY ladi_ros DESTINATION ${python_folder} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# `env` finds the active venv's Python, which has the libraries that come from pip.
function(install_main name module destination)
  set(program ${PROJECT_BINARY_DIR}/programs/${name})
  file(CONFIGURE OUTPUT ${program} CONTENT [[#!/usr/bin/env python3
try:
    from ladi_ros.${module} import main
except KeyboardInterrupt:
    raise SystemExit(130) from None
raise SystemExit(main())
]])
  install(PROGRAMS ${program} DESTINATION ${destination})
endfunction()

install_main(ladi cli.main bin)

file(GLOB nodes CONFIGURE_DEPENDS ladi_ros/nodes/[a-z]*.py)
foreach(node ${nodes})
  get_filename_component(name ${node} NAME_WE)
  install_main(${name} nodes.${name} lib/${PROJECT_NAME})
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
