# A table that is not calibrated yet, on simulated devices, to rehearse docs/guide/3-commission.md.

/**/camera_driver:
  ros__parameters:
    driver: simulated
    simulated:
      optics: package://ladi_ros/config/simulated_calibration.yaml  # the truth that `ladi calibrate` is to find

/**/lighting_control:
  ros__parameters:
    driver: simulated

/**/cell:
  ros__parameters:
    time_limits:
      camera_s: 60

/**/segmentation:
  ros__parameters:
    recipes: ~/ladi/rehearsal/recipes

/**/cutter_interface:
  ros__parameters:
    hot_folder: ~/ladi/rehearsal/cutter
    output_folder: ~/ladi/rehearsal/results
    store_folder: ~/ladi/rehearsal/store

/**:
  ros__parameters:
    cameras: [left, right]
    calibration: ~/ladi/rehearsal/calibration.yaml
