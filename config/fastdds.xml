<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's default shared-memory segment is 512 kB, smaller than one frame, so best-effort frames are lost
  and reliable ones are late. This profile enlarges it, and keeps UDP for other hosts.

  The nodes select it by themselves. The segment counts on the publisher's side, so start the camera driver
  with it too: `uw-enhance doctor` prints the line.
  With ROS_LOCALHOST_ONLY or ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST, use fastdds_localhost.xml instead.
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
      <transport_descriptor>
        <transport_id>other_hosts</transport_id>
        <type>UDPv4</type>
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
          <transport_id>other_hosts</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
