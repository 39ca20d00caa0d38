<?xml version="1.0"?>
<!-- Keeps every process that is started after it on this host. A worn camera is private, and
     ROS 2's own default would offer it to the whole subnet. -->
<launch>
  <let name="middleware" value="$(env RMW_IMPLEMENTATION '')"/>
  <let name="middleware" value="rmw_fastrtps_cpp" if="$(equals [$(var middleware)] [])"/>
  <let name="fast_dds" value="$(or $(equals $(var middleware) rmw_fastrtps_cpp) $(equals $(var middleware) rmw_fastrtps_dynamic_cpp))"/>
  <let name="distribution" value="$(env ROS_DISTRO jazzy)"/>
  <let name="too_old" value="$(or $(equals $(var distribution) humble) $(equals $(var distribution) galactic))"/>
  <group if="$(or $(not $(var fast_dds)) $(var too_old))">
    <log message="Images can be kept on this host only with Fast DDS on ROS 2 Jazzy or later, and this is $(var middleware) on $(var distribution). Unset RMW_IMPLEMENTATION or upgrade; or launch with network:=true, which lets other hosts see the camera."/>
    <!-- Unlike a shutdown, a failure comes before any process starts, and sets the exit status. -->
    <let name="refused" value="$(command false)"/>
  </group>

  <set_env name="RMW_IMPLEMENTATION" value="$(var middleware)"/>
  <set_env name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share sov_seg)/config/fastdds_private.xml"/>
  <set_env name="FASTDDS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share sov_seg)/config/fastdds_private.xml"/>
  <!-- A profile in the working folder would be read after ours. -->
  <set_env name="SKIP_DEFAULT_XML_FILE" value="1"/>
  <!-- The profile alone decides. LOCALHOST would add a socket on every interface. -->
  <set_env name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="SYSTEM_DEFAULT"/>
  <unset_env name="ROS_LOCALHOST_ONLY"/>
  <unset_env name="ROS_STATIC_PEERS"/>
  <unset_env name="ROS_DISCOVERY_SERVER"/>
  <unset_env name="ROS_SUPER_CLIENT"/>
  <unset_env name="ROS2_EASY_MODE"/>
  <unset_env name="FASTDDS_ENVIRONMENT_FILE"/>
  <unset_env name="FASTDDS_BUILTIN_TRANSPORTS"/>
</launch>
