format: ladi_calibration
version: 1
leather_thickness_mm: 1.5
mm_per_px: 2.0
origin_mm: [5.0, -3.0]
size_px: [400, 300]
cameras:
  left:
    position_mm: [426.28805956530255, 317.75414551259354, 879.4280688273537]
    rotation: [-3.121186137361785, -0.018729370646015514, 0.04682342661503743]
    camera_info:
      image_width: 452
      image_height: 352
      camera_name: left
      camera_matrix:
        rows: 3
        cols: 3
        data: [444.40000000000003, 0.0, 227.808, 0.0, 444.40000000000003, 174.944, 0.0, 0.0, 1.0]
      distortion_model: plumb_bob
      distortion_coefficients:
        rows: 1
        cols: 5
        data: [-0.09, 0.04, 0.0004, -0.0003, 0.0]
      rectification_matrix:
        rows: 3
        cols: 3
        data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
      projection_matrix:
        rows: 3
        cols: 4
        data: [444.40000000000003, 0.0, 227.808, 0.0, 0.0, 444.40000000000003, 174.944, 0.0, 0.0, 0.0, 1.0, 0.0]
    flat_field:
      rows: 3
      cols: 3
      data: [1.2887, 1.25, 1.2755, 1.1455, 1.1111, 1.1338, 1.2887, 1.25, 1.2755, 1.1455, 1.1111, 1.1338, 1.0309, 1.0, 1.0204,
        1.1455, 1.1111, 1.1338, 1.2887, 1.25, 1.2755, 1.1455, 1.1111, 1.1338, 1.2887, 1.25, 1.2755]
