<?xml version="1.0" encoding="UTF-8"?>
<!-- In place of fastdds.xml when FASTDDS_BUILTIN_TRANSPORTS is set, as for several PCs. See docs/network.md. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>frames</transport_id>
        <type>SHM</type>
        <segment_size>8388608</segment_size>
        <!-- A node that gets no processor for this long loses its port, and may never hear a peer again. -->
        <healthy_check_timeout_ms>5000</healthy_check_timeout_ms>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="cell" is_default_profile="true">
      <rtps>
        <userTransports><transport_id>frames</transport_id></userTransports>
        <!-- Each node sets this at random, so that it does not take over the port of one that crashed. -->
        <port><offsetd3>${LADI_DDS_PORT_HUNDREDS}11</offsetd3></port>
      </rtps>
    </participant>
    <!-- A reader asks for the parts that it missed only after a heartbeat, which by default comes every 3 s. -->
    <data_writer profile_name="quick_repair" is_default_profile="true">
      <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
      <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
      <times>
        <heartbeatPeriod><sec>0</sec><nanosec>20000000</nanosec></heartbeatPeriod>
      </times>
    </data_writer>
    <!-- With RMW_FASTRTPS_USE_QOS_FROM_XML=1, a frame's buffer is freed after use, and not pooled. -->
    <data_reader profile_name="no_pool" is_default_profile="true">
      <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
      <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
    </data_reader>
    <!-- A response is dropped if its new client is not discovered within this time, which by default is 0.1 s. -->
    <data_writer profile_name="service">
      <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
      <qos>
        <data_sharing><kind>OFF</kind></data_sharing>
        <reliability><kind>RELIABLE</kind><max_blocking_time><sec>5</sec></max_blocking_time></reliability>
      </qos>
      <times>
        <heartbeatPeriod><sec>0</sec><nanosec>20000000</nanosec></heartbeatPeriod>
      </times>
    </data_writer>
  </profiles>
</dds>
