rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    ladi_ros_format_version: '1'
  duration:
    nanoseconds: 1263714334
  files:
  - duration:
      nanoseconds: 1263714334
    message_count: 25
    path: release_0_2_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798794558134277652
  message_count: 25
  relative_file_paths:
  - release_0_2_0.mcap
  ros_distro: jazzy
  starting_time:
    nanoseconds_since_epoch: 1798794558134277652
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /bag_format
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Document
      type_description_hash: RIHS01_8db55f38c445666480b1d90a22f80fe08e632948c92d761bb5ae5fd14a3bde0c
  - message_count: 7
    topic_metadata:
      name: /parameters
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Document
      type_description_hash: RIHS01_8db55f38c445666480b1d90a22f80fe08e632948c92d761bb5ae5fd14a3bde0c
  - message_count: 3
    topic_metadata:
      name: /lights
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/LightState
      type_description_hash: RIHS01_3ec778e68934fff8085d368e61c26d85dbce8f8f7bb78aeddbfcdf6706336c08
  - message_count: 1
    topic_metadata:
      name: /camera/parameters
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Document
      type_description_hash: RIHS01_8db55f38c445666480b1d90a22f80fe08e632948c92d761bb5ae5fd14a3bde0c
  - message_count: 1
    topic_metadata:
      name: /calibration
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Document
      type_description_hash: RIHS01_8db55f38c445666480b1d90a22f80fe08e632948c92d761bb5ae5fd14a3bde0c
  - message_count: 4
    topic_metadata:
      name: /hide_changes
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/HideRecord
      type_description_hash: RIHS01_404e17a93bc76da453c5d268fd78538caded13e8647884dbc19a2ab7d1ea371a
  - message_count: 1
    topic_metadata:
      name: /camera/camera_info
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 1
    topic_metadata:
      name: /camera/image_raw
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 1
    topic_metadata:
      name: /reference
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Document
      type_description_hash: RIHS01_8db55f38c445666480b1d90a22f80fe08e632948c92d761bb5ae5fd14a3bde0c
  - message_count: 3
    topic_metadata:
      name: /progress
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Progress
      type_description_hash: RIHS01_4e8c4366991ebd7882312ebb20161a7c536523c319b955124d23bbadb6b23521
  - message_count: 1
    topic_metadata:
      name: /hide_map
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/HideMap
      type_description_hash: RIHS01_a4e737e0f4ab2ab52facd70786c5a997953a47e720f85b5f9607143bf818bb8e
  - message_count: 1
    topic_metadata:
      name: /outcome
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: ladi_ros/msg/Outcome
      type_description_hash: RIHS01_28b11fcc32524fefa2f773dde063d78b03771982efccbd266eefdf415ceb5b25
  version: 9
