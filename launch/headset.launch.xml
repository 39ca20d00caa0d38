<?xml version="1.0"?>
<!-- The drivers of the headset, and the graph. For ros2 launch; it has not met the hardware.
     Every argument of sov_seg.launch.xml can be given here too. -->
<launch>
  <arg name="calibration" description="The stereo calibration: one file, or left,right."/>
  <arg name="config" default="$(find-pkg-share sov_seg)/config/rigs/headset.yaml" description="The rig file."/>
  <arg name="video_device" default="/dev/video0" description="The stereo camera."/>
  <arg name="width" default="640" description="Width of the camera's frame. Twice an eye's, if they are side by side."/>
  <arg name="height" default="480" description="Its height."/>
  <arg name="framerate" default="30.0" description="Frames a second, written with a decimal point."/>
  <arg name="depth_camera" default="true" description="Start the driver of the Structure Sensor."/>
  <arg name="imu" default="imu/data" description="The topic of your IMU's driver, which you start yourself."/>

  <!-- First, so that the drivers inherit its DDS profile and stay on this host as the graph does. -->
  <include file="$(find-pkg-share sov_seg)/launch/sov_seg.launch.xml">
    <arg name="left_image" value="/stereo/image_raw"/>
    <arg name="depth_image" value="/structure/depth_raw/image"/>
    <arg name="depth_info" value="/structure/depth_raw/camera_info"/>
  </include>

  <node pkg="usb_cam" exec="usb_cam_node_exe" name="driver" namespace="stereo" respawn="true" respawn_delay="1.0">
    <param name="video_device" value="$(var video_device)" type="str"/>
    <param name="image_width" value="$(var width)"/>
    <param name="image_height" value="$(var height)"/>
    <param name="framerate" value="$(var framerate)"/>
    <!-- The camera's own bytes: converting them would mix the eyes of the luma_chroma variant. -->
    <param name="pixel_format" value="yuyv"/>
  </node>

  <node pkg="openni2_camera" exec="openni2_camera_driver" name="driver" namespace="structure" respawn="true" respawn_delay="1.0" if="$(var depth_camera)">
    <!-- The Structure Sensor has no colour camera to register to; sov_seg registers it to the left eye. -->
    <param name="depth_registration" value="false"/>
    <param name="depth_mode" value="QVGA_30Hz"/>
  </node>
</launch>
