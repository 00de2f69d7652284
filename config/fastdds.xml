<?xml version="1.0" encoding="UTF-8"?>
<!-- For large frames. The nodes use this file unless FASTRTPS_DEFAULT_PROFILES_FILE names another. See docs/graph.md. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="cell" is_default_profile="true">
      <rtps>
        <!-- UDP only. With shared memory, a node that crashes can leave its peers hanging for good. -->
        <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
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
