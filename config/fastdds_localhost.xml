<?xml version="1.0" encoding="UTF-8"?>
<!--
  fastdds.xml for ROS_LOCALHOST_ONLY=1 and ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST or OFF.
  It names no UDP transport: ROS adds its own restricted one, and a second would reopen the network.
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>frame_sized_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>67108864</segment_size>
        <port_queue_capacity>4096</port_queue_capacity>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="uw_enhance_ros" is_default_profile="true">
      <rtps>
        <builtin>
          <discovery_config>
            <!-- A node that starts later waits for the next announcement: 3 s by default. -->
            <leaseAnnouncement>
              <sec>0</sec>
              <nanosec>500000000</nanosec>
            </leaseAnnouncement>
          </discovery_config>
        </builtin>
        <userTransports>
          <transport_id>frame_sized_shared_memory</transport_id>
        </userTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
