# The cell on simulated hardware, for `ladi demo` and simulation.launch.py. docs/nodes.md lists every parameter.
# Keys start with /**/ so that they apply in any namespace.

/**/cell:
  ros__parameters:
    light_pattern: inspect
    time_limits:
      camera_s: 60  # rendering a hide takes longer than photographing one

/**/lighting_control:
  ros__parameters:
    driver: simulated
    patterns:
      inspect: [100]
      dim: [20]

/**/camera_driver:
  ros__parameters:
    driver: simulated
    simulated:
      seed: 0
      look: brown-on-green

/**/segmentation:
  ros__parameters:
    recipes: ~/ladi/simulation/recipes

/**/postprocessing:
  ros__parameters:
    margin_mm: 2

/**/cutter_interface:
  ros__parameters:
    link: hot_folder
    hot_folder: ~/ladi/simulation/cutter
    output_folder: ~/ladi/simulation/results
    store_folder: ~/ladi/simulation/store

/**:
  ros__parameters:
    cameras: [left, right]
    calibration: package://ladi_ros/config/simulated_calibration.yaml
