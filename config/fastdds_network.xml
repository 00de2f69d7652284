<?xml version="1.0" encoding="UTF-8"?>
<!-- In place of fastdds.xml, whose writers and readers it repeats, for data that may leave this PC. See docs/network.md. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor><transport_id>udp</transport_id><type>UDPv4</type></transport_descriptor>
    </transport_descriptors>
    <participant profile_name="cell" is_default_profile="true">
      <rtps>
        <!-- With shared memory a crash can leave peers hanging, and with TCP two nodes now and then never connect. -->
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports><transport_id>udp</transport_id></userTransports>
        <!-- One Ethernet packet. The kernel keeps the rest of a larger datagram that lost a packet, until it is full. -->
        <propertiesPolicy>
          <properties><property><name>fastdds.max_message_size</name><value>1472</value></property></properties>
        </propertiesPolicy>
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
