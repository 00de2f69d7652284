# One real table. Copy this file to ~/ladi/hardware.yaml, fill in the lines marked SET, and run `ladi doctor`.
# docs/guide/3-commission.md leads through it. Keys start with /**/ so that they apply in any namespace.

# All cameras. docs/cameras.md has every setting.
/**/camera_driver:
  ros__parameters:
    driver: aravis  # aravis (GigE Vision, USB3 Vision), uvc, or topic for a vendor's ROS driver
    exposure_ms: 10

/**/left/camera_driver:
  ros__parameters:
    address: ""  # SET for GigE, such as "192.168.10.2"
    serial: ""   # SET for USB, in quotes

/**/right/camera_driver:
  ros__parameters:
    address: ""  # SET
    serial: ""

# docs/lights.md
/**/lighting_control:
  ros__parameters:
    driver: modbus   # modbus, gardasoft, or simulated for lights that are always on
    host: ""         # SET for Ethernet
    serial_port: ""  # or SET for RS-485 and RS-232, such as /dev/ttyUSB0
    channels: 8
    patterns:        # per cent
      inspect: [100, 100, 100, 100, 100, 100, 100, 100]
      dim: [20]
    settle_s: 0.1
    idle_off_s: 60
    modbus:
      unit: 1
      kind: holding
      addresses: [0, 1, 2, 3, 4, 5, 6, 7]  # SET from the controller's manual
      full_scale: 100

/**/cell:
  ros__parameters:
    light_pattern: inspect

/**/segmentation:
  ros__parameters:
    recipes: ~/ladi/recipes

/**/postprocessing:
  ros__parameters:
    margin_mm: 2

# docs/cutters.md, and docs/store.md
/**/cutter_interface:
  ros__parameters:
    link: hot_folder
    hot_folder: ~/ladi/hot_folder  # SET to the full path of the existing folder that the cutter's software watches
    output_folder: ~/ladi/results
    store_folder: ~/ladi/store
    profile:
      format: dxf

# docs/plc.md. Used only with the launch argument plc:=true.
/**/plc_interface:
  ros__parameters:
    host: ""

# For every node. This stays last, so that launch arguments can override it.
/**:
  ros__parameters:
    cameras: [left, right]
    calibration: ~/ladi/calibration.yaml  # written by `ladi calibrate solve`
